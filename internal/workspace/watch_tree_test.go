package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
)

// A slowSource holds back the events that a test gives it until a marker is awaited.
type slowSource struct {
	*Workspace
	t    *testing.T
	tree *treeWatcher
}

func openSlow(t *testing.T, files map[string]string) *slowSource {
	w, err := Open(testenv.Project(t, files), Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	s := &slowSource{Workspace: w, t: t}
	s.tree = newTreeWatcher(w, func(string, func(treeEvent)) (func(), error) { return func() {}, nil })
	w.watcher = s.tree
	s.recover()
	return s
}

// sync reports events, and then the marker, only once the Sync has asked for that.
func (s *slowSource) sync(events ...treeEvent) (changed []string) {
	s.tree.mu.Lock()
	earlier := s.tree.arrived
	s.tree.mu.Unlock()
	synced, reported := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(reported)
		for last := false; !last; {
			select {
			case <-synced:
				last = true
			case <-time.After(100 * time.Microsecond):
			}
			s.tree.mu.Lock()
			marker, asked := s.tree.marker, s.tree.arrived != earlier
			s.tree.mu.Unlock()
			if asked {
				for _, e := range append(events, treeEvent{marker, true}) {
					s.tree.record(e)
				}
				return
			}
		}
	}()
	_, changes := s.Sync()
	close(synced)
	<-reported
	for _, c := range changes {
		changed = append(changed, c.Path)
	}
	return changed
}

// recover syncs until nothing is swept any more.
func (s *slowSource) recover() {
	for range restAfterMiss + 3 {
		s.sync()
	}
	if s.swept != 0 || !s.tree.watching {
		s.t.Fatalf("%d files are still swept", s.swept)
	}
}

func (s *slowSource) expect(want string, events ...treeEvent) {
	s.t.Helper()
	if got := strings.Join(s.sync(events...), " "); got != want {
		s.t.Errorf("changed: %q, want %q", got, want)
	}
}

func TestATreeWatcherLooksOnlyAtWhatIsNamed(t *testing.T) {
	t.Parallel()
	s := openSlow(t, map[string]string{"d/a.go": "", "d/b.go": "", "d/Long name.go": "", "e/c.go": "", "e/edited.go": ""})
	testenv.Write(t, s.root, map[string]string{"d/a.go": "1", "d/b.go": "1", "e/c.go": "1"})
	s.expect("d/a.go", treeEvent{"d/a.go", false}, treeEvent{"d", false}, treeEvent{".git", false}, treeEvent{"unwatched/x", true})
	s.expect("d/b.go", treeEvent{"D/B.GO", false})
	s.expect("e/c.go", treeEvent{".", true})

	_ = os.Remove(s.abs("d/Long name.go"))
	s.expect("d/Long name.go", treeEvent{"d/LONGNA~1.GO", true})
	s.Track("e/edited.go")
	testenv.Write(t, s.root, map[string]string{"e/edited.go": "its event comes after the marker"})
	s.expect("e/edited.go")
}

func TestATreeWatcherFollowsAnAdoptedFolderThatIsReplaced(t *testing.T) {
	t.Parallel()
	s := openSlow(t, map[string]string{"node_modules/a/b/x.js": "old", "node_modules/c/b/x.js": "newer"})
	s.Last().File("node_modules/a/b/x.js")
	s.sync()
	a := s.abs("node_modules/a")
	if err := errors.Join(os.Rename(a, s.abs("node_modules/z")), os.Rename(s.abs("node_modules/c"), a)); err != nil {
		t.Fatal(err)
	}
	s.expect("node_modules/a/b/x.js", treeEvent{"node_modules/a", true}, treeEvent{"node_modules/c", true})
}

func TestASilentSourceIsAwaitedOnceAndThenSwept(t *testing.T) {
	s := openSlow(t, map[string]string{"d/a.go": ""})
	patient := markerWait
	defer func() { markerWait = patient }()
	markerWait = time.Millisecond
	for i := range restAfterMiss + 5 {
		testenv.Write(t, s.root, map[string]string{"d/a.go": strings.Repeat("x", i+1)})
		if _, changes := s.Sync(); len(changes) != 1 {
			t.Fatalf("sync %d found %v", i, changes)
		}
		markerWait = time.Hour
	}
	s.recover()
	if entries, _ := os.ReadDir(s.root); len(entries) != 1 {
		t.Errorf("markers are left: %v", entries)
	}
}

func TestDelayedMergedAndDroppedEvents(t *testing.T) {
	t.Parallel()
	s, random := openSlow(t, map[string]string{"a/x": "x"}), rand.New(rand.NewPCG(1, 2))
	pick := func() (name string) {
		for range 1 + random.IntN(3) {
			name = path.Join(name, []string{"a", "b", "c"}[random.IntN(3)])
		}
		return name
	}
	steps := 300
	if runtime.GOOS == "windows" {
		steps = 40 // Wine is slow
	}
	for step := range steps {
		var events []treeEvent
		for range 1 + random.IntN(4) {
			events = append(events, s.act(random.IntN(6), pick(), pick(), fmt.Sprint(step))...)
		}
		switch random.IntN(8) {
		case 0:
			events = append(events[:random.IntN(len(events)+1)], treeEvent{".", true})
		case 1, 2, 3:
			merged := map[string]bool{}
			for _, e := range events {
				merged[e.name] = merged[e.name] || e.structural
			}
			events = nil
			for _, name := range slices.Sorted(maps.Keys(merged)) {
				events = append(events, treeEvent{name, merged[name]})
			}
		}
		s.sync(events...)
		if got, want := s.texts(), s.disk(); !maps.Equal(got, want) || s.swept != 0 {
			t.Fatalf("step %d, with %d files swept after %v:\ngot  %v\nwant %v", step, s.swept, events, got, want)
		}
	}
}

// act changes the disk, and gives the events. What is within a folder that moves or goes has none.
func (s *slowSource) act(kind int, name, other, text string) (events []treeEvent) {
	switch kind {
	case 0:
		_ = os.RemoveAll(s.abs(name))
		return []treeEvent{{name, true}}
	case 1:
		_ = os.Rename(s.abs(name), s.abs(other))
		return []treeEvent{{name, true}, {other, true}}
	}
	for at := name; at != "."; at = path.Dir(at) {
		_, err := os.Lstat(s.abs(at))
		events = append(events, treeEvent{at, err != nil})
	}
	_ = os.MkdirAll(s.abs(path.Dir(name)), 0o755) // a file may be in the way
	_ = os.WriteFile(s.abs(name), []byte(text), 0o644)
	return events
}

func (s *slowSource) texts() map[string]string {
	texts := map[string]string{}
	for _, f := range s.Last().Files() {
		text, _ := f.Text()
		texts[f.Path] = string(text)
	}
	return texts
}

func (s *slowSource) disk() map[string]string {
	texts := map[string]string{}
	_ = fs.WalkDir(os.DirFS(s.root), ".", func(name string, entry fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(s.abs(name)); err == nil {
			texts[name] = string(text)
		}
		return nil
	})
	return texts
}

func TestFSEventsRecords(t *testing.T) {
	root := testenv.Project(t, nil)
	records := fmt.Sprintf("%d %s\x00%d %s\x00%d %s\x00%d %s\x00%d cut short", 0x11000, filepath.Join(root, "d", "a b\n"),
		0x20800, filepath.Join(root, "d"), 0x100, filepath.Dir(root), 0x5, filepath.Dir(root), 0x100)
	var got []treeEvent
	readFSEvents(strings.NewReader(records), root, func(e treeEvent) { got = append(got, e) })
	if want := []treeEvent{{"d/a b\n", false}, {"d", true}, {".", true}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheSystemsWatcherEndsTheSweep(t *testing.T) {
	t.Parallel()
	w, err := Open(testenv.Project(t, map[string]string{"d/a.go": ""}), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	giveUp := time.Now().Add(time.Minute)
	for w.Sync(); w.swept > 0 && time.Now().Before(giveUp); w.Sync() { // macOS and Windows first prove theirs
		time.Sleep(time.Millisecond)
	}
	for i := range 20 {
		name := fmt.Sprintf("d/%d/b.go", i/2)
		testenv.Write(t, w.root, map[string]string{name: fmt.Sprint(i)})
		if _, changes := w.Sync(); len(changes) != 1 || changes[0].Path != name || w.swept > 0 {
			t.Fatalf("after a write to %s, %d files were swept and the changes are %v", name, w.swept, changes)
		}
	}
}

func TestOtherSpellingsOfAFileAreThatFile(t *testing.T) {
	t.Parallel()
	root := testenv.FoldingProject(t, map[string]string{"a.go": "", "README.md": "", "old.go": ""})
	w, err := Open(root, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	testenv.Write(t, root, map[string]string{"A.GO": "changed"})
	err = errors.Join(os.Remove(w.abs("readme.md")), os.Rename(w.abs("old.go"), w.abs("x")), os.Rename(w.abs("x"), w.abs("Old.go")))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	_, changes := w.Sync()
	for _, c := range changes {
		got = append(got, fmt.Sprint(c.Path, " ", c.Before != nil, c.After != nil))
	}
	if want := []string{"Old.go false true", "README.md true false", "a.go true true", "old.go true false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
