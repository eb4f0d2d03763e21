package golang

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// A folder is one version of the files in a directory that matter to a build.
type folder struct {
	dir    string
	gos    []*source
	others []*source

	imports once[map[string]bool] // by any file, under any build tags
	builds  memo[platform, *fileSets]
}

// fileSets are the Go files of a folder that one platform builds.
type fileSets struct {
	name               string // of the package
	lib, tests, xtests []*source
	cgo                bool
}

func isGoFile(name string) bool {
	base := filepath.Base(name)
	return strings.HasSuffix(base, ".go") && base[0] != '_' && base[0] != '.'
}

func isModuleFile(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}, filepath.Base(name))
}

// isCFile holds for the other languages that a package can have files in.
func isCFile(name string) bool {
	return slices.Contains([]string{".c", ".h", ".cc", ".cpp", ".hpp", ".cxx", ".m", ".s", ".S", ".syso"}, filepath.Ext(name))
}

// rel gives an absolute name's path within the workspace.
func (r *run) rel(name string) (string, bool) {
	if name == r.tree.Root() {
		return ".", true
	}
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(r.tree.Root(), string(filepath.Separator))+string(filepath.Separator))
	return filepath.ToSlash(rest), ok
}

func (r *run) abs(path string) string { return filepath.Join(r.tree.Root(), filepath.FromSlash(path)) }

// folder reads a directory: from the tree if it is in the workspace, else from the disk.
func (r *run) folder(dir string) *folder {
	return r.folders.get(dir, func() *folder {
		rel, inside := r.rel(dir)
		var list []lint.File
		if inside {
			list = r.tree.List(rel)
		} else {
			list = listOutside(dir)
		}
		var d digest
		for _, f := range list {
			d.number(f.Version)
		}
		return r.engine.folders.get(dir, uint64(d), func() *folder { return r.engine.newFolder(dir, list, inside) })
	})
}

func listOutside(dir string) []lint.File {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has no package
	var list []lint.File
	for _, entry := range entries {
		if name := entry.Name(); isGoFile(name) || isModuleFile(name) || isCFile(name) {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				var d digest
				d.text(name)
				d.number(uint64(info.ModTime().UnixNano()))
				d.number(uint64(info.Size()))
				list = append(list, lint.File{Path: name, Version: uint64(d)})
			}
		}
	}
	return list
}

func (e *Engine) newFolder(dir string, list []lint.File, inside bool) *folder {
	f := &folder{dir: dir}
	for _, file := range list {
		into := &f.others
		if isGoFile(file.Path) {
			into = &f.gos
		} else if !isModuleFile(file.Path) && !isCFile(file.Path) {
			continue
		}
		name := filepath.Join(dir, filepath.Base(file.Path))
		*into = append(*into, e.sources.get(name, file.Version, func() *source {
			s := &source{name: name, serial: newSerial()}
			if inside {
				s.path = file.Path
			}
			return s
		}))
	}
	return f
}

// source finds a file by its absolute name. It is nil if there is none.
func (r *run) source(name string) *source {
	f := r.folder(filepath.Dir(name))
	list := f.others
	if isGoFile(name) {
		list = f.gos
	}
	if i, found := slices.BinarySearchFunc(list, name, func(s *source, name string) int { return strings.Compare(s.name, name) }); found {
		return list[i]
	}
	return nil
}

func (r *run) importsOf(f *folder) map[string]bool {
	return f.imports.get(func() map[string]bool {
		set := map[string]bool{}
		for _, s := range f.gos {
			for _, imp := range r.header(s).imports {
				set[imp.path] = true
			}
		}
		return set
	})
}

// built sorts a folder's Go files into a package and its tests, as the go command would.
func (r *run) built(f *folder, p platform) *fileSets {
	return f.builds.get(p, func() *fileSets {
		files := r.selected(f, p)
		sets := &fileSets{name: r.packageName(f.dir, files)}
		for _, s := range files {
			switch h := r.header(s); {
			case !s.isTest():
				sets.lib, sets.cgo = append(sets.lib, s), sets.cgo || h.cgo && p.cgo
			case h.pkg != sets.name && strings.HasSuffix(h.pkg, "_test"):
				sets.xtests = append(sets.xtests, s)
			default:
				sets.tests = append(sets.tests, s)
			}
		}
		return sets
	})
}

// selected gives the Go files that a platform builds. On a remote one, the files
// that need cgo lend their declarations, unless others take their place without it.
func (r *run) selected(f *folder, p platform) []*source {
	on := func(p platform) []*source {
		return filter(f.gos, func(s *source) bool { return p.builds(s.name, r.header(s)) && r.header(s).pkg != "documentation" })
	}
	files := on(p)
	if !p.remote {
		return files
	}
	native := on(p.native())
	if slices.ContainsFunc(files, func(s *source) bool { return !s.isTest() && !slices.Contains(native, s) }) {
		return files
	}
	return filter(f.gos, func(s *source) bool { return slices.Contains(files, s) || slices.Contains(native, s) })
}

// packageName picks the name that most of the files give, so that the odd one out gets the error.
func (r *run) packageName(dir string, files []*source) string {
	votes, best := map[string]int{}, ""
	for _, s := range files {
		name, weight := r.header(s).pkg, 2*len(files)
		if s.isTest() {
			name, weight = strings.TrimSuffix(name, "_test"), 1
		}
		if name == "" {
			continue
		}
		votes[name] += weight
		if votes[name] > votes[best] || votes[name] == votes[best] && name == filepath.Base(dir) {
			best = name
		}
	}
	return best
}

// A dirIndex has one tree's folders with Go files. While the project keeps its folders,
// the next one looks only into those whose files differ.
type dirIndex struct {
	tree    lint.Tree
	paths   []string  // of those folders, in order
	folders []*folder // in the same order
}

// goFolders gives the workspace's folders that have Go files, apart from test data.
func (r *run) goFolders() []*folder {
	folders := slices.Clone(r.cachedGoFolders())
	for i, f := range folders {
		folders[i] = r.folder(f.dir)
	}
	return folders
}

// cachedGoFolders is a cheaper goFolders. Its folders have the same texts, but perhaps not the run's own sources.
func (r *run) cachedGoFolders() []*folder {
	return r.project.get(func() []*folder {
		next, all := &dirIndex{tree: r.tree}, r.tree.Folders()
		stale := all
		if last := r.engine.dirIndex.Load(); last != nil && slices.Equal(last.tree.Folders(), all) {
			next.paths, next.folders, stale = slices.Clone(last.paths), slices.Clone(last.folders), nil
			for _, file := range lint.Diff(last.tree, r.tree) {
				stale = append(stale, path.Dir(file))
			}
		}
		for _, dir := range slices.Compact(slices.Sorted(slices.Values(stale))) {
			next.update(r, dir, lint.HasFolder(r.tree, dir))
		}
		r.engine.dirIndex.Store(next)
		return next.folders
	})
}

func (x *dirIndex) update(r *run, dir string, inProject bool) {
	i, had := slices.BinarySearch(x.paths, dir)
	if had {
		x.paths, x.folders = slices.Delete(x.paths, i, i+1), slices.Delete(x.folders, i, i+1)
	}
	if inProject && !isTestdata(dir) && slices.ContainsFunc(r.tree.List(dir), func(f lint.File) bool { return path.Ext(f.Path) == ".go" }) {
		x.paths, x.folders = slices.Insert(x.paths, i, dir), slices.Insert(x.folders, i, r.folder(r.abs(dir)))
	}
}
