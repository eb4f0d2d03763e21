import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import com.sun.tools.javac.api.JavacTaskImpl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;

/** One run of javac, which analyzes a batch of sources against the stubs of those that they reach. It writes no classes. */
final class Compilation {
  final JavacTaskImpl task;
  final Map<Source, CompilationUnitTree> trees = new HashMap<>();
  private final Unit unit;
  private final List<Source> visible, batch;
  private final List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();

  Compilation(Unit unit, List<Source> visible, List<Source> batch, boolean whole) throws IOException {
    this.unit = unit;
    this.visible = visible;
    this.batch = batch;
    List<Source> sources = reach(whole);
    sources.addAll(batch); // Of two types with one name, javac blames the later.
    try (Stream<Path> earlier = Files.walk(Files.createDirectories(Unit.OUTPUT))) {
      earlier.filter(Files::isRegularFile).forEach(file -> file.toFile().delete());
    }
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    task = unit.task(sources.stream().map(s -> s.new File(batch.contains(s) ? s.text : s.stub)).collect(Collectors.toList()), found, true);
    Iterator<? extends CompilationUnitTree> parsed = task.parse().iterator();
    for (Source source : sources) trees.put(source, parsed.next());
    task.enter();
    int aboutDeclarations = found.getDiagnostics().size();
    task.analyze(declaredInBatch());
    for (int i = 0; i < found.getDiagnostics().size(); i++) {
      Diagnostic<? extends JavaFileObject> d = found.getDiagnostics().get(i);
      boolean warns = unit.failsOnWarnings() && d.getKind().name().endsWith("WARNING") && d.getPosition() >= 0;
      // javac also analyzes the stubs of supertypes, whose blanks draw errors.
      if ((warns || d.getKind() == Diagnostic.Kind.ERROR) && (i < aboutDeclarations || inBatch(d))) errors.add(d);
    }
  }

  private List<Element> declaredInBatch() {
    List<Element> declared = new ArrayList<>();
    for (Source source : batch) {
      TreePath file = new TreePath(trees.get(source));
      if (source.path.endsWith("package-info.java")) declared.add(Trees.instance(task).getElement(file));
      for (Tree type : trees.get(source).getTypeDecls()) declared.add(Trees.instance(task).getElement(new TreePath(file, type)));
    }
    declared.removeIf(Objects::isNull);
    return declared;
  }

  /** Lists the other sources whose types the batch names, directly or through their stubs. */
  private List<Source> reach(boolean whole) {
    Map<String, List<Source>> byWord = index();
    Set<String> seen = new HashSet<>(), declared = new HashSet<>();
    Deque<String> words = new ArrayDeque<>(whole ? byWord.keySet() : List.of());
    for (Source source : batch) {
      words.addAll(List.of(source.text.split("[^\\p{javaJavaIdentifierPart}]+")));
      declared.addAll(source.types);
    }
    Set<Path> taken = batch.stream().map(source -> source.path).collect(Collectors.toSet());
    List<Source> reached = new ArrayList<>();
    while (!words.isEmpty()) {
      String word = words.pop();
      for (Source source : seen.add(word) ? byWord.getOrDefault(word, List.of()) : List.<Source>of()) {
        // With no build to say what belongs together, the nearest type of a name wins.
        if (unit.guessed && !Collections.disjoint(declared, source.types) || !taken.add(source.path)) continue;
        reached.add(source);
        declared.addAll(source.types);
        words.addAll(List.of(source.stubWords));
      }
    }
    return reached;
  }

  /** Gives the sources by their types' simple names. A package exists only by a class, so its last name has a made-up one. */
  private Map<String, List<Source>> index() {
    Map<String, List<Source>> byWord = new HashMap<>();
    Set<String> packages = new HashSet<>(List.of(""));
    List<Source> all = new ArrayList<>(visible);
    if (unit.guessed) all.sort(Comparator.comparing(source -> batch.get(0).path.relativize(source.path).getNameCount()));
    for (Source source : all) {
      for (String type : source.types) byWord.computeIfAbsent(lastName(type), word -> new ArrayList<>()).add(source);
      if (source.types.isEmpty() || !packages.add(source.packageName)) continue;
      Source marker = new Source(unit, Unit.OUTPUT.resolve(source.packageName + ".java"), "package " + source.packageName + "; class $ {}");
      marker.stubWords = new String[0];
      byWord.computeIfAbsent(lastName(source.packageName), word -> new ArrayList<>()).add(marker);
    }
    return byWord;
  }

  private static String lastName(String qualified) {
    return qualified.substring(qualified.lastIndexOf('.') + 1);
  }

  private boolean inBatch(Diagnostic<? extends JavaFileObject> d) {
    return batch.stream().anyMatch(source -> source.is(d.getSource()));
  }

  boolean covers(Unit unit, List<Source> visible, Source source) {
    return unit == this.unit && batch.contains(source) && visible.equals(this.visible);
  }

  boolean failed() {
    return errors.stream().anyMatch(this::inBatch);
  }

  /** Encodes the errors of one of the batch, unless something is in the way that would make them wrong. */
  List<String> errors(Source source) {
    String doubt = unit.doubt();
    List<String> own = new ArrayList<>();
    for (Diagnostic<? extends JavaFileObject> d : errors) {
      boolean noPackage = d.getCode().endsWith(".doesnt.exist");
      if (doubt != null && (noPackage || d.getCode().matches(".*\\.cant\\.(resolve|access).*"))) {
        throw new Server.Unchecked("the class path is incomplete: " + doubt);
      }
      if (unit.guessed && noPackage) throw new Server.Unchecked("the class path is unknown without Maven or Gradle");
      if (d.getSource() == null) throw new Server.Unchecked("javac says: " + d.getMessage(Locale.ROOT));
      if (source.is(d.getSource())) own.add(source.encode(d, false));
    }
    for (Source other : trees.keySet()) {
      if (other.syntaxError != null) throw new Server.Unchecked(Server.Unchecked.HIDDEN, other.path.toUri().toString());
    }
    return own;
  }
}
