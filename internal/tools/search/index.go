package search

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"squiggle/internal/lazy"
	"squiggle/internal/workspace"
)

const defaultMemoryCap = 256 << 20

// An Index remembers the files of one workspace between searches. It is safe for concurrent use.
//
// What it remembers of a file is right for as long as the file's Version is the same. A file is
// remembered soon after a search first reaches it.
type Index struct {
	memoryCap int64

	mu       sync.Mutex
	latest   *table
	stopFill func()
	fills    sync.WaitGroup
}

// New returns an Index that keeps at most memoryCap bytes of text, or a default if that is 0.
// Of the files beyond the cap it keeps only filters, and reads those that pass from disk.
func New(memoryCap int64) *Index {
	return &Index{memoryCap: cmp.Or(memoryCap, defaultMemoryCap), stopFill: func() {}}
}

func (x *Index) tableOf(s *workspace.Snapshot) *table {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.latest == nil || x.latest.snapshot != s {
		next := newTable(s, x.memoryCap)
		if x.latest != nil && x.latest.snapshot.Root() == s.Root() {
			next.inherit(x.latest)
		}
		x.latest = next
	}
	return x.latest
}

// A table is the tree of one snapshot, with what is known of its files.
type table struct {
	snapshot *workspace.Snapshot
	listed   []*file
	room     atomic.Int64 // bytes of text that may still be kept
}

func newTable(s *workspace.Snapshot, memoryCap int64) *table {
	from := s.Files()
	t := &table{snapshot: s, listed: make([]*file, len(from))}
	t.room.Store(memoryCap)
	files := make([]file, len(from)) // in one block, because every search goes through them in order
	for i, f := range from {
		files[i] = file{path: f.Path, link: f.Mode&fs.ModeSymlink != 0, size: f.Size, source: f, table: t}
		t.listed[i] = &files[i]
	}
	return t
}

// inherit takes over what old knows of the files that did not change.
func (t *table) inherit(old *table) {
	rest := old.listed
	for _, f := range t.listed {
		for len(rest) > 0 && rest[0].path < f.path {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].path != f.path {
			continue
		}
		if known := rest[0].known.Load(); known != nil && rest[0].source.Version == f.source.Version {
			f.known.Store(known)
			t.room.Add(-int64(len(known.text)))
		}
		if rest[0].wanted.Load() {
			f.wanted.Store(true)
		}
	}
}

func (t *table) ignored(dir string) (entries []dirEntry) {
	files, folders := t.snapshot.LeftOut(dir)
	for _, f := range files {
		entries = append(entries, dirEntry{f.Path, f.Mode.Type()})
	}
	for _, folder := range folders {
		entries = append(entries, dirEntry{folder, fs.ModeDir})
	}
	return entries
}

var submodulePath = lazy.Regexp(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// gaps names the submodules that are checked out under dir. Git does not list their files, but they
// are the project's code, so an answer without them must say so.
func (t *table) gaps(dir string) (o omissions) {
	text, _ := t.snapshot.Read(".gitmodules")
	for _, m := range submodulePath().FindAllSubmatch(text, -1) {
		sub := string(m[1])
		if !fs.ValidPath(sub) || dir != "" && !strings.HasPrefix(sub, dir+"/") || len(under(t.listed, sub)) > 0 {
			continue
		}
		if _, err := lstat(t.snapshot.Root(), sub+"/.git"); err == nil {
			o.nested = append(o.nested, sub+"/")
		}
	}
	return o
}

// under returns those of the sorted files that are path or lie under it.
func under(files []*file, path string) []*file {
	find := func(path string) (int, bool) {
		return slices.BinarySearchFunc(files, path, func(f *file, path string) int { return strings.Compare(f.path, path) })
	}
	if path == "" {
		return files
	}
	if i, found := find(path); found {
		return files[i : i+1]
	}
	first, _ := find(path + "/")
	end, _ := find(path + string('/'+1))
	return files[first:end]
}

// startFill follows a search. Remembering a file takes several times as long as searching it, so no
// answer waits for that. It takes over from an earlier fill, whose table may be out of date.
func (x *Index) startFill() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.stopFill()
	ctx, cancel := context.WithCancel(context.Background())
	t := x.latest
	x.stopFill = cancel
	x.fills.Go(func() { t.fill(ctx) })
}

// fill remembers the files that searches have had to read. It leaves the other processors to the agent.
func (t *table) fill(ctx context.Context) {
	l := &loader{root: t.snapshot.Root(), limit: maxFileSize}
	defer l.close()
	for _, f := range t.listed {
		if !f.wanted.Load() {
			continue
		}
		if ctx.Err() != nil {
			return
		}
		f.wanted.Store(false)
		l.binary = f.isKnownBinary()
		if r, text, err := l.decode(f); err == nil {
			f.remember(r, text, l.binary)
		}
	}
}
