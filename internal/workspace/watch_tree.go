package workspace

import (
	"crypto/rand"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
)

const (
	// markerPrefix starts the names of the files that treeWatchers write. No listing has them.
	markerPrefix = ".squiggle-marker-"
	// maxPending bounds the memory for events between two Syncs. More count as an overflow.
	maxPending = 100_000
	// restAfterMiss keeps a source that has fallen behind from adding its wait to every sweep.
	restAfterMiss = 20
)

// Tests replace these.
var (
	// treeWatchFrom is the number of files past which a sweep takes longer than the wait for a marker.
	treeWatchFrom = 1000
	markerWait    = 250 * time.Millisecond
)

// A treeSource starts to report what happens under a folder, in order but at any later time. It may merge events.
// If it drops any, it reports a treeEvent for "." that is structural.
type treeSource func(root string, report func(treeEvent)) (stop func(), err error)

// A treeEvent has a slash-separated path from the root, in any spelling.
type treeEvent struct {
	name       string
	structural bool // it was or may have been created, removed or renamed, and not just written
}

// A treeWatcher watches through a treeSource. To know that all earlier writes have been reported, it writes a marker
// file and waits for its event. Until the first marker has come, and after one has failed to, the folders are swept.
type treeWatcher struct {
	workspace *Workspace
	source    treeSource
	// The workspace's lock guards these three.
	stop    func() // nil until the source has been started
	serial  int    // of the last marker
	resting int    // how many more drains write none

	mu       sync.Mutex
	prefix   string // of its own markers
	marker   string // the one that is awaited
	arrived  chan struct{}
	answered bool                // a marker has come since the last one that was missed
	watching bool                // the last drain was complete
	folders  map[string][]string // those that are watched, by their folded names
	above    map[string]bool     // the folded names of all that have been watched, and of the folders above them
	pending  map[string]bool     // whether each name had a structural event
}

func newTreeWatcher(w *Workspace, source treeSource) *treeWatcher {
	return &treeWatcher{
		workspace: w, source: source, prefix: markerPrefix + strings.ToLower(rand.Text()[:8]),
		folders: map[string][]string{}, above: map[string]bool{}, pending: map[string]bool{},
	}
}

// shortName matches what may be one of Windows' 8.3 names, and all after it.
var shortName = lazy.Regexp(`(^|/)[^/]{1,6}~\d.*`)

func (t *treeWatcher) record(e treeEvent) {
	if shortName().MatchString(e.name) {
		e.name, _ = fspath.Rel(t.workspace.root, fspath.Stored(t.workspace.abs(e.name)))
		if above := shortName().ReplaceAllString(e.name, ""); above != e.name { // it is gone, so its long name is unknown
			e = treeEvent{path.Clean(above), true}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch base := path.Base(e.name); {
	case strings.HasPrefix(base, t.prefix):
		t.answered = true
		if base == t.marker {
			t.marker = ""
			close(t.arrived)
		}
	case len(t.pending) >= maxPending:
		t.pending["."] = true
	case t.above[foldName(path.Dir(e.name))]:
		t.pending[e.name] = t.pending[e.name] || e.structural
	}
}

// catchUp reports whether every write up to now has been recorded. It waits only for a source that has been answering.
func (t *treeWatcher) catchUp() bool {
	if t.resting > 0 {
		t.resting--
		return false
	}
	t.serial++
	name, arrived := t.prefix+strconv.Itoa(t.serial), make(chan struct{})
	t.mu.Lock()
	t.marker, t.arrived = name, arrived
	answering := t.answered
	t.mu.Unlock()
	if t.writeMarker(name) != nil || !answering {
		return false
	}
	select {
	case <-arrived:
		return true
	case <-time.After(markerWait):
		t.mu.Lock()
		defer t.mu.Unlock()
		t.answered, t.resting = false, restAfterMiss
		return false
	}
}

// writeMarker makes a file and removes it at once. In .git, other watchers and git itself take no notice of it.
func (t *treeWatcher) writeMarker(name string) error {
	dir := t.workspace.abs(".git")
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		dir = t.workspace.root
	}
	defer os.Remove(filepath.Join(dir, name))
	return os.WriteFile(filepath.Join(dir, name), nil, 0o600)
}

func (t *treeWatcher) drain(todo *scanQueue) {
	if t.stop == nil {
		if t.workspace.swept < treeWatchFrom {
			return
		}
		var err error
		if t.stop, err = t.source(t.workspace.root, t.record); err != nil {
			t.stop, t.source = func() {}, nil
		}
	}
	complete := t.source != nil && t.catchUp()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watching = complete
	replaced := map[string]bool{".": !complete} // folders under which anything may differ
	for name, structural := range t.pending {
		// Windows counts a change to an entry as a write to its folder.
		if !structural && (t.workspace.folders[name].walked() || path.Base(name) == ".git") {
			continue
		}
		if structural && t.above[foldName(name)] {
			replaced[foldName(name)] = true
		}
		for _, dir := range t.folders[foldName(path.Dir(name))] {
			todo.entry(path.Join(dir, path.Base(name)))
		}
	}
	t.pending = map[string]bool{}
	if len(replaced) > 1 || replaced["."] {
		t.rescanUnder(replaced, todo)
	}
}

// rescanUnder reaches also the adopted folders, which no scan of a folder above them would.
func (t *treeWatcher) rescanUnder(tops map[string]bool, todo *scanQueue) {
	for at, dirs := range t.folders {
		for !tops[at] && at != "." {
			at = path.Dir(at)
		}
		if tops[at] {
			for _, dir := range dirs {
				todo.whole(dir)
			}
		}
	}
}

// add takes no folder that is reached through a link, since its events come under another name.
func (t *treeWatcher) add(abs, dir string) watchID {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.watching || abs != t.workspace.abs(dir) {
		return 0
	}
	key := foldName(dir)
	if !slices.Contains(t.folders[key], dir) {
		t.folders[key] = append(t.folders[key], dir)
	}
	for ; !t.above[key]; key = path.Dir(key) {
		t.above[key] = true
	}
	return 1
}

func (t *treeWatcher) remove(_ watchID, dir string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := foldName(dir)
	t.folders[key] = slices.DeleteFunc(t.folders[key], func(other string) bool { return other == dir })
	if len(t.folders[key]) == 0 {
		delete(t.folders, key)
	}
}

// await gives no hint, since no event says that a write has ended.
func (t *treeWatcher) await([]string) <-chan struct{} { return nil }

func (t *treeWatcher) close() {
	if t.stop != nil {
		t.stop()
	}
}
