package search

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/parallel"
	"squiggle/internal/workspace"
)

// settleTime is how old a folder's modification time must be before it vouches for a listing.
// A change within the same tick of the file system's clock would leave the time as it was.
const settleTime = 3 * time.Second

// unlisted finds what lies on disk beside a snapshot's files. Ignored files come and go without a
// new snapshot, so it asks the disk each time, but reads only the folders whose time has changed.
type unlisted struct {
	snapshot *workspace.Snapshot
	folders  func() []*listedFolder // those that hold a listed file at any depth, in path order
}

type listedFolder struct {
	path string
	seen atomic.Pointer[extras]
}

// extras are the entries of a folder that the snapshot lacks.
type extras struct {
	modified time.Time
	entries  []dirEntry
}

func newUnlisted(s *workspace.Snapshot) *unlisted {
	return &unlisted{s, sync.OnceValue(func() []*listedFolder { return foldersOf(s.Files()) })}
}

func foldersOf(files []*workspace.File) []*listedFolder {
	folders, have := []*listedFolder{{}}, map[string]bool{"": true}
	for _, f := range files {
		for dir := parent(f.Path); !have[dir]; dir = parent(dir) {
			folders, have[dir] = append(folders, &listedFolder{path: dir}), true
		}
	}
	slices.SortFunc(folders, func(a, b *listedFolder) int { return strings.Compare(a.path, b.path) })
	return folders
}

func (u *unlisted) ignored(ctx context.Context, dir string) []dirEntry {
	folders, prefix := u.folders(), dir+"/"
	found := make([][]dirEntry, len(folders))
	parallel.Each(ctx, len(folders), func(i int) {
		if f := folders[i]; dir == "" || f.path == dir || strings.HasPrefix(f.path, prefix) {
			found[i] = u.look(f)
		}
	})
	return slices.Concat(found...)
}

func (u *unlisted) look(f *listedFolder) []dirEntry {
	info, err := os.Lstat(onDisk(u.snapshot.Root(), f.path))
	if err != nil {
		return nil
	}
	if seen := f.seen.Load(); seen != nil && seen.modified.Equal(info.ModTime()) {
		return seen.entries
	}
	settled := time.Since(info.ModTime()) > settleTime
	entries, err := readDir(u.snapshot.Root(), f.path, maxWalkEntries)
	entries = slices.Clone(slices.DeleteFunc(entries, func(e dirEntry) bool { return isGit(e) || u.isListed(e) }))
	if err == nil && settled {
		f.seen.Store(&extras{info.ModTime(), entries})
	}
	return entries
}

func (u *unlisted) isListed(e dirEntry) (found bool) {
	if e.kind.IsDir() {
		_, found = slices.BinarySearchFunc(u.folders(), e.path, func(f *listedFolder, p string) int { return cmp.Compare(f.path, p) })
	} else {
		_, found = slices.BinarySearchFunc(u.snapshot.Files(), e.path,
			func(f *workspace.File, p string) int { return cmp.Compare(f.Path, p) })
	}
	return found
}
