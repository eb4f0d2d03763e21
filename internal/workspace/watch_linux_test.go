package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"squiggle/internal/testenv"
)

func openWatched(t *testing.T, files map[string]string) *Workspace {
	w, err := Open(testenv.Project(t, files), Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	if w.watcher == (noWatcher{}) {
		t.Skip("no inotify instance is left")
	}
	return w
}

func expectChanged(t *testing.T, w *Workspace, want string) {
	t.Helper()
	var got []string
	_, changes := w.Sync()
	for _, c := range changes {
		got = append(got, c.Path)
	}
	if fmt.Sprint(got) != "["+want+"]" {
		t.Errorf("changed: %v, want %s", got, want)
	}
}

func TestOverflow(t *testing.T) {
	t.Parallel()
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queue, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if err != nil || queue > 100_000 {
		t.Skip("the inotify queue is too long to fill")
	}
	w := openWatched(t, map[string]string{"0": "", "1": "", "d/a.go": "a"})
	w.watcher.(*inotify).mu.Lock() // stalls the reader
	for i := range queue + 1 {
		_ = os.Chmod(w.abs(strconv.Itoa(i%2)), 0o644) // checked below, by its effect
	}
	testenv.Write(t, w.root, map[string]string{"d/a.go": "b", "new/b.go": ""})
	w.watcher.(*inotify).read()
	overflow := w.watcher.(*inotify).overflow
	w.watcher.(*inotify).mu.Unlock()
	if !overflow {
		t.Fatal("the queue did not overflow")
	}
	expectChanged(t, w, "d/a.go new/b.go")
	testenv.Write(t, w.root, map[string]string{"new/b.go": "watched"})
	expectChanged(t, w, "new/b.go")
}

func TestFoldersWithoutAWatchAreSwept(t *testing.T) {
	t.Parallel()
	w := openWatched(t, nil)
	w.mu.Lock()
	w.watcher.(*inotify).mu.Lock()
	testenv.Write(t, w.root, map[string]string{"d/a.go": "a"})
	w.watcher.(*inotify).read()
	w.watcher.(*inotify).fd = -1 // every new watch fails, as it does at the user's limit
	w.watcher.(*inotify).mu.Unlock()
	w.mu.Unlock()
	expectChanged(t, w, "d/a.go")
	if d := w.folders["d"]; d.watch != 0 || !w.polled[d] {
		t.Error("a folder with no watch is not polled")
	}
	testenv.Write(t, w.root, map[string]string{"d/a.go": "b"})
	expectChanged(t, w, "d/a.go")
}

func TestPipesAreNeverOpened(t *testing.T) {
	t.Parallel()
	w := openWatched(t, map[string]string{"a.log": "a", ".gitignore": "*.log", "d/b.go": ""})
	before, _ := w.Sync()
	os.Remove(w.abs("a.log"))
	for _, name := range []string{"a.log", "pipe", "d/.gitignore"} {
		if err := unix.Mkfifo(filepath.Join(w.root, name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := before.Read("a.log"); err == nil {
		t.Errorf("read %q from a pipe", text)
	}
	expectChanged(t, w, "a.log")
}

func TestWrittenWaitsForEveryFile(t *testing.T) {
	t.Parallel()
	w := openWatched(t, map[string]string{"a.go": "", "d/b.go": "", "d/c.go": ""})
	testenv.Write(t, w.root, map[string]string{"a.go": "too early"})
	written := w.Written([]string{"a.go", "d/b.go", "d/c.go"})
	testenv.Write(t, w.root, map[string]string{"d/b.tmp": "b"})
	file, err := os.OpenFile(w.abs("a.go"), os.O_WRONLY|os.O_TRUNC, 0)
	if err := errors.Join(err, os.Rename(w.abs("d/b.tmp"), w.abs("d/b.go")), os.Remove(w.abs("d/c.go"))); err != nil {
		t.Fatal(err)
	}
	expectChanged(t, w, "d/b.go d/c.go") // which reads all events
	select {
	case <-written:
		t.Fatal("a file that is still open counts as written")
	default:
	}
	file.Close()
	<-written

	replaced := w.Written([]string{"a.go"})
	w.Written([]string{"d/b.go"})
	<-replaced
}
