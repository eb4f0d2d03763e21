// Package workspace knows a project's files: which there are, which changed,
// and what each held before.
//
// Changes come from the file system, so it does not matter who made them. Where
// the system can watch folders, only what it names is looked at; any other
// folder is swept by stat. An earlier text comes from git's objects where git
// has it, and is otherwise held in memory. The repository is only ever read.
package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/fspath"
)

const (
	defaultMaxFiles = 250_000
	// maxEdited is how many of the files that tools have edited a Sync looks at, in case an event is late or lost.
	maxEdited = 4
)

// Options adjust a Workspace. The zero value watches, and keeps nothing on disk.
type Options struct {
	// StateDir is where the baseline is kept between processes; "" keeps nothing.
	// It serves one open Workspace at a time.
	StateDir string
	// Sweep finds changes by stat and never watches, which suits a short-lived process.
	Sweep bool
	// MaxFiles is the size past which the workspace is Limited; 0 means 250,000.
	MaxFiles int
	// Secret names the files whose texts are never written to StateDir. It may be nil.
	Secret func(path string, text func() ([]byte, error)) bool
}

// A Change is a file whose bytes differ between two snapshots.
type Change struct {
	Path          string
	Before, After *File // nil where the file is absent
	// ByGit says that HEAD moved by other means than a commit and brought After with it, or that a sparse checkout did.
	ByGit bool
	// Mixed says that such a move brought another version, so that After has git's changes and someone's.
	Mixed bool
}

// Ignored reports whether either version is no part of the project.
func (c Change) Ignored() bool {
	return c.Before != nil && c.Before.Ignored || c.After != nil && c.After.Ignored
}

// A Workspace follows the files under one root. Paths are slash-separated and
// relative to the root. It is safe for concurrent use.
type Workspace struct {
	root    string
	opts    Options
	resumed bool
	objects *objects
	held    atomic.Int64 // bytes of present texts in memory

	// mu guards the rest. The goroutines of a scan read it under their starter's lock.
	mu       sync.Mutex
	closed   bool
	limited  string
	watcher  watcher
	git      gitState
	snapshot *Snapshot // the last Sync's
	upcoming *Snapshot // the next Sync's, if it has been made and nothing has moved since
	chmods   []Change  // that the last Sync found
	made     int       // the last generation of snapshot
	edited   []string  // the files last given to Track
	count    int       // files in walked folders
	swept    int       // files that the last look had to stat, for want of a watch

	folders       map[string]*folder
	polled        map[*folder]bool          // folders for which a watch is missing or not enough
	indirect      map[string]bool           // files that can change with no event in their folder
	nested        map[string]bool           // folders that are worktrees of their own
	pinned        map[string]bool           // files given to Track
	unsynced      map[string]revised        // listings that the next Sync publishes
	firstListings map[string][]firstListing // for snapshots older than a folder's adoption
}

// Open starts to follow root, which is absolute and has its links resolved.
// It counts as a repository only if it is the top of a git worktree.
func Open(root string, opts Options) (*Workspace, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, cmp.Or(err, fmt.Errorf("%s is not a folder", root))
	}
	opts.MaxFiles = cmp.Or(opts.MaxFiles, defaultMaxFiles)
	w := &Workspace{
		root: root, opts: opts, limited: tooBroad(root), objects: &objects{root: root}, watcher: noWatcher{},
		folders: map[string]*folder{}, polled: map[*folder]bool{},
		indirect: map[string]bool{}, nested: map[string]bool{}, pinned: map[string]bool{},
		unsynced: map[string]revised{}, firstListings: map[string][]firstListing{},
	}
	w.snapshot = emptySnapshot(w)
	if !opts.Sweep {
		w.watcher = newWatcher(w)
	}
	var todo scanQueue
	var loading sync.WaitGroup
	var saved *manifest
	loading.Go(func() { saved = takeManifest(opts.StateDir, root) })
	w.git.update(root, func(string) {})
	loading.Wait()

	w.resumed = saved != nil
	w.git.syncedHead, w.git.syncedIndex, w.git.syncedAt = w.git.head, w.git.index, time.Now()
	if w.resumed {
		w.restore(saved)
		w.publish()
	} else {
		w.git.synced = w.git.log.mark()
	}
	todo.whole(".")
	w.poll(&todo)
	w.refresh(&todo)
	if !w.resumed {
		w.publish()
	}
	return w, nil
}

// tooBroad says why root must not be walked whatever its size, or "".
func tooBroad(root string) string {
	if filepath.Dir(root) == root {
		return root + " is the top of the file system"
	}
	if home, err := os.UserHomeDir(); err == nil && fspath.Real(home) == root {
		return root + " is a home folder"
	}
	return ""
}

// Sync returns the present, and what differs from the previous Sync's in order
// of path. It sees every write that ended before the call. While nothing moves
// it returns the same Snapshot.
func (w *Workspace) Sync() (*Snapshot, []Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return w.snapshot, nil
	}
	w.look(w.edited...)
	changes := w.publish()
	w.git.attribute(changes)
	changes, w.chmods = splitChmods(changes)
	return w.snapshot, changes
}

// Last gives what the last Sync returned or, before the first, what Open found saved.
func (w *Workspace) Last() *Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.snapshot
}

// Chmods gives the files, links apart, whose mode alone the last Sync found changed.
func (w *Workspace) Chmods() []Change {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.chmods
}

func splitChmods(all []Change) (changes, chmods []Change) {
	for _, c := range all {
		if c.Before != nil && c.After != nil && c.Before.Version == c.After.Version {
			chmods = append(chmods, c)
		} else {
			changes = append(changes, c)
		}
	}
	return changes, chmods
}

// Peek returns what Sync would, but for git's part in the changes, and leaves them to the next
// Sync. That returns the same Snapshot, unless something moves first.
func (w *Workspace) Peek() (*Snapshot, []Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return w.snapshot, nil
	}
	w.look()
	next, changes := w.next()
	changes, _ = splitChmods(changes)
	return next, changes
}

// Written gives a channel that is closed once each of some files has been written, replaced or removed.
// It is only a hint: a later call closes it too, and a file in a folder with no watch keeps it open.
// It is nil if nothing is watched.
func (w *Workspace) Written(names []string) <-chan struct{} { return w.watcher.await(names) }

// look scans what may have moved, and some files in any case.
func (w *Workspace) look(names ...string) {
	// Git comes first: it moves HEAD last, so the files of a move seen here are all in place.
	var todo scanQueue
	w.git.update(w.root, todo.entry)
	w.watcher.drain(&todo)
	w.poll(&todo)
	for _, name := range names {
		todo.task(path.Dir(name)).names[path.Base(name)] = true
	}
	w.refresh(&todo)
}

// A revised listing is on its way into the next snapshot.
type revised struct {
	before, after *listing // changes are the difference; nil is no folder
}

// next gives the snapshot that has what the scans found, and how its bytes and modes differ from the last Sync's.
func (w *Workspace) next() (*Snapshot, []Change) {
	if len(w.unsynced) == 0 {
		return w.snapshot, nil
	}
	var changes []Change
	listings := make(map[string]*listing, len(w.unsynced))
	for dir, r := range w.unsynced {
		listings[dir] = r.after
		for before, after := range differences(r.before, r.after) {
			if before == nil || after == nil || before.Version != after.Version || before.Mode != after.Mode && after.Mode.IsRegular() {
				changes = append(changes, Change{Path: cmp.Or(before, after).Path, Before: before, After: after})
			}
		}
	}
	if w.upcoming == nil {
		w.made++
		w.upcoming = w.snapshot.derive(listings)
		w.upcoming.generation = w.made
	}
	sortChanges(changes)
	return w.upcoming, changes
}

// publish makes the next snapshot the present one.
func (w *Workspace) publish() (changes []Change) {
	if len(w.unsynced) > 0 {
		w.snapshot, changes = w.next()
		w.upcoming, w.unsynced = nil, map[string]revised{}
	}
	return changes
}

func sortChanges(changes []Change) {
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}

// Track prepares for an edit of a file, which need not exist yet. From now on
// the file is followed wherever it is, and its text is held in memory.
func (w *Workspace) Track(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || !followable(name) {
		return
	}
	w.pinned[name] = true
	if !slices.Contains(w.edited, name) {
		w.edited = append(w.edited[max(0, len(w.edited)-maxEdited+1):], name)
	}
	dir := path.Dir(name)
	w.adopt(dir)
	if f := w.folders[dir]; f != nil {
		markAsked(&f.asked)
		if file := f.listing.find(name); file != nil {
			if text, err := file.Text(); err == nil {
				w.held.Add(file.content.hold(text))
			}
		}
	}
}

// Costly reports whether a Sync takes some milliseconds even if nothing has changed.
func (w *Workspace) Costly() bool {
	const many = 2000
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.swept > many
}

// Limited says why only the folders of named files are followed, or "" if all are.
func (w *Workspace) Limited() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.limited
}

// Resumed reports whether Open found the baseline that Close saved. If so, the
// first Sync reports what changed while no process ran.
func (w *Workspace) Resumed() bool { return w.resumed }

// Close saves the last Sync's state as the baseline, with the texts of keep for
// Kept, and ends all goroutines and child processes.
func (w *Workspace) Close(keep ...*File) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	w.closed = true
	w.watcher.close()
	defer w.objects.close()
	if w.opts.StateDir == "" {
		return nil
	}
	if err := w.save(keep); err != nil {
		return fmt.Errorf("saving the baseline: %w", err)
	}
	return nil
}

func (w *Workspace) abs(name string) string {
	return filepath.Join(w.root, filepath.FromSlash(name))
}
