package lsp

import (
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// buildFolders are those that hold a build's output, which is a copy of the sources and no generated code.
const buildFolders lang.List = "build dist output cache node_modules"

// include has the index cover the ignored files that a configuration names or a source imports.
// Once they are read, each tree has its own versions of them, and a generator's run is a change like any other.
func (x *index) include(d disk) {
	for file := range d.included {
		x.includeFile(file)
	}
	for x.searched == nil || !maps.Equal(x.searched, d.generated) {
		x.searched = d.generated
		for file := range d.generated {
			if !x.included[file] && x.isImported(file) {
				x.includeFile(file)
			}
		}
	}
}

func (x *index) includeFile(file string) {
	if grow(x.included, []string{file}) {
		x.update(file)
	}
}

// isImported reports whether an ignored file is imported by its path. A name alone is likelier a package's, unless the file is near the top.
func (x *index) isImported(file string) bool {
	if slices.ContainsFunc(lint.Parents(file), func(dir string) bool { return buildFolders.Has(path.Base(dir)) && !lint.HasFolder(x.tree, dir) }) {
		return false
	}
	shallow := lint.HasFolder(x.tree, path.Dir(path.Dir(file)))
	return slices.ContainsFunc(x.keysOf(file), func(key string) bool {
		return len(x.importers[key]) > 0 && !strings.HasPrefix(key, outline.PackageKey("")) && (shallow || strings.Contains(key, "/"))
	})
}
