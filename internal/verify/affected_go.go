package verify

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"squiggle/lint"
)

// A goPackage is what go list says of a package.
type goPackage struct {
	Dir, ImportPath                                      string
	Imports, TestImports, XTestImports                   []string
	TestGoFiles, XTestGoFiles                            []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
}

const goFields = "-json=Dir,ImportPath,Imports,TestImports,XTestImports,TestGoFiles,XTestGoFiles,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns"

// A goModule is a folder with a go.mod.
type goModule struct {
	dir, path string
	text      []byte
	changed   []string
	packages  []goPackage // with Dir from the workspace's root
	// whole is set if every package is affected, or they could not be listed.
	whole bool
}

func (s selector) golang(ctx context.Context, changed []string) (commands []Command) {
	modules := s.goModules(changed)
	code, tests := map[string]bool{}, map[string]bool{} // the import paths whose code, or only whose tests, are affected
	for _, m := range modules {
		s.list(ctx, m)
		m.mark(code, tests)
	}
	spread(modules, code)
	for _, m := range modules {
		var picked []string
		for _, p := range m.packages {
			hit := code[p.ImportPath] || tests[p.ImportPath] || slices.ContainsFunc(slices.Concat(p.TestImports, p.XTestImports), func(i string) bool { return code[i] })
			if hit && len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
				picked = append(picked, under(m.dir, p.Dir))
			}
		}
		if m.whole || len(picked) > maxNamed {
			picked = []string{"./..."}
		}
		if len(picked) > 0 {
			commands = append(commands, commandIn(m.dir, "go test", append([]string{"go", "test"}, picked...)...))
		}
	}
	return commands
}

// hiddenFromGo reports whether the go command passes over a folder.
func hiddenFromGo(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// goModules gives the modules that hold a change, and those that may use one that does.
func (s selector) goModules(changed []string) (concerned []*goModule) {
	all := map[string]*goModule{}
	for _, dir := range s.tree.Folders() {
		if text, err := s.tree.Read(path.Join(dir, "go.mod")); err == nil && !hiddenFromGo(dir) {
			all[dir] = &goModule{dir: dir, path: modfile.ModulePath(text), text: text}
		}
	}
	for _, name := range changed {
		if base := path.Base(name); base == "go.work" || base == "go.work.sum" {
			for _, m := range all {
				m.whole = m.whole || within(m.dir, path.Dir(name))
			}
		}
		dir := path.Dir(name)
		for all[dir] == nil && dir != path.Dir(dir) {
			dir = path.Dir(dir)
		}
		if m := all[dir]; m != nil {
			m.changed = append(m.changed, name)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, dir := range slices.Sorted(maps.Keys(all)) {
			m := all[dir]
			_, shares := lint.Nearest(s.tree, dir, "go.work")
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

func (s selector) list(ctx context.Context, m *goModule) {
	answer, err := s.ask(ctx, m.dir, "go", "list", "-e", goFields, "./...")
	for err == nil && answer.More() {
		var p goPackage
		if err = answer.Decode(&p); err == nil && p.Dir != "" {
			dir, inside := s.relative(p.Dir)
			if owner, _ := lint.Nearest(s.tree, dir, "go.mod"); inside && path.Dir(owner.Path) == m.dir {
				p.Dir = dir
				m.packages = append(m.packages, p)
			}
		}
	}
	if err != nil && (len(m.changed) == 0 || slices.ContainsFunc(m.changed, isGoSource)) {
		m.whole = true // running them will say what is wrong
	}
}

func isGoSource(name string) bool {
	return slices.Contains([]string{".go", ".s", ".c", ".h", ".cc", ".cpp", ".syso", ".mod", ".sum"}, path.Ext(name))
}

// mark notes the packages that a module's own changes touch.
func (m *goModule) mark(code, tests map[string]bool) {
	for _, name := range m.changed {
		rel := under(m.dir, name)
		m.whole = m.whole || rel == "./go.mod" || rel == "./go.sum" || strings.HasPrefix(rel, "./vendor/")
		// This goes by folder, since the package may have been deleted.
		if pkg := path.Join(m.path, path.Dir(rel)); strings.HasSuffix(name, "_test.go") {
			tests[pkg] = true
		} else if isGoSource(name) {
			code[pkg] = true
		}
		for _, p := range m.packages {
			if !within(name, p.Dir) {
				continue
			}
			own := under(p.Dir, name)[2:]
			code[p.ImportPath] = code[p.ImportPath] || embeds(p.EmbedPatterns, own)
			tests[p.ImportPath] = tests[p.ImportPath] || embeds(slices.Concat(p.TestEmbedPatterns, p.XTestEmbedPatterns), own) ||
				strings.HasPrefix(own, "testdata/") || strings.HasPrefix(own, "fixtures/") ||
				p.Dir != m.dir && path.Dir(own) == "." && path.Ext(own) != ".md"
		}
	}
	for _, p := range m.packages {
		code[p.ImportPath] = code[p.ImportPath] || m.whole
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

// spread adds to a set of import paths all that import them.
func spread(modules []*goModule, code map[string]bool) {
	importers := map[string][]string{}
	for _, m := range modules {
		for _, p := range m.packages {
			for _, imported := range p.Imports {
				importers[imported] = append(importers[imported], p.ImportPath)
			}
		}
	}
	closeOver(code, importers)
}

// closeOver adds to a set the users of its members, and theirs.
func closeOver(set map[string]bool, users map[string][]string) {
	maps.DeleteFunc(set, func(_ string, in bool) bool { return !in })
	for queue := slices.Collect(maps.Keys(set)); len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			if !set[user] {
				set[user], queue = true, append(queue, user)
			}
		}
	}
}
