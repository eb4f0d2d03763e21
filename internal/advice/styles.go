package advice

import (
	"path"
	"path/filepath"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// An importStyle is how a family of languages imports a name. NAME stands for that in its patterns.
type importStyle struct {
	// used, if set, finds how another file imports the name, and declared whether one provides it.
	used, declared string
	// copy and provide turn those matches into an import for a file. other is the file that has the match.
	copy, provide func(s *importSearch, other string, match []string) string
	// before matches the first line that a new import can stand above, of those below the one that after matches.
	before, after string
	// library has, by module, the names that code most often takes from the language's own library. format imports one.
	library map[string]lang.List
	format  func(module, name string) string
}

var importStyles = map[lang.Family]importStyle{
	lang.Script: {
		used: `(?m)^import (type )?(?:(NAME|\* as NAME)(?:, *\{[^}]*\})?|` +
			`(?:\w+, *)?\{(?:[^}]*,)?\s*((?:type )?(?:\w+ as )?NAME)\s*(?:,[^}]*)?\}) from ["']([^"']+)`,
		declared: `(?m)^export (default )?(?:declare |abstract |async )*(interface|type|function\*?|class|const enum|enum|const|let) NAME\b`,
		copy:     (*importSearch).copyScript, provide: (*importSearch).provideScript,
		before: `^(?:import|export|const|let|function|class|interface|type|async) `,
	},
	lang.Python: {
		used: `(?m)^import (NAME|[\w.]+ as NAME)\r?$|^from (\w[\w.]*) import (?:\((?:[^)]*,)?\s*|(?:.*, *)?)(NAME|\w+ as NAME)\s*(?:[,)#]|$)`,
		copy: (*importSearch).copyPython, provide: (*importSearch).providePython,
		declared: `(?m)^(?:(?:async def|def|class) NAME\b|NAME *(?::[^=\n]+)?= )`,
		before:   `^(?:import |from [^_]|from _[^_]|def |class |async def |@\w|\w+ = )`,
		library:  pythonLibrary,
		format:   func(module, name string) string { return strings.TrimPrefix("from "+module+" import "+name, "from  ") },
	},
	lang.JVM: {
		used: `(?m)^import ((?:static )?[\w.]+)\.NAME;`, copy: byModule(javaImport), provide: byModule(javaImport),
		declared: `(?ms)^package ([\w.]+);.*^public (?:[a-z]+ )*@?(?:class|interface|enum|record) NAME\b`,
		before:   `^\S`, after: `^package `, library: javaLibrary, format: javaImport,
	},
	lang.CSharp: {
		provide:  byModule(csharpUsing),
		declared: `(?ms)^namespace ([\w.]+).*\b(?:class|interface|struct|enum|record) NAME\b`,
		before:   `^(?:using|namespace|public|internal|static|class) `, library: csharpLibrary, format: csharpUsing,
	},
}

// pythonLibrary has, by module, the names that code most often takes from Python's own library. Under "" are the modules themselves.
var pythonLibrary = map[string]lang.List{
	"": `argparse asyncio base64 collections contextlib copy csv dataclasses datetime enum functools glob hashlib inspect io itertools json
		logging math operator os pathlib pickle random re secrets shutil socket sqlite3 string struct subprocess sys tempfile textwrap
		threading time traceback typing unittest uuid warnings`,
	"typing": `Annotated Any Callable ClassVar Dict Final Generic List Literal NamedTuple Optional Protocol
		Tuple TypedDict TypeVar Union cast`,
	"collections": "Counter OrderedDict defaultdict deque namedtuple", "collections.abc": "Iterable Iterator Mapping Sequence",
	"dataclasses": "asdict dataclass", "datetime": "timedelta timezone", "decimal": "Decimal", "enum": "Enum IntEnum",
	"functools": "cached_property lru_cache partial reduce wraps", "pathlib": "Path", "abc": "ABC abstractmethod",
	"contextlib": "contextmanager suppress", "uuid": "UUID uuid4",
}

var javaLibrary = map[string]lang.List{
	"java.util": `ArrayDeque ArrayList Arrays Collection Collections Comparator Deque HashMap HashSet Iterator LinkedHashMap LinkedList
		List Locale Map Objects Optional Queue Random Set TreeMap TreeSet UUID`,
	"java.util.function": "BiFunction Consumer Function Predicate Supplier", "java.util.stream": "Collectors IntStream Stream",
	"java.util.regex": "Matcher Pattern", "java.math": "BigDecimal BigInteger RoundingMode", "java.nio.file": "Files Path Paths",
	"java.io":   "BufferedReader File IOException InputStream OutputStream Serializable UncheckedIOException",
	"java.time": "Duration Instant LocalDate LocalDateTime ZoneId ZonedDateTime", "java.nio.charset": "StandardCharsets",
	"java.util.concurrent": "CompletableFuture ConcurrentHashMap ExecutorService Executors TimeUnit",
}

var csharpLibrary = map[string]lang.List{
	"System":                     "Action ArgumentException Console DateTime Exception Func Guid InvalidOperationException Math TimeSpan",
	"System.Collections.Generic": "Dictionary HashSet IEnumerable IList IReadOnlyList List Queue Stack",
	"System.IO":                  "Directory File Path Stream", "System.Text": "Encoding StringBuilder", "System.Text.Json": "JsonSerializer",
	"System.Text.RegularExpressions": "Regex", "System.Threading": "CancellationToken", "System.Threading.Tasks": "Task ValueTask",
	"System.Diagnostics": "Debug Stopwatch", "System.Globalization": "CultureInfo",
}

func javaImport(module, name string) string { return "import " + module + "." + name + ";" }
func csharpUsing(module, _ string) string   { return "using " + module + ";" }

// byModule is the copy or provide of a pattern whose first group is the module.
func byModule(format func(module, name string) string) func(*importSearch, string, []string) string {
	return func(s *importSearch, _ string, m []string) string { return format(m[1], s.name) }
}

// specifier gives the relative import of a path from the workspace's root.
func (s *importSearch) specifier(target string) string {
	rel, _ := filepath.Rel(path.Dir(s.file), target) // both are relative
	if rel = filepath.ToSlash(rel); !strings.HasPrefix(rel, "../") {
		return "./" + rel
	}
	return rel
}

func (s *importSearch) copyScript(other string, m []string) string {
	clause, from := m[2], m[4]
	if clause == "" {
		clause = "{ " + m[3] + " }"
	}
	if strings.HasPrefix(from, ".") {
		from = s.specifier(path.Join(path.Dir(other), from))
	}
	return "import " + m[1] + clause + ` from "` + from + `";`
}

func (s *importSearch) provideScript(other string, m []string) string {
	clause := "{ " + s.name + " }"
	if m[1] != "" {
		clause = s.name
	}
	if m[2] == "interface" || m[2] == "type" {
		clause = "type " + clause
	}
	return "import " + clause + ` from "` + s.specifier(strings.TrimSuffix(other, path.Ext(other))) + s.extension + `";`
}

func (*importSearch) copyPython(_ string, m []string) string {
	if m[1] != "" {
		return "import " + m[1]
	}
	return "from " + m[2] + " import " + m[3]
}

// providePython names a module from the top of its package, or else from the project's root.
func (s *importSearch) providePython(other string, _ []string) string {
	top := path.Dir(other)
	for top != "." && lint.Has(s.tree, path.Join(top, "__init__.py")) {
		top = path.Dir(top)
	}
	if top == path.Dir(other) && top != path.Dir(s.file) {
		top = "src"
	}
	module := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(other, top+"/"), path.Ext(other)), "/__init__")
	return "from " + strings.ReplaceAll(module, "/", ".") + " import " + s.name
}
