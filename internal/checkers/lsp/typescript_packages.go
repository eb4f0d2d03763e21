package lsp

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"squiggle/internal/lang"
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
		var manifest struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies dependencies }
		text, _ := tree.Read(path.Join(above, "package.json"))
		_ = decodeLoosely(text, &manifest) // A malformed file declares nothing.
		maps.Copy(all, manifest.Dependencies)
		maps.Copy(all, manifest.DevDependencies)
		maps.Copy(all, manifest.PeerDependencies)
		maps.Copy(all, manifest.OptionalDependencies)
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
