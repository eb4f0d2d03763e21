package atomicwrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
)

// tree returns all that is under root, with "/" as the text of a folder.
func tree(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		text := []byte("/")
		if err == nil && !entry.IsDir() {
			text, err = os.ReadFile(filepath.Join(root, path))
		}
		files[path] = string(text)
		return err
	})
	must(t, err)
	delete(files, ".")
	return files
}

func wantTree(t *testing.T, root string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, tree(t, root)); diff != "" {
		t.Fatal(diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want an error with %q", err, says)
	}
}

func open(t *testing.T, state string) *Writer {
	t.Helper()
	w, notes, err := Open(state)
	if err != nil || len(notes) > 0 {
		t.Fatal(notes, err)
	}
	return w
}

func replace(root, name, before, after string) Write {
	return Write{Base: root, Path: filepath.Join(root, name), Before: []byte(before), After: []byte(after)}
}

func create(root, name, text string) Write {
	return Write{Base: root, Path: filepath.Join(root, name), After: []byte(text), Create: true}
}

func remove(root, name, text string) Write {
	return Write{Base: root, Path: filepath.Join(root, name), Before: []byte(text), Delete: true}
}

func TestApply(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a": "1", "b": "2"})
	must(t, open(t, t.TempDir()).Apply([]Write{replace(root, "a", "1", ""), remove(root, "b", "2"), create(root, "c/d/e", "3")}))
	wantTree(t, root, map[string]string{"a": "", "c": "/", "c/d": "/", "c/d/e": "3"})
}

func TestRefusalChangesNothing(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a": "1", "b": "2", "locked": "3", "dir/f": "4"})
	must(t, os.Chmod(filepath.Join(root, "locked"), 0o444))
	before, w := tree(t, root), open(t, t.TempDir())
	for _, c := range []struct {
		write Write
		says  string
	}{
		{replace(root, "b", "stale", "x"), "b has changed since"},
		{replace(root, "gone", "", "x"), "gone has changed since"},
		{remove(root, "b", "stale"), "b has changed since"},
		{create(root, "b", "x"), "b has changed since"},
		{replace(root, "locked", "3", "x"), "locked: it is read-only"},
		{replace(root, "dir", "", "x"), "not a regular file"},
		{replace(root, "a", "1", "other"), "the same file"},
		{create(root, "../out", "x"), "outside"},
		{create(root, "b/under", "x"), "cannot write"},
		{create(root, "new/f/under", "x"), "cannot write"},
	} {
		err := w.Apply([]Write{replace(root, "a", "1", "x"), create(root, "new/f", "x"), c.write})
		wantError(t, err, c.says)
		if errors.Is(err, ErrChanged) != strings.Contains(c.says, "changed") {
			t.Errorf("%v: wrong kind", err)
		}
		wantTree(t, root, before)
	}
}

func TestChangeDuringApplyIsKept(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a": "1", "b": "2"})
	w := open(t, t.TempDir())
	w.step = func() {
		if tree(t, root)["a"] == "x" {
			testenv.Write(t, root, map[string]string{"b": "mine"})
		}
	}
	if err := w.Apply([]Write{replace(root, "a", "1", "x"), replace(root, "b", "2", "y")}); !errors.Is(err, ErrChanged) {
		t.Error(err)
	}
	wantTree(t, root, map[string]string{"a": "1", "b": "mine"})
}

func TestWritersTakeTurns(t *testing.T) {
	const writers, turns = 4, 10
	root, state := testenv.Project(t, map[string]string{"a": "0", "b": "0"}), t.TempDir()
	var wg sync.WaitGroup
	for range writers {
		w := open(t, state)
		wg.Go(func() {
			for done := 0; done < turns; {
				text, _ := os.ReadFile(filepath.Join(root, "a"))
				n, _ := strconv.Atoi(string(text))
				old, next := string(text), strconv.Itoa(n+1)
				if err := w.Apply([]Write{replace(root, "a", old, next), replace(root, "b", old, next)}); err == nil {
					done++
				} else if !errors.Is(err, ErrChanged) {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	total := fmt.Sprint(writers * turns)
	wantTree(t, root, map[string]string{"a": total, "b": total})
}

func TestDamagedJournalIsReportedOnce(t *testing.T) {
	state := testenv.Project(t, map[string]string{"commit/journal": "squiggle-commit 1\nnoise"})
	if _, notes, err := Open(state); err != nil || len(notes) != 1 {
		t.Error(notes, err)
	}
	open(t, state)
}
