import com.sun.source.util.JavacTask;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.tools.*;

/** For each line of input, compiles all of ./src afresh and lists the errors. Its argument is the class path. */
public class Cold {
  public static void main(String[] arguments) throws Exception {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    var files = javac.getStandardFileManager(null, null, null);
    while (System.in.read() >= 0) {
      try (var all = Files.walk(Path.of("src"))) {
        var sources = files.getJavaFileObjectsFromPaths(all.filter(p -> p.toString().endsWith(".java")).collect(Collectors.toList()));
        var found = new DiagnosticCollector<JavaFileObject>();
        var options = List.of("-cp", arguments[0], "-proc:none", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW");
        ((JavacTask) javac.getTask(null, files, found, options, null, sources)).analyze();
        for (var d : found.getDiagnostics()) {
          if (d.getKind() != Diagnostic.Kind.ERROR) continue;
          System.out.printf("%s\t%d\t%d\t%s\t%s%n", d.getSource().getName(), d.getLineNumber() - 1, d.getColumnNumber() - 1,
              d.getCode().replace("compiler.err.", ""), d.getMessage(Locale.ROOT).replaceAll(": +", ": ").replaceAll(";?\\s*\n\\s*", "; "));
        }
      }
      System.out.println();
    }
  }
}
