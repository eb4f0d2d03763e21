package golang

import (
	"slices"
	"strings"

	"squiggle/lint"
)

// A census is what one tree has in each folder of the project. The next one looks only into the folders that differ.
type census struct {
	paths   []string
	entries []counted
}

type counted struct {
	list   []lint.File
	folder *folder // nil if it has no Go file that counts
}

// goFolders gives the workspace's folders that have Go files, apart from test data.
func (r *run) goFolders() []*folder {
	folders := slices.Clone(r.likeGoFolders())
	for i, f := range folders {
		folders[i] = r.folder(f.dir)
	}
	return folders
}

// likeGoFolders is a cheaper goFolders. Its folders have the same texts, but perhaps not the run's own sources.
func (r *run) likeGoFolders() []*folder {
	return r.project.get(func() (folders []*folder) {
		last, next := r.engine.census.Load(), &census{paths: r.tree.Folders()}
		next.entries = make([]counted, len(next.paths))
		at := 0 // in last, whose paths are in order too
		for i, path := range next.paths {
			for last != nil && at < len(last.paths) && last.paths[at] < path {
				at++
			}
			entry := counted{list: r.tree.List(path)}
			if last != nil && at < len(last.paths) && last.paths[at] == path && identical(last.entries[at].list, entry.list) {
				entry = last.entries[at]
			} else if slices.ContainsFunc(entry.list, func(f lint.File) bool { return strings.HasSuffix(f.Path, ".go") }) && !isTestdata(path) {
				entry.folder = r.folder(r.abs(path))
			}
			if next.entries[i] = entry; entry.folder != nil {
				folders = append(folders, entry.folder)
			}
		}
		r.engine.census.Store(next)
		return folders
	})
}

func identical(a, b []lint.File) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
