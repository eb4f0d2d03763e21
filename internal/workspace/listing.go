package workspace

import (
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"squiggle/lint"
)

// A listing is one version of a folder. It is immutable, and nil has no files.
type listing struct {
	files   []*File       // in order of path
	names   []lint.File   // the same, as a lint.Tree gives them
	project bool          // the folder is one of Snapshot.Folders
	asked   *atomic.Int64 // its folder's; nil if that is not on disk
}

// revise returns a listing of these files: l itself if that is one. The slice
// of names outlives any revision that leaves it equal.
func (l *listing) revise(files []*File, project bool, asked *atomic.Int64) *listing {
	if l != nil && l.project == project && slices.Equal(l.files, files) {
		return l
	}
	names := make([]lint.File, len(files))
	for i, f := range files {
		if i < len(l.all()) && l.files[i] == f { // which spares a large folder a cache miss for each file
			names[i] = l.names[i]
		} else {
			names[i] = lint.File{Path: f.Path, Version: f.Version, TooLarge: f.Size > lint.MaxSize}
		}
	}
	if l != nil && slices.Equal(l.names, names) {
		names = l.names
	}
	return &listing{files: files, names: names, project: project, asked: asked}
}

func (l *listing) all() []*File {
	if l == nil {
		return nil
	}
	return l.files
}

func (l *listing) inProject() bool { return l != nil && l.project }

func (l *listing) find(path string) *File {
	if i, ok := search(l.all(), path); ok {
		return l.files[i]
	}
	return nil
}

func search(files []*File, path string) (int, bool) {
	return slices.BinarySearchFunc(files, path, func(f *File, path string) int { return strings.Compare(f.Path, path) })
}

func sortFiles(files []*File) {
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

// patch returns a copy of sorted files in which each of the sorted paths has
// the version that lookup gives, or none.
func patch(files []*File, paths []string, lookup func(path string) *File) []*File {
	patched := make([]*File, 0, len(files)+len(paths))
	for _, path := range paths {
		i, found := search(files, path)
		patched = append(patched, files[:i]...)
		if found {
			i++
		}
		files = files[i:]
		if f := lookup(path); f != nil {
			patched = append(patched, f)
		}
	}
	return append(patched, files...)
}

// differences yields, path by path, the Files of two listings that are not the very same.
func differences(before, after *listing) iter.Seq2[*File, *File] {
	return func(yield func(*File, *File) bool) {
		for a, b := before.all(), after.all(); len(a)+len(b) > 0; {
			var x, y *File
			switch {
			case len(a) > 0 && len(b) > 0 && a[0] == b[0]:
				a, b = a[1:], b[1:]
			case len(b) == 0 || len(a) > 0 && a[0].Path < b[0].Path:
				x, a = a[0], a[1:]
			case len(a) == 0 || b[0].Path < a[0].Path:
				y, b = b[0], b[1:]
			default:
				x, y, a, b = a[0], b[0], a[1:], b[1:]
			}
			if x != y && !yield(x, y) {
				return
			}
		}
	}
}
