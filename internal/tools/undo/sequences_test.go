package undo

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/workspace/blob"
)

func TestWhatIsLeftOfAnUndoCanBeForced(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1", "b": "1"})
	start := w.files()
	w.agent("", "a", "2")
	w.agent("", "b", "2")
	w.save("b", "mine")
	if _, err := w.Undo(w.writer, Request{Step: 1}); err == nil || !strings.Contains(err.Error(), "`squiggle undo 1 --force`") {
		t.Fatal(err)
	}
	w.agent("", "c", "later work")
	start["c"] = w.files()["c"]
	w.does(Request{Step: 1, Force: true}, start)
	w.refuses(Request{Step: 1}, "already undone")
}

func TestTheAdviceToForceIsNoWiderThanTheRequest(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"})
	w.Prompted("", func() string { return "go" })
	w.agent("", "a", "2")
	w.save("a", "mine")
	w.refuses(Request{Paths: []string{"a"}}, "`squiggle undo 1 --force` with the same paths")
	w.refuses(Request{Prompt: true}, "`squiggle undo --prompt --force`")
}

func TestAStepThatKeepsFailingIsPassedOver(t *testing.T) {
	for name, spoil := range map[string]func(world){
		"read-only file": func(w world) { w.must(os.Chmod(filepath.Join(w.root, "b"), 0o444)) },
		"missing copy":   func(w world) { w.must(w.store.keep(nil)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"b": "1"})
			w.agent("", "a", "new")
			w.agent("", "b", "2")
			spoil(w)
			w.refuses(Request{}, "cannot undo step 2")
			if text := w.does(Request{}, map[string]string{"b": w.files()["b"]}); !strings.Contains(text, "not undone: 2") {
				t.Error(text)
			}
		})
	}
}

func TestAForceThatFailsMakesNoStep(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"})
	w.agent("", "a", "2")
	w.save("a", "mine")
	w.must(os.Chmod(filepath.Join(w.root, "a"), 0o444))
	w.refuses(Request{Force: true}, "read-only")
	w.lists("1 a")
}

func TestWhatARedoRemovedOutlastsItsStep(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "the only copy"})
	start := w.files()
	w.agent("", "a", gone)
	later := func(days time.Duration) { w.now = func() time.Time { return time.Now().Add(days * 24 * time.Hour) } }
	later(10)
	w.does(Request{}, start)
	later(20)
	w.does(Request{Redo: true}, map[string]string{})
	w.must(w.locked(w.prune))
	w.does(Request{}, start)
}

func TestRedoOfOneStepMovesAmongTheJournalsTexts(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0"})
	w.agent("", "a", "1")
	first := w.files()
	w.agent("", "a", "2")
	second := w.files()
	w.does(Request{Redo: true, Step: 1}, first)
	w.does(Request{Redo: true, Step: 2}, second)
	w.save("a", "mine")
	w.refuses(Request{Redo: true, Step: 1}, "someone has changed it since")
	mine := w.files()
	if text := w.does(Request{Redo: true, Step: 1, Force: true}, first); !strings.Contains(text, "`squiggle undo --redo 3`") {
		t.Error(text)
	}
	w.does(Request{Redo: true, Step: 3}, mine)
}

func TestStepsThatCancelOutLeaveALaterSaveAlone(t *testing.T) {
	w := newWorld(t, nil)
	w.agent("", "notes", "scratch")
	w.agent("", "notes", gone)
	w.save("notes", "mine")
	w.does(Request{Step: 1, Force: true}, w.files())
}

func TestASecretThatStaysIsNotCalledUndone(t *testing.T) {
	w := newWorld(t, nil)
	w.agent("", "secret", "key")
	w.refuses(Request{}, "secret: it is secret")
	w.lists("1 secret")
}

func TestALargeFileIsKeptApartFromItsOtherNames(t *testing.T) {
	w := newWorld(t, nil)
	video, moved := filepath.Join(w.root, "video"), filepath.Join(t.TempDir(), "video")
	w.save("video", "frames")
	w.must(os.Truncate(video, maxText+1))
	w.must(w.Keep(Call{ID: "1", Tool: "Bash"}, []AtRisk{{Path: "video", Unlinked: true}}))
	w.must(os.Rename(video, moved))
	w.Sweep(func(string) bool { return false })
	w.must(w.Flush())
	w.must(os.WriteFile(moved, []byte("edited in place"), 0o644))
	_, err := w.Undo(w.writer, Request{})
	w.must(err)

	// A copy that has gone bad does not stand in for the file that a redo removes.
	copies, _ := filepath.Glob(filepath.Join(w.store.files, "*"))
	w.must(os.Truncate(copies[0], 1))
	for _, redo := range []bool{true, false} {
		_, err := w.Undo(w.writer, Request{Redo: redo})
		w.must(err)
	}
	if info, err := os.Stat(video); err != nil || info.Size() != maxText+1 {
		t.Error(info, err)
	}
}

func TestOnlyWhatIsOnDiskInTheJournalIsRemoved(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"})
	before := w.files()
	w.flush = func(path string) error {
		t.Errorf("recording flushed %s", path)
		return nil
	}
	w.agent("1", "a", "new", "b", "made")
	after := w.files()

	w.flush = func(string) error { return errors.New("the disk failed") }
	w.refuses(Request{}, "the disk failed")

	for _, c := range []struct {
		Request
		from, to map[string]string
		goes     string
	}{{Request{}, after, before, "made"}, {Request{Redo: true}, before, after, "old"}} {
		var inTime []string
		w.flush = func(path string) error {
			if maps.Equal(w.files(), c.from) {
				inTime = append(inTime, path)
			}
			return flush(path)
		}
		w.does(c.Request, c.to)
		for _, path := range []string{w.store.path(blob.Sum([]byte(c.goes))), w.store.texts.Dir, w.logPath()} {
			if !slices.Contains(inTime, path) {
				t.Errorf("%+v changed files before it flushed %s", c.Request, path)
			}
		}
	}
}
