package lsp

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// sparedPython holds, when only the bodies of functions have changed, for the files that get only sure failures.
// Without annotations, a body could otherwise alter the types in every importer.
func sparedPython(r *run) func(file string) bool {
	bodiesOnly := !slices.ContainsFunc(r.request.Changed, func(file string) bool {
		old, ok := outline.PythonSurface(r.request.Base, file)
		now, okNow := outline.PythonSurface(r.tree, file)
		return !r.lang.isSource(file) || !ok || !okNow || old != now
	})
	return func(file string) bool {
		if !bodiesOnly {
			return false
		}
		spec, err := r.locate(file)
		return err == nil && !spec.exact(file)
	}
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
