import com.sun.source.tree.*;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import com.sun.tools.javac.api.JavacTaskImpl;
import com.sun.tools.javac.code.Flags;
import com.sun.tools.javac.tree.JCTree.JCModifiers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;

/** One text of a file. Its stub is what other files need of it: the same text with the code blanked out. */
final class Source {
  final Unit unit;
  final Path path;
  final String text;
  String stub, packageName = "";
  /** The qualified names of its top-level types. */
  final List<String> types = new ArrayList<>();
  /** The identifiers in the stub. */
  String[] stubWords;
  /** The first, as a diagnostic of the protocol, or null. */
  String syntaxError;
  private int[] lineStarts;

  Source(Unit unit, Path path, String text) {
    this.unit = unit;
    this.path = path;
    this.text = stub = text;
  }

  /** Shows javac a version of a file. */
  final class File extends SimpleJavaFileObject {
    private final String content;

    File(String content) {
      super(path.toUri(), Kind.SOURCE);
      this.content = content;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return content;
    }
  }

  /** Fills in all that some new sources' syntax says. */
  static void parse(Unit unit, List<Source> sources) throws IOException {
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    JavacTaskImpl task = unit.task(sources.stream().map(s -> s.new File(s.text)).collect(Collectors.toList()), found, false);
    Iterator<? extends CompilationUnitTree> trees = task.parse().iterator();
    for (Source source : sources) source.new Stubber(trees.next(), Trees.instance(task).getSourcePositions()).run();
    for (Diagnostic<? extends JavaFileObject> d : found.getDiagnostics()) {
      if (d.getKind() != Diagnostic.Kind.ERROR) continue;
      if (d.getSource() == null) throw new Server.Unchecked("javac says: " + d.getMessage(Locale.ROOT));
      for (Source source : sources) if (source.syntaxError == null && source.is(d.getSource())) source.syntaxError = source.encode(d, true);
    }
  }

  boolean is(JavaFileObject file) {
    return file != null && Path.of(file.toUri()).equals(path);
  }

  boolean clashes(Source other) {
    return other.types.stream().anyMatch(types::contains);
  }

  String encode(Diagnostic<?> d, boolean syntax) {
    String code = (syntax ? "syntax:" : "") + d.getCode().replaceFirst("^compiler\\.\\w+\\.", "");
    String message = d.getMessage(Locale.ROOT).replaceAll(": +", ": ").replace(";\n", "\n");
    return Json.object("range", range(d.getPosition(), d.getPosition()), "code", Json.quote(code), "message", Json.quote(message));
  }

  private int[] lineStarts() {
    if (lineStarts == null) {
      IntStream ends = Pattern.compile("\r\n?|\n").matcher(text).results().mapToInt(MatchResult::end);
      lineStarts = IntStream.concat(IntStream.of(0), ends).toArray();
    }
    return lineStarts;
  }

  int offset(Json position) {
    return lineStarts()[Integer.parseInt(position.get("line").text)] + Integer.parseInt(position.get("character").text);
  }

  String range(long start, long end) {
    return Json.object("start", position((int) Math.max(start, 0)), "end", position((int) Math.max(end, 0)));
  }

  private String position(int offset) {
    int found = Arrays.binarySearch(lineStarts(), offset), line = found >= 0 ? found : -found - 2;
    return Json.object("line", "" + line, "character", "" + (offset - lineStarts[line]));
  }

  /** Makes the stub, in which all that stays keeps its offset. */
  private final class Stubber extends TreeScanner<Void, Void> {
    private final CompilationUnitTree file;
    private final SourcePositions positions;
    private final char[] chars = text.toCharArray();
    private final Set<String> words = new HashSet<>();

    Stubber(CompilationUnitTree file, SourcePositions positions) {
      this.file = file;
      this.positions = positions;
    }

    void run() {
      if (file.getPackageName() != null) packageName = file.getPackageName().toString();
      for (Tree type : file.getTypeDecls()) {
        if (type instanceof ClassTree) types.add(packageName + "." + ((ClassTree) type).getSimpleName());
      }
      scan(file.getTypeDecls(), null);
      for (ImportTree line : file.getImports()) {
        String last = line.getQualifiedIdentifier().toString().replaceAll(".*\\.", "");
        if (last.equals("*") || words.contains(last)) scan(line, null);
        else replace(line, "");
      }
      stub = new String(chars);
      stubWords = words.stream().map(String::intern).toArray(String[]::new);
    }

    private Void replace(Tree tree, String with) {
      int start = (int) positions.getStartPosition(file, tree), end = (int) positions.getEndPosition(file, tree);
      if (start < 0 || end - start < with.length()) return null;
      Arrays.fill(chars, start, end, ' ');
      with.getChars(0, with.length(), chars, start);
      return null;
    }

    @Override
    public Void visitBlock(BlockTree block, Void unused) {
      return replace(block, "{}");
    }

    @Override
    public Void visitVariable(VariableTree field, Void unused) {
      Tree value = field.getInitializer();
      boolean code = value instanceof MethodInvocationTree || value instanceof NewClassTree || value instanceof LambdaExpressionTree;
      if (!code || (((JCModifiers) field.getModifiers()).flags & Flags.ENUM) != 0) return super.visitVariable(field, unused);
      scan(List.of(field.getModifiers(), field.getType()), null);
      return replace(value, "f()"); // It is no constant either.
    }

    @Override
    public Void visitIdentifier(IdentifierTree identifier, Void unused) {
      words.add(identifier.getName().toString());
      return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree select, Void unused) {
      words.add(select.getIdentifier().toString());
      return super.visitMemberSelect(select, unused);
    }
  }
}
