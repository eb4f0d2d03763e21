package advice

import (
	"bytes"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// An importStyle is how a family of languages imports a name. NAME stands for that in its patterns.
type importStyle struct {
	// used finds how another file imports the name, and declared whether one provides it.
	used, declared string
	// copy and provide turn those matches into an import for a file. other is the file that has the match.
	copy, provide func(s *importSearch, other string, match []string) string
	// before matches the first line that a new import can stand above.
	before string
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

// An importSearch is for the imports that would give a file a name.
type importSearch struct {
	tree       lint.Tree
	file, name string
	// extension is what the project's relative imports end with.
	extension string
}

// imports gives the ways in which the project imports a name already or, if there are none, the modules that provide it.
func imports(tree lint.Tree, d lint.Diagnostic, name string) (fixes []lint.Fix) {
	const mostFiles = 5000
	family := lang.Of(d.Path).Family
	style, known := importStyles[family]
	text, _ := tree.Read(d.Path) // one that cannot be read has no such line
	lines := linemap.Split(text)
	line := linemap.At(lines, d.Line)
	start := min(max(d.Col-1, 0), len(line))
	if !known || name == "" || !strings.HasPrefix(line[start:], name) || strings.HasSuffix(line[:start], ".") {
		return nil
	}
	compile := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(name)))
	}
	at := slices.IndexFunc(lines, compile(style.before).MatchString)
	files := lint.Matching(tree, tree.Folders(), func(f string) bool { return family.Has(f) && f != d.Path && !lang.IsForeign(f) })
	if at < 0 || len(files) > mostFiles {
		return nil
	}
	s := &importSearch{tree: tree, file: d.Path, name: name}
	for _, statement := range s.find(files, style, compile(style.used), compile(style.declared)) {
		help := "add `" + statement + "` at line " + strconv.Itoa(at+1)
		fixes = append(fixes, lint.Fix{Help: help, Edit: lint.Edit{Line: at + 1, Col: 1, New: statement + "\n"}})
	}
	return fixes
}

var relativeImport = lazy.Regexp(`from ["']\.\.?/[^"']*?(\.[cm]?[jt]s)?["']`)

func (s *importSearch) find(files []string, style importStyle, used, declared *regexp.Regexp) []string {
	copied, provided := map[string]bool{}, map[string]bool{}
	var providers [][]string
	styleKnown := false
	for _, other := range append([]string{s.file}, files...) {
		text, _ := s.tree.Read(other) // one that cannot be read provides nothing
		if m := relativeImport().FindSubmatch(text[:min(len(text), 2<<10)]); m != nil && !styleKnown {
			s.extension, styleKnown = string(m[1]), true
		}
		if other == s.file || !bytes.Contains(text, []byte(s.name)) {
			continue
		}
		if m := used.FindStringSubmatch(string(text)); m != nil {
			copied[style.copy(s, other, m)] = true
		} else if m := declared.FindStringSubmatch(string(text)); m != nil {
			providers = append(providers, append([]string{other}, m...))
		}
	}
	if len(copied) > 0 {
		return slices.Sorted(maps.Keys(copied))
	}
	for _, p := range providers {
		provided[style.provide(s, p[0], p[1:])] = true
	}
	for module, names := range pythonLibrary {
		if lang.Python.Has(s.file) && names.Has(s.name) {
			provided[strings.TrimPrefix("from "+module+" import "+s.name, "from  ")] = true
		}
	}
	return slices.Sorted(maps.Keys(provided))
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
