package workspace

import (
	"hash/maphash"
	"io/fs"
	"path"
	"slices"
	"sync/atomic"

	"squiggle/lint"
)

const (
	shardCount = 256
	// maxStale is how many paths a snapshot may differ by and still patch an earlier one's Files.
	maxStale = 4096
)

var shardSeed = maphash.MakeSeed()

func shardOf(dir string) uint64 { return maphash.String(shardSeed, dir) % shardCount }

// A Snapshot is one unchanging version of a workspace's files.
//
// Ignored folders and nested repositories are not walked. Asking for one, or
// for a file in it, adopts it: it is followed from then on, its files are
// marked Ignored, and earlier snapshots answer with what was first seen.
type Snapshot struct {
	workspace  *Workspace
	generation int // how many snapshots the workspace had made, this one included
	// shards holds the listings by folder. A snapshot shares with its parent each shard that it does not alter.
	shards  [shardCount]*shard
	folders func() []string // shared by all the snapshots that have the same
	files   atomic.Pointer[fileSet]
}

var _ lint.Tree = (*Snapshot)(nil)

type shard struct{ listings map[string]*listing }

func emptySnapshot(w *Workspace) *Snapshot {
	s := &Snapshot{workspace: w, folders: func() []string { return nil }}
	for i := range s.shards {
		s.shards[i] = new(shard)
	}
	return s
}

// A fileSet is the answer of Files but for the stale paths.
type fileSet struct {
	files []*File
	stale []string
}

// Root is the workspace's absolute path.
func (s *Snapshot) Root() string { return s.workspace.root }

// Folders lists, in order, the folders that are part of the project.
func (s *Snapshot) Folders() []string { return s.folders() }

func (s *Snapshot) gatherFolders() (paths []string) {
	for _, shard := range &s.shards {
		for dir, l := range shard.listings {
			if l.project {
				paths = append(paths, dir)
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// List gives the files directly in a folder, ignored ones included. Snapshots
// return the identical slice for as long as the folder is unchanged.
func (s *Snapshot) List(folder string) []lint.File {
	if l := s.listing(folder); l != nil {
		return l.names
	}
	return nil
}

// Unlike gives the folders that may differ in another snapshot, adopted ones included.
// It costs what the difference does. It fails for any other kind of tree.
func (s *Snapshot) Unlike(tree lint.Tree) (folders []string, ok bool) {
	if l, ok := tree.(*later); ok {
		tree = l.snapshot()
	}
	other, ok := tree.(*Snapshot)
	if !ok {
		return nil, false
	}
	for i, ours := range &s.shards {
		theirs := other.shards[i]
		if ours == theirs {
			continue
		}
		for dir, l := range ours.listings {
			if l != theirs.listings[dir] {
				folders = append(folders, dir)
			}
		}
		for dir := range theirs.listings {
			if ours.listings[dir] == nil {
				folders = append(folders, dir)
			}
		}
	}
	return folders, true
}

// File returns a file's version, or nil if it is absent.
func (s *Snapshot) File(name string) *File { return s.listing(path.Dir(name)).find(name) }

// Listed is File that adopts no folder, and so never touches the disk.
func (s *Snapshot) Listed(name string) *File { return s.stored(path.Dir(name)).find(name) }

// InGit reports whether a file's bytes can be had from the repository.
func (s *Snapshot) InGit(name string) bool {
	f := s.Listed(name)
	return f != nil && f.Size <= maxText && f.InGit()
}

// Committed reports whether a version is known to be the one in the last commit, and not merely in git's index. It may run git.
func (s *Snapshot) Committed(f *File) bool {
	if !f.InGit() {
		return false
	}
	inHead, staged := s.workspace.staged()[f.Path]
	return !staged || inHead == f.content.known().oid
}

// Read returns a file's bytes. The error is fs.ErrNotExist if it is absent.
func (s *Snapshot) Read(name string) ([]byte, error) {
	f := s.File(name)
	if f == nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	if f.Size > lint.MaxSize {
		return nil, lint.ErrTooLarge
	}
	return f.Text()
}

func (s *Snapshot) stored(dir string) *listing { return s.shards[shardOf(dir)].listings[dir] }

func (s *Snapshot) listing(dir string) *listing {
	l := s.stored(dir)
	if l == nil {
		return s.workspace.firstSeen(dir, s.generation)
	}
	if l.asked != nil {
		markAsked(l.asked)
	}
	return l
}

// Files lists all files that are not ignored, in order of path. The caller must not modify the slice.
func (s *Snapshot) Files() []*File {
	set := s.files.Load()
	if set != nil && len(set.stale) == 0 {
		return set.files
	}
	var files []*File
	if set == nil {
		files = s.gatherFiles()
	} else {
		files = patch(set.files, slices.Compact(slices.Sorted(slices.Values(set.stale))), func(name string) *File {
			if f := s.Listed(name); f != nil && !f.Ignored {
				return f
			}
			return nil
		})
	}
	s.files.CompareAndSwap(set, &fileSet{files: files})
	return s.files.Load().files
}

func (s *Snapshot) gatherFiles() []*File {
	var files []*File
	for _, dir := range s.Folders() {
		for _, f := range s.stored(dir).files {
			if !f.Ignored {
				files = append(files, f)
			}
		}
	}
	sortFiles(files)
	return files
}
