package workspace

import (
	"cmp"
	"hash/maphash"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"squiggle/lint"
)

const (
	shardCount = 256
	// maxStale is how many paths a snapshot may differ by and still patch an earlier one's Files.
	maxStale = 4096
)

var (
	shardSeed  = maphash.MakeSeed()
	shardMarks atomic.Uint64
)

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
	shards [shardCount]map[string]*listing
	// marks has a number for each shard, which only the snapshots that share it have.
	marks   [shardCount]uint64
	folders *folderSet
	files   atomic.Pointer[fileSet]
}

var _ lint.Tree = (*Snapshot)(nil)

// A folderSet is computed once for all the snapshots that have the same folders.
type folderSet struct {
	once  sync.Once
	paths []string
}

// A fileSet is the answer of Files but for the stale paths.
type fileSet struct {
	files []*File
	stale []string
}

// Root is the workspace's absolute path.
func (s *Snapshot) Root() string { return s.workspace.root }

// Folders lists, in order, the folders that are part of the project.
func (s *Snapshot) Folders() []string {
	set := s.folders
	set.once.Do(func() {
		for _, shard := range &s.shards {
			for dir, l := range shard {
				if l.project {
					set.paths = append(set.paths, dir)
				}
			}
		}
		slices.Sort(set.paths)
	})
	return set.paths
}

// List gives the files directly in a folder, ignored ones included. Snapshots
// return the identical slice for as long as the folder is unchanged.
func (s *Snapshot) List(folder string) []lint.File {
	if l := s.listing(folder); l != nil {
		return l.names
	}
	return nil
}

// Unlike gives the folders that may differ in another snapshot, of those that are part of the project
// in either. It costs what the difference does. It fails for any other kind of tree.
func (s *Snapshot) Unlike(tree lint.Tree) (folders []string, ok bool) {
	if l, ok := tree.(*later); ok {
		tree = l.snapshot()
	}
	other, ok := tree.(*Snapshot)
	if !ok {
		return nil, false
	}
	for i, mark := range &s.marks {
		if mark == other.marks[i] {
			continue
		}
		for dir, l := range s.shards[i] {
			if l.project && l != other.shards[i][dir] {
				folders = append(folders, dir)
			}
		}
		for dir, l := range other.shards[i] {
			if l.project && !s.shards[i][dir].inProject() {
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

func (s *Snapshot) stored(dir string) *listing { return s.shards[shardOf(dir)][dir] }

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
			if f := s.stored(path.Dir(name)).find(name); f != nil && !f.Ignored {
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

// LeftOut gives the topmost of what lies under dir and is no part of the project: ignored files, and the folders
// that are ignored or are other repositories. It adopts none of them. With "", dir is the root.
func (s *Snapshot) LeftOut(dir string) (files []*File, folders []string) {
	w, prefix := s.workspace, dir+"/"
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, parent := range s.Folders() {
		if dir != "" && parent != dir && !strings.HasPrefix(parent, prefix) || w.folders[parent] == nil {
			continue
		}
		for _, f := range s.stored(parent).files {
			if f.Ignored {
				files = append(files, f)
			}
		}
		for name := range w.folders[parent].subs {
			if sub := path.Join(parent, name); !s.stored(sub).inProject() {
				folders = append(folders, sub)
			}
		}
	}
	slices.Sort(folders)
	return files, folders
}

// With returns a copy that has these versions; nil deletes a file. Folders
// appear as needed. What replaces an ignored file, or joins an ignored folder, is Ignored too.
func (s *Snapshot) With(files map[string]*File) *Snapshot {
	byFolder := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	listings := map[string]*listing{}
	for dir, names := range byFolder {
		old := s.listing(dir)
		project := old == nil || old.project
		patched := patch(old.all(), names, func(name string) *File {
			f, replaced := files[name], old.find(name)
			if f == nil {
				return nil
			}
			return f.as(name, f.Mode, !project || cmp.Or(replaced, f).Ignored)
		})
		if old != nil || len(patched) > 0 {
			listings[dir] = old.revise(patched, project, nil)
		}
	}
	for _, dir := range slices.Collect(maps.Keys(listings)) {
		for listings[dir].project && s.stored(path.Dir(dir)) == nil && listings[path.Dir(dir)] == nil {
			dir = path.Dir(dir)
			listings[dir] = &listing{project: true}
		}
	}
	return s.derive(listings)
}

// derive returns a copy that has these listings; nil removes a folder.
func (s *Snapshot) derive(listings map[string]*listing) *Snapshot {
	next := &Snapshot{workspace: s.workspace, generation: s.generation, shards: s.shards, marks: s.marks, folders: s.folders}
	var copied [shardCount]bool
	for dir, l := range listings {
		i := shardOf(dir)
		if !copied[i] {
			copied[i], next.marks[i] = true, shardMarks.Add(1)
			next.shards[i] = make(map[string]*listing, len(s.shards[i])+1)
			maps.Copy(next.shards[i], s.shards[i])
		}
		if l == nil {
			delete(next.shards[i], dir)
		} else {
			next.shards[i][dir] = l
		}
		if l.inProject() != s.stored(dir).inProject() && next.folders == s.folders {
			next.folders = new(folderSet)
		}
	}
	next.files.Store(s.filesAfter(listings))
	return next
}

// filesAfter returns what a derived snapshot can reuse of Files, or nil.
func (s *Snapshot) filesAfter(listings map[string]*listing) *fileSet {
	set := s.files.Load()
	if set == nil {
		return nil
	}
	stale := slices.Clip(set.stale)
	for dir, l := range listings {
		for before, after := range differences(s.stored(dir), l) {
			stale = append(stale, cmp.Or(before, after).Path)
		}
		if len(stale) > maxStale {
			return nil
		}
	}
	return &fileSet{files: set.files, stale: stale}
}
