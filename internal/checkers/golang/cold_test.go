package golang

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// coldCheck is the engine's oracle, and shares no code with it. The go command
// gives the import graph with its test variants, and go/types checks every body
// of every package in the module. Like a build cache, it reuses a package's
// result only if no byte of it or of any dependency has changed.
type coldCheck struct {
	root  string
	fset  *token.FileSet
	cache map[string]*coldPackage // by ID

	headers [32]byte
	graph   []*packages.Package
}

type coldPackage struct {
	key    [32]byte
	serial int
	types  *types.Package
	files  []*token.File
	errors []types.Error
}

func newColdCheck(root string) *coldCheck {
	return &coldCheck{root: root, fset: token.NewFileSet(), cache: map[string]*coldPackage{}}
}

// errors gives the messages of the root-cause errors, by path:line:col.
func (c *coldCheck) errors(t testing.TB, files []string) map[string]string {
	c.load(t, files)
	sums := map[string][32]byte{}
	packages.Visit(c.graph, nil, func(p *packages.Package) {
		if !strings.HasSuffix(p.ID, ".test") {
			c.check(t, p, sums)
		}
	})
	found := map[string]string{}
	for _, p := range c.graph {
		if strings.HasSuffix(p.ID, ".test") {
			continue
		}
		for _, e := range c.cache[p.ID].errors {
			at := c.fset.PositionFor(e.Pos, false)
			followOn := strings.HasPrefix(e.Msg, "\t") || strings.Contains(e.Msg, " invalid type") || strings.Contains(e.Msg, "invalid type)")
			followOn = followOn || strings.Index(e.Msg, "invalid type") > 0 || strings.Index(e.Msg, "invalid operand") > 0
			// A library file is judged without the tests beside it.
			if !followOn && (p.ForTest == "" || strings.HasSuffix(at.Filename, "_test.go")) {
				rel, _ := filepath.Rel(c.root, at.Filename)
				found[fmt.Sprintf("%s:%d:%d", filepath.ToSlash(rel), at.Line, at.Column)] = e.Msg
			}
		}
	}
	return found
}

// load asks the go command for the graph, unless no file's imports or clause have changed.
func (c *coldCheck) load(t testing.TB, files []string) {
	h := sha256.New()
	for _, path := range files {
		text, _ := os.ReadFile(filepath.Join(c.root, path))
		if f, err := parser.ParseFile(token.NewFileSet(), path, text, parser.ImportsOnly); err == nil {
			text = text[:min(int(f.End()), len(text))]
		}
		fmt.Fprintf(h, "%s\x00%s\x00", path, text)
	}
	if sum := [32]byte(h.Sum(nil)); sum != c.headers {
		mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule | packages.NeedForTest
		graph, err := packages.Load(&packages.Config{Mode: mode, Dir: c.root, Tests: true, Env: append(os.Environ(), "GOPROXY=off", "CGO_ENABLED=0")}, "./...")
		if err != nil {
			t.Fatal(err)
		}
		c.headers, c.graph = sum, graph
	}
}

var coldSerial int

func (c *coldCheck) check(t testing.TB, p *packages.Package, sums map[string][32]byte) {
	own := strings.HasPrefix(p.Dir, c.root)
	h := sha256.New()
	for _, name := range p.GoFiles {
		if _, ok := sums[name]; own && !ok {
			text, _ := os.ReadFile(name)
			sums[name] = sha256.Sum256(text)
		}
		fmt.Fprintf(h, "%s %x\n", name, sums[name])
	}
	var deps []string
	for path, dep := range p.Imports {
		deps = append(deps, fmt.Sprint(path, c.cache[dep.ID].serial))
	}
	slices.Sort(deps)
	fmt.Fprint(h, deps)
	key := [32]byte(h.Sum(nil))
	if old := c.cache[p.ID]; old != nil && old.key == key {
		return
	} else if old != nil {
		for _, f := range old.files {
			c.fset.RemoveFile(f)
		}
	}

	coldSerial++
	result := &coldPackage{key: key, serial: coldSerial}
	c.cache[p.ID] = result
	if p.PkgPath == "unsafe" {
		result.types = types.Unsafe
		return
	}
	var files []*ast.File
	for _, name := range p.GoFiles {
		f, err := parser.ParseFile(c.fset, name, nil, parser.SkipObjectResolution|parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files, result.files = append(files, f), append(result.files, c.fset.File(f.FileStart))
		if own {
			result.errors = slices.Concat(result.errors, badEmbeds(name, f), badTests(name, f))
		}
	}
	if len(files) == 0 {
		return
	}
	config := types.Config{
		// A copy of a package that is only rebuilt for another's tests has no errors of its own to give.
		IgnoreFuncBodies: !own || p.ForTest != "" && strings.TrimSuffix(p.PkgPath, "_test") != p.ForTest,
		Error:            func(err error) { result.errors = append(result.errors, err.(types.Error)) },
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if dep := p.Imports[path]; dep != nil && c.cache[dep.ID].types != nil {
				return c.cache[dep.ID].types, nil
			}
			return nil, os.ErrNotExist
		}),
	}
	if p.Module != nil && p.Module.GoVersion != "" {
		config.GoVersion = "go" + p.Module.GoVersion
	}
	result.types, _ = config.Check(p.PkgPath, c.fset, files, nil)
}

// badEmbeds and badTests apply rules of the go command's and the compiler's that go/types does not know.
func badEmbeds(name string, f *ast.File) (list []types.Error) {
	imported := slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"embed"` })
	for _, group := range f.Comments {
		for _, comment := range group.List {
			patterns, ok := strings.CutPrefix(comment.Text, "//go:embed ")
			if ok && (!imported || !variableFollows(f, comment) || slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
				matches, _ := filepath.Glob(filepath.Join(filepath.Dir(name), pattern))
				return len(matches) == 0
			})) {
				list = append(list, types.Error{Pos: comment.Pos(), Msg: "go:embed without the import, the variable or the file"})
			}
		}
	}
	return list
}

// variableFollows holds if the first node after a comment declares a variable.
func variableFollows(f *ast.File, comment *ast.Comment) bool {
	for n := range ast.Preorder(f) {
		switch n := n.(type) {
		case *ast.Comment, *ast.CommentGroup:
		case *ast.GenDecl:
			if n.Pos() > comment.Pos() {
				return n.Tok == token.VAR && !n.Lparen.IsValid() && len(n.Specs[0].(*ast.ValueSpec).Values) == 0
			}
		default:
			if n.Pos() > comment.Pos() {
				_, isValue := n.(*ast.ValueSpec)
				return isValue
			}
		}
	}
	return false
}

// lacksMain reports whether a folder has a program that cannot be linked.
func (c *coldCheck) lacksMain(dir string) bool {
	return slices.ContainsFunc(c.graph, func(p *packages.Package) bool {
		return p.Dir == filepath.Join(c.root, dir) && p.ID == p.PkgPath && p.Name == "main" && !strings.HasSuffix(p.ID, ".test") &&
			c.cache[p.ID].types.Scope().Lookup("main") == nil
	})
}

var (
	testName = regexp.MustCompile(`^(Test|Benchmark|Fuzz)($|[^a-z])`)
	testType = regexp.MustCompile(`^func\(\w* ?\*\w+\.[TBFM]\)$`)
)

func badTests(name string, f *ast.File) (list []types.Error) {
	for _, decl := range f.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && strings.HasSuffix(name, "_test.go") && fn.Recv == nil &&
			testName.MatchString(fn.Name.Name) && !testType.MatchString(types.ExprString(fn.Type)) {
			list = append(list, types.Error{Pos: fn.Name.Pos(), Msg: "wrong signature for a test"})
		}
	}
	return list
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }
