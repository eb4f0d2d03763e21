package lsp

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// sparedPython holds for the files that get only sure failures, and spell nothing that a change has declared otherwise.
// Without annotations, any edit could otherwise alter the types in every importer, and in theirs.
func sparedPython(r *run) func(file string) bool {
	names := fileSet{}
	for _, file := range r.request.Changed {
		old, errOld := r.request.Base.Read(file)
		now, errNow := r.tree.Read(file)
		changed, classes, ok := outline.PythonSurfaceChange(old, now)
		if !ok || errOld != nil || errNow != nil || !r.lang.isSource(file) {
			return func(string) bool { return false }
		}
		grow(names, slices.Concat(changed, r.index.withHeirs(classes).sorted()))
	}
	r.index.addAliases(names)
	return func(file string) bool {
		text, _ := r.tree.Read(file)
		for name := range names {
			if len(outline.WordOffsets(text, name)) > 0 {
				return false
			}
		}
		spec, err := r.locate(file)
		return err == nil && !spec.exact(file)
	}
}

// addAliases adds the other names that imports give to some, and reports whether there were any.
func (x *index) addAliases(names fileSet) (grew bool) {
	for count := 0; count < len(names); {
		count = len(names)
		for _, o := range x.outlines {
			for _, b := range o.Imports {
				grew = names[b.Remote] && b.Local != "" && grow(names, []string{b.Local}) || grew
			}
		}
	}
	return grew
}

// withHeirs gives the names of some classes and of those that inherit from them.
func (x *index) withHeirs(classes []string) fileSet {
	family := setOf(classes)
	named := func(t lang.Node) bool { return family[t.Text] }
	for grew := len(family) > 0; grew; {
		grew = x.addAliases(family)
		for file, o := range x.outlines {
			mayInherit := func(d outline.Decl) bool {
				return slices.Contains(d.Uses, "class") && slices.ContainsFunc(d.Uses, family.has)
			}
			if !slices.ContainsFunc(o.Decls, mayInherit) {
				continue
			}
			text, _ := x.tree.Read(file)
			for _, d := range pythonDeclarations(text) {
				grew = d.isClass() && slices.ContainsFunc(d.head[2:], named) && grow(family, []string{d.name.Text}) || grew
			}
		}
	}
	return family
}

// reusedNames are the standard modules whose names packages often give to their own.
const reusedNames lang.List = `abc ast asyncio calendar collections copy csv dataclasses datetime decimal email enum functools html http
	importlib inspect io json locale logging math operator os platform queue random re secrets select signal socket ssl statistics string subprocess
	sys threading time token traceback types typing uuid warnings xml`

// shadowsPython holds if a package's own module has a standard one's name, or if the importer's project has a module of that name
// and the file is in another project.
func shadowsPython(x *index, importer, file, key string) bool {
	home := path.Dir(x.project(importer))
	top, _, _ := strings.Cut(key, "/")
	if folder, _, inner := strings.Cut(outline.Stem(file)+"/", "/"+key+"/"); inner && reusedNames.Has(top) && lint.Has(x.tree, folder+"/__init__.py") {
		return true
	}
	has := func(name string) bool {
		return lint.Has(x.tree, path.Join(home, name)) || lint.Has(x.tree, path.Join(home, "src", name))
	}
	return top != "" && !within(home, file) && (has(key+".py") || has(top+"/__init__.py"))
}
