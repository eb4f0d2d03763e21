package lsp

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
)

// Where a project does not run the server's checker, only what will fail when the code runs is an error.
// A sifter decides that for one file. What it cannot be sure of gets a subject after its code, as in
// reportAttributeAccessIssue(Tool.short), and is left to run.confirms.
type sifter struct {
	server *server
	file   string
	*mapper
	tokens lang.Tree
	lines  []lang.Tree
	// exact is set if the project has the server check the file, and partial if the file rests on a package that is not installed.
	exact, partial bool
	// uninstalled has those that the file imports itself.
	uninstalled map[string]bool
}

const (
	// certainCodes need no second look. Pyright names no rule for what Python's compiler refuses.
	certainCodes   lang.List = "reportMissingImports reportAbstractUsage invalid-syntax unresolved-import"
	undefinedCodes lang.List = "reportUndefinedVariable reportUnboundVariable unresolved-reference"
)

// The messages of pyright, and then of ty. Quotes are matched by a dot.
var (
	quotedName     = lazy.Regexp("[\"`](\\w+)[\"`]")
	lackingMember  = lazy.Regexp(`^.(\w+). is (?:unknown import|not a known attribute of module)|^Module \S+ has no member .(\w+)`)
	lackingAttr    = lazy.Regexp(`^Cannot access attribute .(\w+)|^(?:Object of type|Class) .* has no attribute .(\w+)`)
	receiverClass  = lazy.Regexp("(?:for class \"|^Object of type `|^Class `)(?:type\\[)?(\\w+)[\\]\"`[]")
	tooFewArgs     = lazy.Regexp(`^(?:Arguments? missing for|Expected \d+ more positional|No arguments? provided for)`)
	tooManyArgs    = lazy.Regexp(`^(?:Expected \d+ positional|Parameter \S+ is already|Too many positional|Multiple values provided)`)
	unknownKeyword = lazy.Regexp(`^No parameter named .(\w+)|^Argument .(\w+). does not match any`)
	starImport     = lazy.Regexp(`(?m)\bimport \*`)
	// dynamicNames matches code that makes names which no checker sees.
	dynamicNames = lazy.Regexp(`\b(?:globals|locals|vars)\s*\(\s*\)|\bsys\s*\.\s*modules\b|\b(?:setattr|exec)\s*\(|__dict__`)
)

func newSifter(s *server, file string) sifter {
	text, _ := s.tree.Read(file) // the server has been shown it
	list, _ := lang.PythonSyntax.Tree(string(text))
	return sifter{server: s, file: file, mapper: newMapper(text), tokens: list, lines: outline.PythonLines(list)}
}

// above counts the lines of a diagnostic's statement that come before it.
func (f sifter) above(d diagnostic) int {
	i := lineAt(f.lines, f.offset(d.Range.Start))
	if i < 0 {
		return 0
	}
	return max(d.Range.Start.Line-f.position(f.lines[i][0].Offset).Line, 0)
}

// sift keeps the diagnostics that may be failures.
func (f sifter) sift(ctx context.Context, items []diagnostic) (kept []diagnostic) {
	for _, d := range items {
		sure, subject, raises := f.weigh(ctx, d)
		if !sure {
			d.Code += code("(" + subject + ")")
		}
		if (sure || subject != "") && !isExpected(f.lines, f.offset(d.Range.Start), raises) {
			kept = append(kept, d)
		}
	}
	return kept
}

// weigh says whether a diagnostic is sure to be a failure, or else which declarations would make it one, and what it raises.
func (f sifter) weigh(ctx context.Context, d diagnostic) (sure bool, subject string, raises lang.List) {
	start, keyword := f.offset(d.Range.Start), captured(unknownKeyword(), d.Message)
	switch {
	case undefinedCodes.Has(string(d.Code)):
		name := captured(quotedName(), d.Message)
		return !starImport().Match(f.text) && name != "WindowsError", name, "NameError"
	case f.exact && mixedPrimitives().MatchString(d.Message):
		return true, "", ""
	case lackingMember().MatchString(d.Message):
		if f.uninstalled[captured(lackingModule(), d.Message)] || f.uninstalled[f.importedFrom(start)] {
			return false, "", "" // The server took a file or folder of that name for the package.
		}
		name := captured(lackingMember(), d.Message)
		return f.moduleLacks(ctx, start, name), name, "ImportError AttributeError"
	case lackingAttr().MatchString(d.Message):
		return false, captured(receiverClass(), d.Message) + "." + captured(lackingAttr(), d.Message), "AttributeError"
	case tooFewArgs().MatchString(d.Message):
		sure, subject = f.callee(ctx, f.offset(d.Range.End)-1)
		return sure, subject, "TypeError"
	case tooManyArgs().MatchString(d.Message) || keyword != "":
		sure, subject = f.callee(ctx, start)
		return sure, strings.TrimSuffix(subject+"."+keyword, "."), "TypeError"
	}
	return d.Code == "" || certainCodes.Has(string(d.Code)), "", ""
}

// captured gives the group that took part in a match, or "".
func captured(re *regexp.Regexp, text string) string {
	if m := re.FindStringSubmatch(text); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

// callee names what is called by the innermost parentheses around an offset, and says whether it takes just the parameters that it shows.
func (f sifter) callee(ctx context.Context, offset int) (sure bool, name string) {
	var callee lang.Node
	for i, t := range f.tokens {
		if t.Offset >= offset {
			break
		}
		if t.IsString() && offset < t.Offset+len(t.Text) { // a call in an f-string
			return true, ""
		}
		if t.Text == "(" && offset <= f.tokens[i+t.Span].Offset {
			callee = f.tokens.At(i - 1)
		}
	}
	if !callee.IsWord() {
		return false, ""
	}
	for _, at := range f.define(ctx, callee.Offset) {
		for _, d := range pythonDeclarations(at.text) {
			// A method of an untyped library was reached by inference, as from a model's field to what is stored in it.
			if d.name.Offset == at.offset && d.showsParameters() && (at.own || d.head[0].Indent == 0 || isTyped(at.file)) {
				return true, callee.Text
			}
		}
	}
	return false, callee.Text
}

// moduleLacks reports whether a name that is taken from a module, at or after an offset, cannot be there when the code runs.
func (f sifter) moduleLacks(ctx context.Context, offset int, name string) bool {
	offsets := outline.WordOffsets(f.text[offset:], name)
	if len(offsets) == 0 || regexp.MustCompile(`\.`+name+`\s*=[^=]`).Match(f.text) {
		return false
	}
	before := string(f.text[:offset+offsets[0]])
	if !strings.HasSuffix(before, ".") {
		before = strings.TrimSpace(before[:max(strings.LastIndex(before, " import"), 0)]) + "."
	}
	modules := f.define(ctx, len(before)-2)
	// The standard library's stubs have all of its public names, for every platform, however its sources come by them.
	if i := slices.IndexFunc(modules, definition.isStandardStub); i >= 0 && !strings.HasPrefix(name, "_") {
		modules = modules[i : i+1]
	}
	return !slices.ContainsFunc(modules, func(d definition) bool { return !d.atStart || d.mayHave(name, f.partial) })
}

// mayHave reports whether a module can have a name that a checker does not find in it.
func (d definition) mayHave(name string, partial bool) bool {
	// Anyone's import of a submodule adds it to its package.
	if outline.Stem(filepath.Base(d.file)) == "__init__" {
		files, _ := fs.Glob(os.DirFS(filepath.Dir(d.file)), name+".*")
		inner, _ := fs.Glob(os.DirFS(filepath.Dir(d.file)), name+"/*.py*")
		if len(files)+len(inner) > 0 {
			return true
		}
	}
	// A library may have the name on another platform or version, and any module may take it from a package that is not installed.
	if d.own {
		return dynamicNames().Match(d.text) || partial && (starImport().Match(d.text) || len(outline.WordOffsets(d.text, name)) > 0)
	}
	return libraryMayHave(d.file, name, fileSet{})
}

var (
	starredModule = lazy.Regexp(`from\s+(\.*)([\w.]*)\s+import\s*\*`)
	classBlock    = lazy.Regexp(`(?m)^class .*(?:\n(?:[ \t)\r].*)?$)*`)
	onObjects     = strings.NewReplacer("setattr", "", "__dict__", "", "__getattr__", "")
)

// libraryMayHave follows a module's star imports. What its classes set is taken to be on objects, and not on the module.
func libraryMayHave(file, name string, seen fileSet) bool {
	if !grow(seen, []string{file}) {
		return false
	}
	text, err := os.ReadFile(file)
	code, _, _ := lang.PythonSyntax.Strip(string(text))
	code = classBlock().ReplaceAllStringFunc(code, onObjects.Replace)
	if err != nil || len(outline.WordOffsets(text, name)) > 0 || makesNames(code) {
		return true
	}
	return slices.ContainsFunc(starredModule().FindAllStringSubmatch(code, -1), func(m []string) bool {
		root := filepath.Join(file, strings.Repeat("../", max(len(m[1]), 1)))
		for m[1] == "" && root != filepath.Dir(root) && exists(filepath.Join(root, "__init__.py")) {
			root = filepath.Dir(root)
		}
		module := filepath.Join(root, strings.ReplaceAll(m[2], ".", "/"))
		if exists(module) {
			module = filepath.Join(module, "__init__")
		}
		return libraryMayHave(module+".py", name, seen)
	})
}

// isTyped reports whether a library's file is a stub, or in a package that vouches for its types (PEP 561).
func isTyped(file string) bool {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "py.typed")) {
			return true
		}
	}
	return filepath.Ext(file) == ".pyi"
}

// A definition is a place in a file, which is absolute. It is the project's own, or else a library's.
type definition struct {
	file   string
	text   []byte
	offset int
	own    bool
	// atStart is set for a module, as opposed to a variable that may hold one.
	atStart bool
}

func (d definition) isStandardStub() bool {
	return !d.own && filepath.Ext(d.file) == ".pyi" && strings.Contains(filepath.ToSlash(d.file), "/stdlib/")
}

// define asks where the word at an offset is declared. If the server has died, its next answer says so.
func (f sifter) define(ctx context.Context, offset int) (list []definition) {
	var found locations
	at := positionParams{TextDocument: textDocument{URI: f.server.uri(f.file)}, Position: f.position(offset)}
	_ = f.server.call(ctx, "textDocument/definition", at, &found)
	for _, l := range found {
		name, inside := f.server.file(l.URI)
		d := definition{file: uriPath(l.URI), own: inside && !lang.IsInstalled(name), atStart: l.Range.Start == position{}}
		if d.own {
			d.text, _ = f.server.tree.Read(name)
		} else {
			d.text, _ = os.ReadFile(d.file)
		}
		d.offset = newMapper(d.text).offset(l.Range.Start)
		list = append(list, d)
	}
	return list
}
