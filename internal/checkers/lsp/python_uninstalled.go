package lsp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// What comes from a package that is not installed has no type, which causes errors of many kinds in valid code, also in the
// importers of its importers. Such files are sifted whatever the project configures, and named as checked in part.

const pythonPrimitive = "[\"`](?:str|bytes|int|float|bool|Literal\\[(?:b?['\"].*|-?\\d+|True|False)\\])[\"`]"

var (
	// mixedPrimitives matches the one kind of wrong type that no package has a part in.
	mixedPrimitives = lazy.Regexp(`^(?:Argument of t|T|Object of t)ype ` + pythonPrimitive +
		` (?:cannot be assigned to parameter \S+ of type|is not assignable to(?: \w+ type)?) ` + pythonPrimitive +
		"|[Ee]xpected " + pythonPrimitive + ", found " + pythonPrimitive)
	lackingModule = lazy.Regexp("(?:attribute of module \"|^Module `)(\\w+)")
)

// unresolvedTop gives the first part of the absolute import that a diagnostic could not find, or "".
func unresolvedTop(d diagnostic) string {
	top, _, _ := strings.Cut(unresolvedModule(lint.Diagnostic{Code: string(d.Code), Message: d.Message}), ".")
	return top
}

// An importCache has what a server has said of the imports of Python files.
type importCache struct {
	// installed has the modules that it has found outside the project. An install starts a new server.
	installed map[string]bool
	// The rest is of one tree.
	tree    lint.Tree
	imports *buildtool.Imports
	places  map[buildtool.Import][]definition
}

func (s *server) importCache() *importCache {
	c := &s.python
	if c.tree == nil {
		c.installed = map[string]bool{}
	}
	if c.tree == nil || len(s.lang.differences(c.tree, s.tree)) > 0 {
		c.tree, c.imports, c.places = s.tree, buildtool.NewImports(s.tree), map[buildtool.Import][]definition{}
	}
	return c
}

// findUninstalled works out whether the file rests on a package that is not installed, and if so gives the reason for its skip.
// In an environment only a declared dependency counts, so that the import of anything else stays an error.
func (f *sifter) findUninstalled(ctx context.Context, env string, items []diagnostic) string {
	cache, unresolved := f.server.importCache(), setOf(mapped(items, unresolvedTop))
	absent := func(in buildtool.Import, reported bool) bool {
		declared := cache.imports.Declares(in.File, in.Module)
		if cache.installed[in.Module] || env != "" && (!declared || hasPackage(env, in.Module)) {
			return false
		}
		// A nested import may be optional, and a server resolves none in the branch of another platform.
		isNeeded := !in.Nested || env == "" && declared || reported
		if !isNeeded && env != "" {
			return false
		}
		if _, asked := cache.places[in]; !asked {
			cache.places[in] = f.server.resolveImport(ctx, in)
		}
		places := cache.places[in]
		cache.installed[in.Module] = slices.ContainsFunc(places, func(d definition) bool { return !d.own })
		return !slices.ContainsFunc(places, func(d definition) bool { return !d.isInnerModule() }) && (isNeeded || len(places) > 0)
	}
	var module string
	f.uninstalled = map[string]bool{}
	for _, in := range cache.imports.Libraries(f.file) {
		if absent(in, unresolved[in.Module]) {
			f.uninstalled[in.Module], module = true, cmp.Or(module, in.Module)
		}
	}
	if module == "" {
		module = cache.imports.Lacking(f.file, func(in buildtool.Import) bool { return absent(in, false) })
	}
	f.partial = module != ""
	switch {
	case !f.partial || f.server.open(ctx, f.file) != nil: // Opening others may have closed it.
		return ""
	case env == "" && unresolved[module]: // needsDeps tells a package from a module that the project has lost.
		return ""
	case env == "":
		return buildtool.NoPythonEnvironment.Error()
	}
	return buildtool.NotInstalled(module).Error()
}

// resolveImport asks where an import leads. If the server has died, its next answer says so.
func (s *server) resolveImport(ctx context.Context, in buildtool.Import) []definition {
	text, _ := s.tree.Read(in.File)
	_ = s.open(ctx, in.File)
	return sifter{server: s, file: in.File, mapper: newMapper(text)}.define(ctx, in.Offset)
}

// isInnerModule holds for a module within one of the project's packages, which pyright falls back on for an import that it cannot find.
func (d definition) isInnerModule() bool {
	folder := filepath.Dir(d.file)
	if outline.Stem(filepath.Base(d.file)) == "__init__" {
		folder = filepath.Dir(folder)
	}
	return d.own && exists(filepath.Join(folder, "__init__.py"))
}

// hasPackage also holds for a compiled module, which has no definition to go to.
func hasPackage(env, module string) bool {
	return slices.ContainsFunc(buildtool.SitePackages(env), func(folder string) bool {
		files, _ := filepath.Glob(filepath.Join(folder, module+".*"))
		return len(files) > 0 || exists(filepath.Join(folder, module))
	})
}

// importedFrom gives the first word after "from" in the statement at an offset, or "".
func (f sifter) importedFrom(offset int) string {
	if i := lineAt(f.lines, offset); i >= 0 && f.lines[i][0].Text == "from" {
		return f.lines[i].At(1).Text
	}
	return ""
}
