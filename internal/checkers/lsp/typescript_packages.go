package lsp

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A dependencies holds versions by the names of packages.
type dependencies map[string]string

// uninstalled gives the dependencies of a folder's package and of those around it, if nothing at all is installed.
func uninstalled(tree lint.Tree, folder string) dependencies {
	file, ok := lint.Nearest(tree, folder, "package.json")
	if !ok || len(modulesAbove(absolute(tree.Root(), file.Path))) > 0 {
		return nil
	}
	return declaredFor(tree, file.Path)
}

// declaredFor gives the dependencies of the packages around a file.
func declaredFor(tree lint.Tree, file string) dependencies {
	all := dependencies{}
	for _, above := range lint.Parents(file) {
		maps.Copy(all, buildtool.NodeDependencies(tree, path.Join(above, "package.json")))
	}
	return all
}

// installedModules names what changes when packages are installed for a folder, and Prisma's output.
func installedModules(site lint.Site, dir string) []string {
	folders := []string{filepath.Join(dir, "node_modules")}
	if dir == site.Present().Root() {
		folders = append(folders, modulesAbove(dir)...)
	}
	return slices.Concat(folders, installedIn(folders), mapped(folders, defaultClient))
}

// installedIn names the records that npm, pnpm and Yarn keep in some node_modules folders.
func installedIn(folders []string) (list []string) {
	const records lang.List = ".package-lock.json .modules.yaml .yarn-state.yml .yarn-integrity"
	for _, modules := range folders {
		for _, name := range records.Words() {
			list = append(list, absolute(modules, name))
		}
	}
	return list
}

// movesAugmentation reports whether a file gains or loses its project's only import of an installed module that adds to the types of
// others, as a plugin does.
func (x *index) movesAugmentation(file string, before *outline.File) bool {
	keys := func(o *outline.File) fileSet {
		return setOf(mapped(o.Imports, func(b outline.Binding) string { return b.Key }))
	}
	old, now := keys(before), keys(x.outlineOf(file))
	peer := func(other string) bool { return other != file && x.project(other) == x.project(file) }
	return slices.ContainsFunc(append(old.sorted(), now.sorted()...), func(key string) bool {
		return old[key] != now[key] && !strings.Contains(key, "*") && !slices.ContainsFunc(x.importers[key].sorted(), peer) &&
			slices.ContainsFunc(modulesAbove(absolute(x.tree.Root(), file)), func(modules string) bool { return augments(os.DirFS(modules), key) })
	})
}

var augmentation = lazy.Regexp(`declare\s+(?:global|module\s*["'])`)

// augments looks for global declarations among the first and shallowest of an installed module's.
func augments(modules fs.FS, module string) bool {
	const maxRead = 50 // files of each pattern
	for _, pattern := range []string{module + ".d.ts", module + "/*.d.*ts", module + "/*/*.d.*ts", "@types/" + module + "/*.d.ts"} {
		names, _ := fs.Glob(modules, pattern) // What is no module matches nothing.
		for _, name := range names[:min(len(names), maxRead)] {
			if text, _ := fs.ReadFile(modules, name); augmentation().Match(text) {
				return true
			}
		}
	}
	return false
}
