package golang

import (
	"path"
	"slices"

	"squiggle/lint"
)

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

func (c *dirIndex) update(r *run, dir string, inProject bool) {
	i, had := slices.BinarySearch(c.paths, dir)
	if had {
		c.paths, c.folders = slices.Delete(c.paths, i, i+1), slices.Delete(c.folders, i, i+1)
	}
	if inProject && !isTestdata(dir) && slices.ContainsFunc(r.tree.List(dir), func(f lint.File) bool { return path.Ext(f.Path) == ".go" }) {
		c.paths, c.folders = slices.Insert(c.paths, i, dir), slices.Insert(c.folders, i, r.folder(r.abs(dir)))
	}
}
