package lint

import (
	"errors"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Tree is one unchanging version of a workspace's files. Paths are
// slash-separated and relative to Root, which is itself ".".
// A Tree is safe for concurrent use, and callers do not modify what it returns.
type Tree interface {
	// Root is the workspace's absolute path, with links resolved.
	Root() string
	// Folders lists, in order, the folders that are part of the project.
	Folders() []string
	// List gives the files directly in a folder, in order of path. It also
	// answers for ignored files and folders, since a build reads those too.
	List(folder string) []File
	// Read returns a file's bytes. The error is fs.ErrNotExist if this version
	// has no such file, and ErrTooLarge past MaxSize.
	Read(path string) ([]byte, error)
}

// MaxSize is the size in bytes past which no checker takes a file. To check one takes up to 100 times its size in memory.
const MaxSize = 8 << 20

// ErrTooLarge is fit to be a Skip's reason.
var ErrTooLarge = errors.New("the file is larger than 8 MiB")

// A File names one version of a file. Equal Files have equal bytes in every
// Tree of a process, so a File is a sound cache key.
type File struct {
	Path    string
	Version uint64
	// TooLarge is set past MaxSize.
	TooLarge bool
}

// Diff lists, in order, the files that differ between two trees. Of the ignored folders it covers those that have been listed.
func Diff(a, b Tree) []string {
	var paths []string
	for _, folder := range unlike(a, b) {
		x, y := a.List(folder), b.List(folder)
		if len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0]) {
			continue
		}
		count := map[File]int{}
		for _, f := range slices.Concat(x, y) {
			count[f]++
		}
		for f, n := range count {
			if n == 1 {
				paths = append(paths, f.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// unlike gives the folders that a tree says may differ in the other, or else all the project's.
func unlike(a, b Tree) []string {
	if r, ok := a.(rewritten); ok {
		return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(unlike(b, r.Tree), maps.Keys(r.lists)))))
	} else if _, ok := b.(rewritten); ok {
		return unlike(b, a)
	}
	if quick, ok := a.(interface{ Unlike(Tree) ([]string, bool) }); ok {
		if folders, ok := quick.Unlike(b); ok {
			return folders
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Folders(), b.Folders()))))
}

// Lookup finds a file in a tree.
func Lookup(tree Tree, name string) (File, bool) {
	list := tree.List(path.Dir(name))
	i, found := slices.BinarySearchFunc(list, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return File{}, false
	}
	return list[i], true
}

// Nearest finds the closest file with one of some base names, in a folder or above it.
func Nearest(tree Tree, folder string, names ...string) (File, bool) {
	for ; ; folder = path.Dir(folder) {
		for _, name := range names {
			if f, ok := Lookup(tree, path.Join(folder, name)); ok {
				return f, true
			}
		}
		if folder == path.Dir(folder) {
			return File{}, false
		}
	}
}

// Has reports whether a tree has a file.
func Has(tree Tree, name string) bool {
	_, ok := Lookup(tree, name)
	return ok
}

// HasFolder reports whether a folder is part of a tree's project.
func HasFolder(tree Tree, folder string) bool {
	_, ok := slices.BinarySearch(tree.Folders(), folder)
	return ok
}

// Matching lists the files directly in some folders that pass a test.
func Matching(tree Tree, folders []string, keep func(name string) bool) (names []string) {
	for _, folder := range folders {
		for _, f := range tree.List(folder) {
			if keep(f.Path) {
				names = append(names, f.Path)
			}
		}
	}
	return names
}

// Parents lists the folders that hold some files, at any depth. Those of one file come nearest first, and end with ".".
func Parents(files ...string) (folders []string) {
	seen := map[string]bool{}
	for _, name := range files {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir], folders = true, append(folders, dir)
		}
	}
	return folders
}

// Rewritten gives a tree in which some of its files have other texts.
func Rewritten(tree Tree, texts map[string][]byte) Tree {
	r := rewritten{tree, texts, map[string][]File{}}
	for name, text := range texts {
		folder := path.Dir(name)
		if r.lists[folder] == nil {
			r.lists[folder] = slices.Clone(tree.List(folder))
		}
		if i := slices.IndexFunc(r.lists[folder], func(f File) bool { return f.Path == name }); i >= 0 {
			r.lists[folder][i].Version = maphash.Bytes(versionSeed, text)
		}
	}
	return r
}

var versionSeed = maphash.MakeSeed()

type rewritten struct {
	Tree
	texts map[string][]byte
	lists map[string][]File
}

func (r rewritten) Read(name string) ([]byte, error) {
	if text, ok := r.texts[name]; ok {
		return text, nil
	}
	return r.Tree.Read(name)
}

func (r rewritten) List(folder string) []File {
	if list, ok := r.lists[folder]; ok {
		return list
	}
	return r.Tree.List(folder)
}
