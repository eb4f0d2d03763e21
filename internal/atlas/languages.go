package atlas

import (
	"path"
	"regexp"
	"strings"
)

// A language is what a line-by-line scan needs to know. With no family, its files are only counted.
type language struct {
	name, extensions string
	// family names the languages that can use each other's declarations.
	family string
	// comment starts one that runs to the end of the line, and quotes are those of strings.
	comment, quotes string
	// declaration has the groups kind and name, and is tried on lines that are indented by at most indent.
	declaration *regexp.Regexp
	indent      int
	// start is in a file where a program starts.
	start []string
}

func declaration(modifiers, kinds string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:` + modifiers + `) +)*(?P<kind>` + kinds + `)[ *]+(?P<name>[A-Za-z_]\w*)`)
}

var (
	script = regexp.MustCompile(`^export (?:(?:default|declare|abstract|async) )*(?P<kind>class|interface|type|(?:const )?enum|function|const|let)[ *]+(?P<name>[A-Za-z_]\w*)`)
	object = declaration(`public|internal|protected|abstract|final|sealed|static|partial|open|data|value|case|readonly|annotation|enum`,
		`class|@?interface|enum|record|struct|object|trait|protocol|actor|fun|func|function|mixin`)
	// A header declares a type where its body or its typedef ends, and a function by its prototype.
	header = regexp.MustCompile(`^(?:(?:typedef )?(?P<kind>class|struct|enum|union) (?:[A-Z_]+ )?(?P<name>\w+)(?: final)? *(?:[:{].*)?$` +
		`|(?P<kind>typedef) [^(]*[ *](?P<name>\w+);|\} *(?P<name>\w+);|\w[\w:<> *&]*[ *&](?P<name>\w+)\()`)
	cMain = []string{"\nint main(", "\nmain("}
)

var languages = []language{
	{name: "Go", extensions: ".go", family: "go"},
	{"Python", ".py", "python", "#", `"'`, declaration(`async`, `class|def`), 0, []string{"\nif __name__ == "}},
	{"TypeScript", ".ts .tsx .mts .cts", "script", "//", "\"'`", script, 0, []string{"#!/usr/bin/env "}},
	{"JavaScript", ".js .jsx .mjs .cjs", "script", "//", "\"'`", script, 0, []string{"#!/usr/bin/env "}},
	{"Vue", ".vue", "script", "//", "`", script, 0, nil},
	{"Svelte", ".svelte", "script", "//", "`", script, 0, nil},
	{"Rust", ".rs", "rust", "//", `"'`, declaration(`pub(?:\([a-z ]+\))?|async|unsafe|const`, `struct|enum|trait|type|fn|static|const|macro_rules!`), 0, []string{"\nfn main(", "\nasync fn main("}},
	{"C", ".c", "c", "//", `"'`, nil, 0, cMain},
	{"C++", ".cc .cpp .cxx", "c", "//", `"'`, nil, 0, cMain},
	{"", ".h .hh .hpp .hxx", "c", "//", `"'`, header, 0, nil},
	{"Java", ".java", "jvm", "//", `"'`, object, 0, []string{" static void main("}},
	{"Kotlin", ".kt", "jvm", "//", `"'`, object, 0, []string{"\nfun main("}},
	{"Scala", ".scala", "jvm", "//", `"`, object, 0, []string{" def main(", "\n@main "}},
	{"C#", ".cs", "csharp", "//", `"'`, object, 4, []string{" static void Main(", " static int Main(", " Task Main("}},
	{"Swift", ".swift", "swift", "//", `"`, object, 0, []string{"\n@main"}},
	{"Dart", ".dart", "dart", "//", `"'`, object, 0, []string{"\nvoid main("}},
	{"PHP", ".php", "php", "//", `"'`, object, 0, nil},
	{"Ruby", ".rb", "ruby", "#", `"'`, regexp.MustCompile(`^(?P<kind>class|module) (?:\w+::)*(?P<name>[A-Z]\w*)`), 6, nil},
	{"Elixir", ".ex", "elixir", "#", `"`, regexp.MustCompile(`^def(?P<kind>module|protocol) (?:\w+\.)*(?P<name>[A-Z]\w*)`), 0, nil},
	{"Zig", ".zig", "zig", "//", `"`, regexp.MustCompile(`^pub (?P<kind>fn|const) (?P<name>\w+)`), 0, []string{"\npub fn main("}},
	{name: "Shell", extensions: ".sh .bash"},
	{name: "Lua", extensions: ".lua"},
	{name: "Haskell", extensions: ".hs"},
	{name: "OCaml", extensions: ".ml"},
	{name: "Erlang", extensions: ".erl"},
	{name: "Clojure", extensions: ".clj .cljs"},
	{name: "Julia", extensions: ".jl"},
	{name: "R", extensions: ".R"},
	{name: "Perl", extensions: ".pl .pm"},
	{name: "SQL", extensions: ".sql"},
	{name: "Terraform", extensions: ".tf"},
}

var byExtension = func() map[string]*language {
	index := map[string]*language{}
	for i := range languages {
		for extension := range strings.FieldsSeq(languages[i].extensions) {
			index[extension] = &languages[i]
		}
	}
	return index
}()

func languageOf(name string) *language { return byExtension[path.Ext(name)] }
