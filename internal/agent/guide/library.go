package guide

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/parallel"
	"squiggle/internal/workspace"
)

// A Library is the guides of a workspace. It hears of files at once, and reads them
// when it is told to Load. It is safe for concurrent use.
type Library struct {
	loading sync.Mutex // held throughout a Load

	mu       sync.Mutex                 // guards all below, and is never held while a file is read
	unread   map[string]*workspace.File // nil for a file that is gone
	taken    int                        // files that a Load has taken from unread, and not put yet
	withheld map[string]*workspace.File // hidden when they were to be read
	guides   map[string]*Guide
	broken   map[string]*Problem
	index    index
}

// Open finds the guides of a snapshot, and reads none.
func Open(now *workspace.Snapshot) *Library {
	l := &Library{
		unread: map[string]*workspace.File{}, withheld: map[string]*workspace.File{},
		guides: map[string]*Guide{}, broken: map[string]*Problem{}, index: index{entries: map[pattern]*entry{}},
	}
	for _, f := range now.Files() {
		l.Update(f.Path, f)
	}
	for _, folder := range append([]string{Folder}, ruleFolders...) {
		for _, f := range now.List(folder) { // which is followed from now on, even if git ignores it
			l.Update(f.Path, now.File(f.Path))
		}
	}
	return l
}

// Update takes note of a file's new version, which is nil if it is gone. Files that are no guides are passed over.
func (l *Library) Update(name string, f *workspace.File) {
	if !Is(name) {
		return
	}
	if f != nil && f.Ignored && path.Base(name) == skillName {
		f = nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unread[name] = f
	delete(l.withheld, name)
}

// Reconsider has the files that were hidden looked at again, for when the rules have changed.
func (l *Library) Reconsider() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.unread, l.withheld)
	clear(l.withheld)
}

// Unread counts the files that Load has yet to read.
func (l *Library) Unread() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.unread) + l.taken
}

// Empty reports whether nothing could fire, even after a Load.
func (l *Library) Empty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.unread)+l.taken+len(l.guides)+len(l.broken) == 0
}

// Load reads the files that are unread, except those that are hidden. If ctx ends, the library is left incomplete for good.
func (l *Library) Load(ctx context.Context, hidden func(*workspace.File) bool) {
	l.loading.Lock()
	defer l.loading.Unlock()
	l.mu.Lock()
	todo := l.unread
	l.unread, l.taken = map[string]*workspace.File{}, len(todo)
	l.mu.Unlock()
	// In order of path, a guide joins the end of its entries' lists.
	names := slices.Sorted(maps.Keys(todo))
	parallel.Each(ctx, len(names), func(i int) { l.put(names[i], load(todo[names[i]], hidden)) })
}

// A loaded is the result of reading a file. At most one field is set.
type loaded struct {
	guide    *Guide
	problem  *Problem
	withheld *workspace.File
}

func load(f *workspace.File, hidden func(*workspace.File) bool) loaded {
	if f == nil || hidden(f) {
		return loaded{withheld: f}
	}
	if f.Size > maxSize {
		return loaded{problem: &Problem{f.Path, 1, "it is larger than 1 MiB", "move the bulk to another file, and link to that"}}
	}
	raw, err := f.Text()
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return loaded{problem: &Problem{f.Path, 1, "it cannot be read: " + failure.Err.Error(), "make it a readable file in the workspace"}}
	}
	g, fault := Parse(f.Path, raw)
	return loaded{guide: g, problem: fault}
}

// put replaces what is known of a file.
func (l *Library) put(name string, result loaded) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken--
	if old := l.guides[name]; old != nil {
		l.index.remove(old)
		delete(l.guides, name)
	}
	delete(l.broken, name)
	switch _, newer := l.unread[name]; {
	case result.guide != nil:
		l.guides[name] = result.guide
		l.index.add(result.guide)
	case result.problem != nil && !isInstructions(name):
		l.broken[name] = result.problem
	case result.withheld != nil && !newer:
		l.withheld[name] = result.withheld
	}
}

// Match gives up to most guides that an activity fires and that are wanted, the most specific first. wanted may read files.
func (l *Library) Match(activity Activity, most int, wanted func(*Guide) bool) (fired []*Guide) {
	l.mu.Lock()
	hits := l.index.match(activity)
	l.mu.Unlock()
	seen := map[*Guide]bool{}
	for _, h := range hits {
		for _, g := range h.guides {
			if len(fired) == most {
				return fired
			}
			if (h.kind != Paths || slices.ContainsFunc(h.subjects, g.admits)) && !seen[g] && wanted(g) {
				seen[g], fired = true, append(fired, g)
			}
		}
	}
	return fired
}

// Broken says what is wrong with a file, or is nil.
func (l *Library) Broken(name string) *Problem {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken[name]
}

// All gives the guides that have been loaded and the problems of the others, in order of path.
func (l *Library) All() ([]*Guide, []*Problem) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.guides), byPath),
		slices.SortedFunc(maps.Values(l.broken), func(a, b *Problem) int { return strings.Compare(a.Path, b.Path) })
}
