package lsp

import (
	"path"
	"regexp"
	"strings"

	"squiggle/internal/lang"
)

// A naming is what navigation knows of a language. Its zero value leaves everything to the server.
type naming struct {
	// syntax tells code from comments and strings.
	syntax *lang.Syntax
	// declares, if set, reports whether a mention in code can be a declaration, given the rest of its line.
	// It spares servers the files that only use a name.
	declares func(before, after string) bool
	// obvious matches the declarations that need no server, with a keyword and a name. They serve as suggestions.
	obvious *regexp.Regexp
	// amend, if set, corrects the declarations that a server lists.
	amend func(n *navigation, file string, listed []declaration) []declaration
	// home, if set, gives what the declarations of one symbol have in common, besides their name. By default that is their file.
	home func(file, line string) string

	// reserved are the words that name nothing but members, or with strict, nothing at all.
	reserved string
	strict   bool
	// soft are the words that are keywords where another word or a string follows, and names elsewhere.
	soft lang.List
	// plain is set if a rename only ever puts one word for another.
	plain bool
	// linked is set if files that do not depend on each other share their names.
	linked bool
	// foreign are the extensions of files that can use a symbol, but that no server reads.
	foreign lang.List
	// lookup matches what comes before a string that is used as a name.
	lookup *regexp.Regexp
	// base matches the name of a base in the head of a class.
	base *regexp.Regexp
	// fixed, if set, says why a declaration has to keep its name.
	fixed func(d declaration, header, newName string) string
	// lineage, if set, finds the overriding members that the server does not rename together.
	lineage func(n *navigation, name string) ([]override, error)
}

var scriptNaming = naming{
	syntax: &lang.ScriptSyntax, amend: withExpandos,
	declares: func(before, after string) bool {
		switch {
		case strings.HasSuffix(before, "."):
			return assigned.MatchString(after)
		case strings.HasPrefix(before, "import "):
			return false
		}
		return scriptDeclarer.MatchString(before) || scriptMember.MatchString(before) && memberTail.MatchString(after)
	},
	obvious: regexp.MustCompile(`(?m)^(?:(?:export |default |declare |abstract |async )*(function|class|interface|type|enum|const|let|var) |exports\.)([\w$]+)`),
	home: func(file, _ string) string {
		if module, ok := strings.CutSuffix(file, ".d.ts"); ok {
			return module + ".js"
		}
		return file
	},
	reserved: `await break case catch class const continue debugger default delete do else enum export extends false finally for function if
		implements import in instanceof interface let new null package private protected public return static super switch this throw true try
		typeof undefined var void while with yield arguments eval`,
	soft:    "abstract as asserts async declare from get global infer is keyof module namespace of override readonly satisfies set type unique using",
	base:    regexp.MustCompile(`\b(?:extends|implements)\s+(?:[\w$]+\.)*([A-Z][\w$]*)`),
	foreign: ".vue .svelte .astro",
	lookup:  regexp.MustCompile(`\b(spyOn|stub|Reflect\.\w+|hasOwn|hasOwnProperty|defineProperty)\([^()]*$`),
	fixed: func(d declaration, _, newName string) string {
		const implicit = "constructor toString toJSON valueOf then"
		if d.member && (token{text: d.name}.in(implicit) || token{text: newName}.in(implicit)) {
			return "the language calls a member of that name by itself"
		}
		return ""
	},
}

var (
	assigned       = regexp.MustCompile(`^\s*=[^=]`)
	scriptDeclarer = regexp.MustCompile(`\b(function|class|interface|type|enum|namespace|module|const|let|var|using|get|set|public|private|protected|readonly|static|abstract|async|override|accessor|declare)[\s*#]+$`)
	scriptMember   = regexp.MustCompile(`(^|[{};,\[]|@\w+(\(.*\))?\s)[\s*#]*$`)
	memberTail     = regexp.MustCompile(`^\s*([(<:=?!;,}\]]|$)`)
)

var pythonNaming = naming{
	syntax: &lang.PythonSyntax,
	declares: func(before, after string) bool {
		return pythonDeclarer.MatchString(before) || pythonTarget.MatchString(before) && pythonBinder.MatchString(after)
	},
	obvious:  regexp.MustCompile(`(?m)^[ \t]*(?:async )?(def|class) (\w+)`),
	home:     func(file, _ string) string { return strings.TrimSuffix(file, "i") },
	reserved: "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield",
	strict:   true, plain: true,
	soft:    "case match type",
	base:    regexp.MustCompile(`[(,]\s*(?:\w+\.)*(_*[A-Z]\w*)`),
	foreign: ".ipynb .pyx",
	lookup:  regexp.MustCompile(`\b((get|set|has|del)attr|patch|patch\.object|attrgetter|methodcaller)\([^()]*$|__slots__\s*=[^=)\]]*$`),
	fixed:   fixedInPython,
	lineage: pythonLineage,
}

var (
	pythonDeclarer = regexp.MustCompile(`\b(def|class|type)\s+$`)
	pythonTarget   = regexp.MustCompile(`(^|[:;=])[\w\s,.(]*$`)
	pythonBinder   = regexp.MustCompile(`^\s*:|^[\w\s,.)]*=[^=]`)
	pytestFixture  = regexp.MustCompile(`(?m)^\s*@[\w.]*fixture\b`)
)

func fixedInPython(d declaration, header, newName string) string {
	special := func(name string) bool { return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") }
	isTest := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "test") }
	switch {
	case special(d.name) || special(newName):
		return "Python looks for names like __this__ by itself"
	case strings.HasPrefix(newName, "__") && !strings.HasPrefix(d.name, "__"):
		return "within a class, Python rewrites a name that starts with two underscores"
	case pytestFixture.MatchString(header):
		return "pytest passes a fixture to the parameters that have its name"
	case strings.Contains(path.Base(d.file), "test") && isTest(d.name) && !isTest(newName) && d.kind != "variable":
		return "it would no longer be run as a test"
	}
	return ""
}

var cNaming = naming{
	syntax: &lang.CSyntax,
	declares: func(before, _ string) bool {
		return !cUse.MatchString(before)
	},
	obvious: regexp.MustCompile(`(?m)^(?:(struct|class|enum|union) |\w[\w \t]*[ *&]+)(\w+)\s*[({]`),
	home: func(file, line string) string {
		if strings.HasPrefix(line, "static ") {
			return file
		}
		return ""
	},
	soft:  "define include final override",
	plain: true, linked: true,
	foreign: ".m .mm .cu .S .s .asm",
	lookup:  regexp.MustCompile(`\b(dlsym|GetProcAddress|alias)\([^()]*$`),
	fixed: func(d declaration, _, newName string) string {
		if !d.member && (d.name == "main" || newName == "main") {
			return "a program starts at main"
		}
		return ""
	},
}

var cUse = regexp.MustCompile(`(\.|->|[=!?|+\-/]|\breturn)\s*$`)
