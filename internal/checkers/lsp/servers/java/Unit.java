import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import javax.annotation.processing.Processor;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import com.sun.tools.javac.api.JavacTaskImpl;

/** What one run of javac compiles in the project's build: a module's main code, say, or its tests. */
final class Unit {
  private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
  /** Where processors write. */
  static final Path OUTPUT = Path.of(System.getProperty("java.io.tmpdir"), "output");

  final List<Path> roots = new ArrayList<>(), generated = new ArrayList<>();
  final Set<Path> classPath = new LinkedHashSet<>(), processorPath = new LinkedHashSet<>();
  /** The units whose sources it can see, itself first. */
  final Set<Unit> upstream = new LinkedHashSet<>(List.of(this));
  /** Why its class path is incomplete, or null. */
  String doubt;
  /** One of its sources in another language, or null. */
  Path foreign;
  /** Set if no build tool described it, so that it is all the Java in a folder. */
  boolean guessed;
  private final List<PathMatcher> excludes = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();
  private StandardJavaFileManager files;
  private ClassLoader processorLoader;

  /** Takes in one line of the build's description. */
  void add(String key, String value) {
    if (key.equals("source")) roots.add(Path.of(value).normalize());
    if (key.equals("generated")) generated.add(Path.of(value).normalize());
    if (key.equals("exclude")) excludes.add(OUTPUT.getFileSystem().getPathMatcher("glob:{**/,}" + value.replaceAll("^\\*\\*/", "")));
    if (key.equals("class")) classPath.add(Path.of(value));
    if (key.equals("processor")) processorPath.add(Path.of(value));
    if (key.equals("option")) arguments.add(value);
    if (key.equals("doubt")) doubt = value;
  }

  boolean owns(Path file) {
    return roots.stream().anyMatch(file::startsWith) && !excludes(file);
  }

  boolean excludes(Path file) {
    return excludes.stream().anyMatch(glob -> glob.matches(file));
  }

  /** Says why names that the build would find may be missing here, or gives null. */
  String doubt() {
    for (Unit unit : upstream) {
      if (unit.doubt != null) return unit.doubt;
      if (unit.foreign != null) return "it may use what is not Java, such as " + unit.foreign.getFileName();
      if (!unit.generated.stream().allMatch(Files::exists)) return "the build has not generated its sources yet; run `mvn test-compile` or `gradle testClasses`";
    }
    return null;
  }

  /** Answers once a compilation has been prepared. */
  boolean hasProcessors() {
    return processorLoader.getResource("META-INF/services/" + Processor.class.getName()) != null;
  }

  boolean failsOnWarnings() {
    return arguments.contains("-Werror");
  }

  /** Keeps those of the build's options that decide what is an error. All code is compiled as the unnamed module. */
  private List<String> options() {
    List<String> kept = new ArrayList<>(List.of("-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "100000", "-Xmaxwarns", "100000"));
    for (int i = 0; i < arguments.size(); i++) {
      String option = arguments.get(i);
      if (option.matches("--release|-source|--add-exports|--add-modules") && i + 1 < arguments.size()) option += "=" + arguments.get(++i);
      if (option.matches("--release=.*|-source=.*|--add-modules=jdk\\..*")) kept.addAll(List.of(option.split("=", 2)));
      if (option.matches("--add-exports=(java|jdk)\\..*")) kept.add(option.replaceAll("[^=]*$", "").concat("ALL-UNNAMED"));
      if (option.matches("--enable-preview|-parameters|-A.+|-proc:none")) kept.add(option);
      if (failsOnWarnings() && option.startsWith("-Xlint")) kept.add(option);
    }
    return kept;
  }

  /** Prepares a compilation. The file manager and the processors' classes stay warm from one to the next. */
  JavacTaskImpl task(List<? extends JavaFileObject> sources, DiagnosticListener<JavaFileObject> listener, boolean process)
      throws IOException {
    if (files == null) {
      files = JAVAC.getStandardFileManager(null, Locale.ROOT, null);
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, classPath);
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
      files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(Files.createDirectories(OUTPUT)));
      List<URL> urls = new ArrayList<>();
      for (Path entry : processorPath) urls.add(entry.toUri().toURL());
      processorLoader = new URLClassLoader(urls.toArray(new URL[0]));
    }
    List<Processor> processors = new ArrayList<>();
    if (process) ServiceLoader.load(Processor.class, processorLoader).forEach(processors::add);
    List<String> options = options();
    if (processors.isEmpty()) options.add("-proc:none");
    try {
      JavacTaskImpl task = (JavacTaskImpl) JAVAC.getTask(null, files, listener, options, null, sources);
      task.setProcessors(processors);
      return task;
    } catch (IllegalArgumentException e) {
      throw new Server.Unchecked("JDK " + Runtime.version().feature() + " refuses the build's options (" + e.getMessage()
          + "); set JAVA_HOME to the project's JDK");
    }
  }
}
