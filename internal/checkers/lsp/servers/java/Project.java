import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The units of a build, and their sources.
 *
 * <p>The describing command prints lines of three fields between tabs: "squiggle", a key and a value. The key "unit" starts
 * a unit, "output" is a name by which it stands in class paths, and Unit.add has the rest.
 */
final class Project {
  private static final Path ROOT = Path.of("").toAbsolutePath();
  private static final Pattern COORDINATES = Pattern.compile("([\\w.-]+):([\\w.-]+):(?:[a-z][\\w-]*:)*(\\d[\\w.-]*\\w|\\d)");

  /** The texts that stand in for files on disk. An empty one stands for no file. */
  final Map<Path, String> documents = new HashMap<>();
  private final List<String> arguments;
  private final List<Unit> units = new ArrayList<>();
  /** The times of the files whose change calls for a new description. */
  private final Map<File, Long> watched = new HashMap<>();
  private final Map<Path, Map.Entry<Long, String>> disk = new HashMap<>();
  private final Map<Path, Source> parsed = new HashMap<>();
  private final Map<Unit, List<Source>> listed = new HashMap<>();

  Project(List<String> arguments) {
    this.arguments = arguments;
  }

  void forget(Path file) {
    disk.remove(file);
  }

  /** Has the disk looked at again. */
  void refresh() throws IOException {
    listed.clear();
    if (!units.isEmpty() && watched.entrySet().stream().allMatch(e -> e.getKey().lastModified() == e.getValue())) return;
    units.clear();
    watched.clear();
    List<String> output = arguments.isEmpty() ? List.of() : describe();
    read(output);
    if (units.isEmpty()) guess(output);
    for (Unit unit : units) {
      for (Matcher m = COORDINATES.matcher("" + unit.doubt); m.find(); ) { // Maven and Gradle lay out a group differently.
        for (String group : List.of(m.group(1), m.group(1).replace('.', '/'))) {
          watch(Path.of(arguments.get(0), group, m.group(2), m.group(3)));
        }
      }
    }
  }

  private List<String> describe() throws IOException {
    Process process = new ProcessBuilder(arguments.subList(1, arguments.size())).redirectErrorStream(true).start();
    process.getOutputStream().close();
    return List.of(new String(process.getInputStream().readAllBytes(), UTF_8).split("\\R"));
  }

  private void read(List<String> description) {
    Map<Path, Unit> outputs = new HashMap<>();
    for (String line : description) {
      String[] fields = line.split("\t", 3);
      if (fields.length < 3 || !fields[0].endsWith("squiggle")) continue;
      if (fields[1].equals("unit")) units.add(new Unit());
      Unit unit = units.get(units.size() - 1);
      if (fields[1].equals("output")) outputs.put(Path.of(fields[2]), unit);
      unit.add(fields[1], fields[2]);
    }
    for (Unit unit : units) unit.classPath.stream().filter(outputs::containsKey).forEach(entry -> unit.upstream.add(outputs.get(entry)));
    for (Unit unit : units) unit.classPath.removeAll(outputs.keySet());
    for (Unit unit : units) {
      for (Unit other : unit.upstream) { // Their sources are compiled too, and need what their own build has.
        unit.classPath.addAll(other.classPath);
        unit.processorPath.addAll(other.processorPath);
      }
      for (Set<Path> entries : List.of(unit.classPath, unit.processorPath)) {
        for (Path entry : entries) if (watch(entry) == 0) unit.doubt = ROOT.relativize(ROOT.resolve(entry)) + " has not been built";
      }
    }
  }

  private long watch(Path file) {
    return watched.computeIfAbsent(file.toFile(), File::lastModified);
  }

  private void guess(List<String> failure) {
    Unit unit = new Unit();
    unit.guessed = true;
    unit.roots.add(ROOT);
    units.add(unit);
    if (arguments.isEmpty()) return;
    // Maven heads its causes with a line of no use, and Gradle indents its deeper ones.
    String log = String.join("\n", failure).replaceAll(".*(Picked up|Some problems were).*", "");
    Matcher cause = Pattern.compile("(?:\\[FATAL]|\\[ERROR]|went wrong:)\\s*(.+(?:\n *>.+)*)").matcher(log);
    unit.doubt = "the build fails offline, so run it once: " + (cause.find() ? cause.group(1) : log);
  }

  /** Gives the unit that compiles a file, or null. */
  Unit owner(Path file) {
    return units.stream().filter(unit -> unit.owns(file)).findFirst().orElse(null);
  }

  Source source(Path file) throws IOException {
    Unit unit = owner(file);
    return load(unit == null ? new Unit() : unit, List.of(file)).get(0);
  }

  /** Lists the sources that a unit can see. A type hides those of its name in the units further upstream. */
  List<Source> visible(Unit unit) throws IOException {
    List<Source> all = new ArrayList<>();
    Set<String> declared = new LinkedHashSet<>();
    for (Unit other : unit.upstream) {
      if (!listed.containsKey(other)) listed.put(other, load(other, list(other)));
      for (Source source : listed.get(other)) if (source.types.stream().noneMatch(declared::contains)) all.add(source);
      for (Source source : listed.get(other)) declared.addAll(source.types);
    }
    return all;
  }

  private List<Path> list(Unit unit) {
    Set<Path> found = new LinkedHashSet<>();
    for (Path root : unit.roots) walk(unit, root.toFile(), found);
    for (Path root : unit.generated) walk(unit, root.toFile(), found);
    documents.keySet().stream().filter(unit::owns).sorted().forEach(found::add);
    found.removeIf(file -> unit.excludes(file) || file.endsWith("module-info.java"));
    return new ArrayList<>(found);
  }

  private static void walk(Unit unit, File folder, Set<Path> found) {
    File[] entries = folder.listFiles();
    if (entries == null) return;
    Arrays.sort(entries);
    for (File entry : entries) {
      String name = entry.getName();
      if (name.endsWith(".java")) found.add(entry.toPath());
      else if (name.endsWith(".kt") || name.endsWith(".scala") || name.endsWith(".groovy")) unit.foreign = entry.toPath();
      else if (!name.startsWith(".") && !name.equals("node_modules") && !Files.isSymbolicLink(entry.toPath())) walk(unit, entry, found);
    }
  }

  /** Gives the sources of some files, of which it parses those whose texts are new. */
  private List<Source> load(Unit unit, List<Path> files) throws IOException {
    List<Source> all = new ArrayList<>(), fresh = new ArrayList<>();
    for (Path file : files) {
      String text = documents.containsKey(file) ? documents.get(file) : readFile(file);
      Source source = parsed.get(file);
      if (source == null || source.unit != unit || !source.text.equals(text)) fresh.add(source = new Source(unit, file, text));
      all.add(source);
    }
    for (int i = 0; i < fresh.size(); i += 100) Source.parse(unit, fresh.subList(i, Math.min(i + 100, fresh.size())));
    for (Source source : fresh) parsed.put(source.path, source);
    return all;
  }

  private String readFile(Path file) {
    long time = file.toFile().lastModified();
    try {
      if (!disk.containsKey(file) || disk.get(file).getKey() != time) {
        disk.put(file, Map.entry(time, new String(Files.readAllBytes(file), UTF_8).replaceFirst("^\uFEFF", "")));
      }
      return disk.get(file).getValue();
    } catch (IOException e) {
      return ""; // It has just been deleted, or is a broken link.
    }
  }
}
