package runners

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Go is go test. A suite is a package.
var Go = &Runner{
	Name: "go test", Affected: affectedGo, Narrow: narrowGo, Subtests: "/", Folder: goFolder, Whole: "./...",
	passed:    lazy.Regexp(`^ *--- PASS: (\S+)`),
	newReader: func(r *recorder) lineReader { return &goReader{recorder: r, streams: map[string]*goStream{}} },
	progress:  lazy.Regexp(`^(?:ok  |FAIL)\t`),
	SplitName: func(test string) (string, []string) {
		parts := strings.Split(test, "/")
		return parts[0], parts[1:]
	},
	// The output shows a panic, but not -failfast.
	Halted: func(f Failure, finished bool, argv []string) bool {
		return f.Test != "" && (!finished || failFast().MatchString(strings.Join(argv, " ")))
	},
}

var failFast = lazy.Regexp(`[-.]failfast(?:=true|=1)?(?:[^=]|$)`)

// goFolder finds a package in the module with the longest path. Of two such, that in dir wins.
func goFolder(tree lint.Tree, dir, pkg string) (found string) {
	longest := 0
	for _, folder := range tree.Folders() {
		text, _ := tree.Read(path.Join(folder, "go.mod"))
		module := modfile.ModulePath(text)
		rest, ok := strings.CutPrefix(pkg+"/", module+"/")
		if ok && module != "" && (len(module) > longest || len(module) == longest && folder == dir) {
			found, longest = path.Join(folder, rest), len(module)
		}
	}
	return found
}

// A goPackage is what go list says of a package.
type goPackage struct {
	Dir, ImportPath, Name                                string
	Imports, TestImports, XTestImports                   []string
	TestGoFiles, XTestGoFiles                            []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
}

const goFields = "-json=Dir,ImportPath,Name,Imports,TestImports,XTestImports,TestGoFiles,XTestGoFiles," +
	"EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns"

// A goModule is a folder with a go.mod.
type goModule struct {
	dir, path string
	text      []byte
	changed   []string
	packages  []goPackage // with Dir from the workspace's root
	// whole is set if every package is affected, or they could not be listed.
	whole bool
}

func affectedGo(ctx context.Context, p Project, changed []string) (runs []Selection) {
	modules := p.goModules(changed)
	code, tests := map[string]bool{}, map[string]bool{} // the import paths whose code, or only whose tests, are affected
	testFiles := slices.DeleteFunc(p.files(lang.Go), func(name string) bool { return !strings.HasSuffix(name, "_test.go") })
	if len(modules) == 0 || len(testFiles) == 0 {
		return nil
	}
	importers := map[string][]string{}
	for _, m := range modules {
		p.listGo(ctx, m)
		m.mark(code, tests)
		for _, pkg := range m.packages {
			for _, imported := range pkg.Imports {
				importers[imported] = append(importers[imported], pkg.ImportPath)
			}
		}
	}
	closeOver(code, importers)
	for _, m := range modules {
		var picked []string
		// A test that starts programs may build one of the module's.
		program := slices.ContainsFunc(m.packages, func(pkg goPackage) bool { return pkg.Name == "main" && code[pkg.ImportPath] })
		affected := func(imported string) bool { return code[imported] || program && imported == "os/exec" }
		for _, pkg := range m.packages {
			hit := code[pkg.ImportPath] || tests[pkg.ImportPath] ||
				slices.ContainsFunc(slices.Concat(pkg.TestImports, pkg.XTestImports), affected)
			if hit && len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0 {
				picked = append(picked, under(m.dir, pkg.Dir))
			}
		}
		if m.whole || len(picked) > maxNamed {
			picked = []string{"./..."}
		}
		if len(picked) > 0 {
			// The cache of results knows nothing of such a program, and only -v tells a test that passed from one that was skipped.
			runs = append(runs, Selection{Dir: m.dir, Argv: append([]string{"go", "test", "-count=1", "-v"}, picked...), Targets: picked})
		}
	}
	return runs
}

// hiddenFromGo reports whether the go command passes over a folder.
func hiddenFromGo(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// goModules gives the modules that hold a change, and those that may use one that does.
func (p Project) goModules(changed []string) (concerned []*goModule) {
	all := map[string]*goModule{}
	for _, dir := range p.Tree.Folders() {
		if text, err := p.Tree.Read(path.Join(dir, "go.mod")); err == nil && !hiddenFromGo(dir) {
			all[dir] = &goModule{dir: dir, path: modfile.ModulePath(text), text: text}
		}
	}
	for _, name := range changed {
		if base := path.Base(name); base == "go.work" || base == "go.work.sum" {
			for _, m := range all {
				m.whole = m.whole || within(m.dir, path.Dir(name))
			}
		}
		parents := lint.Parents(name)
		if i := slices.IndexFunc(parents, func(dir string) bool { return all[dir] != nil }); i >= 0 {
			all[parents[i]].changed = append(all[parents[i]].changed, name)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, dir := range slices.Sorted(maps.Keys(all)) {
			m := all[dir]
			_, shares := lint.Nearest(p.Tree, dir, "go.work")
			// Without go.work or a replace, a module uses the published version of another.
			uses := func(other *goModule) bool {
				return shares || bytes.Contains(m.text, []byte("=>")) && bytes.Contains(m.text, []byte(other.path))
			}
			if m.whole || len(m.changed) > 0 || slices.ContainsFunc(concerned, uses) {
				concerned, grew = append(concerned, m), true
				delete(all, dir)
			}
		}
	}
	return concerned
}

func (p Project) listGo(ctx context.Context, m *goModule) {
	answer, err := p.ask(ctx, m.dir, "go", "list", "-e", goFields, "./...")
	for err == nil && answer.More() {
		var pkg goPackage
		if err = answer.Decode(&pkg); err == nil && pkg.Dir != "" {
			dir, inside := fspath.Rel(p.Tree.Root(), pkg.Dir)
			if owner, _ := lint.Nearest(p.Tree, dir, "go.mod"); inside && path.Dir(owner.Path) == m.dir {
				pkg.Dir = dir
				m.packages = append(m.packages, pkg)
			}
		}
	}
	if err != nil && (len(m.changed) == 0 || slices.ContainsFunc(m.changed, isGoSource)) {
		m.whole = true // running them will say what is wrong
	}
}

func isGoSource(name string) bool {
	return lang.List(".go .s .c .h .cc .cpp .syso .mod .sum").Has(path.Ext(name))
}

// mark notes the packages that a module's own changes touch.
func (m *goModule) mark(code, tests map[string]bool) {
	for _, name := range m.changed {
		rel := under(m.dir, name)
		m.whole = m.whole || rel == "./go.mod" || rel == "./go.sum" || strings.HasPrefix(rel, "./vendor/")
		// This goes by folder, since the package may have been deleted.
		importPath := path.Join(m.path, path.Dir(rel))
		if strings.HasSuffix(name, "_test.go") {
			tests[importPath] = true
		} else if isGoSource(name) {
			code[importPath] = true
		}
		for _, pkg := range m.packages {
			if !within(name, pkg.Dir) {
				continue
			}
			own := under(pkg.Dir, name)[2:]
			code[pkg.ImportPath] = code[pkg.ImportPath] || embeds(pkg.EmbedPatterns, own)
			tests[pkg.ImportPath] = tests[pkg.ImportPath] || embeds(slices.Concat(pkg.TestEmbedPatterns, pkg.XTestEmbedPatterns), own) ||
				strings.HasPrefix(own, "testdata/") || strings.HasPrefix(own, "fixtures/") ||
				pkg.Dir != m.dir && path.Dir(own) == "." && path.Ext(own) != ".md"
		}
	}
	for _, pkg := range m.packages {
		code[pkg.ImportPath] = code[pkg.ImportPath] || m.whole
	}
}

// embeds reports whether a pattern of go:embed takes in a file, or a folder above it.
func embeds(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range patterns {
			if ok, _ := path.Match(strings.TrimPrefix(pattern, "all:"), name); ok {
				return true
			}
		}
	}
	return false
}

// goSwitches are the flags of go test that take no value.
const goSwitches lang.List = "a artifacts asan benchmem buildvcs cover failfast fullpath json modcacherw msan n race short " +
	"trimpath v work x"

func narrowGo(args, packages, names []string) (narrowed []string) {
	if packages[0] == "" {
		return nil
	}
	for i := 0; i < len(args); i++ {
		flag, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case flag == "args" || strings.HasSuffix(args[i], ".go"):
			return nil
		case !strings.HasPrefix(args[i], "-"):
			continue
		case flag == "run":
			names = nil
		}
		narrowed = append(narrowed, args[i])
		if joined || goSwitches.Has(flag) {
			continue
		}
		if !goValued.Has(flag) || i+1 == len(args) { // a flag of the tests' own
			return nil
		}
		i++
		narrowed = append(narrowed, args[i])
	}
	if names != nil {
		narrowed = append(narrowed, "-run=^("+strings.Join(names, "|")+")$")
	}
	// Packages go before any flag that go does not know, but -C has to come first.
	at := 0
	if len(narrowed) > 1 && narrowed[0] == "-C" {
		at = 2
	} else if len(narrowed) > 0 && strings.HasPrefix(narrowed[0], "-C=") {
		at = 1
	}
	return slices.Insert(narrowed, at, packages...)
}

// goValued are the flags of go test that take the next argument.
const goValued lang.List = "C count covermode coverpkg coverprofile cpu exec gcflags ldflags mod modfile p parallel run shuffle skip " +
	"tags timeout vet"
