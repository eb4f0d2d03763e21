package undo

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/blob"
	"squiggle/internal/commit"
	"squiggle/internal/testenv"
)

// gone stands for the text of a file that is deleted.
const gone = "\x00gone"

type world struct {
	*Journal
	t      testing.TB
	writer *commit.Writer
}

func newWorld(t testing.TB, files map[string]string) world {
	state := t.TempDir()
	writer, _, err := commit.Open(state)
	w := world{Open(state, testenv.Project(t, files)), t, writer}
	w.must(err)
	return w
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// change writes a file without recording it, and returns what Record takes.
func (w world) change(path, text string) File {
	f, full := File{Path: path}, filepath.Join(w.root, path)
	if info, err := os.Stat(full); err == nil {
		f.Existed, f.Mode = true, info.Mode()
		f.Before, err = os.ReadFile(full)
		w.must(err)
	}
	if text == gone {
		os.Remove(full)
		return f
	}
	testenv.Write(w.t, w.root, map[string]string{path: text})
	info, err := os.Stat(full)
	w.must(err)
	f.AfterSum, f.AfterMode = blob.Sum([]byte(text)), info.Mode()
	return f
}

func (w world) agent(call, path, text string) {
	w.t.Helper()
	w.must(w.Record(Call{ID: call, Tool: "Edit"}, []File{w.change(path, text)}))
}

// files returns the mode and text of each file.
func (w world) files() map[string]string {
	files := map[string]string{}
	w.must(filepath.Walk(w.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = fmt.Sprint(info.Mode(), " ", string(text))
		return err
	}))
	return files
}

func (w world) undoes(number int, want map[string]string) string {
	w.t.Helper()
	text, err := w.Undo(w.writer, number)
	w.must(err)
	if diff := cmp.Diff(want, w.files()); diff != "" {
		w.t.Fatal(diff)
	}
	return text
}

func (w world) refuses(number int, says string) {
	w.t.Helper()
	before := w.files()
	if _, err := w.Undo(w.writer, number); err == nil || !strings.Contains(err.Error(), says) {
		w.t.Errorf("got %v, want %q", err, says)
	}
	if diff := cmp.Diff(before, w.files()); diff != "" {
		w.t.Error(diff)
	}
}

func (w world) lists(want string) {
	w.t.Helper()
	steps, err := w.List()
	w.must(err)
	var got []string
	for _, s := range steps {
		got = append(got, fmt.Sprint(s.Number, s.Paths, map[bool]string{true: "undone"}[s.Undone]))
	}
	if strings.Join(got, ", ") != want {
		w.t.Errorf("got %q, want %q", got, want)
	}
}

func TestWalkBack(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1", "run": "#!"})
	w.must(os.Chmod(filepath.Join(w.root, "run"), 0o750))
	start := w.files()
	w.agent("one", "a", "2")
	w.agent("one", "a", "3")
	w.agent("one", "run", gone)
	w.agent("one", "dir/new", "")
	middle := w.files()
	w.agent("", "a", "4")
	w.lists("2 [a], 1 [a dir/new run]")
	w.undoes(0, middle)
	w.refuses(2, "already undone")
	w.refuses(3, "no step 3")
	if got := w.undoes(0, start); got != "undid step 1 (Edit)\n  restored a\n  restored run\n  removed dir/new" {
		t.Error(got)
	}
	w.refuses(0, "nothing to undo")
	w.agent("one", "a", "5")
	w.lists("3 [a], 2 [a]undone, 1 [a dir/new run]undone")
}

func TestUndoRestoresExactly(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t, map[string]string{"f0": "zero", "f1": "\xff\x00"})
		type moment struct {
			number int
			files  map[string]string
		}
		var past []moment // before each step that is not undone
		for number := 1; number <= 12; number++ {
			past = append(past, moment{number, w.files()})
			for range 1 + random.IntN(3) {
				text := []string{gone, "", "same", fmt.Sprint(random.Int())}[random.IntN(4)]
				w.agent(fmt.Sprint(number), fmt.Sprint("f", random.IntN(4)), text)
			}
			if random.IntN(4) == 0 || number == 12 {
				i := random.IntN(len(past))
				w.undoes(past[i].number, past[i].files)
				past = past[:i]
			}
		}
	}
}

func TestOthersWorkIsNeverUndone(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1", "b": "1"})
	w.agent("one", "a", "2")
	w.agent("one", "b", gone)
	w.change("b", "mine")
	w.refuses(0, "b: someone has changed it since")
	middle := w.files()
	w.agent("two", "b", "3")
	w.refuses(1, "b: someone else changed it between")
	w.undoes(0, middle)
}

func TestFileThatIsBackAlready(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"})
	w.agent("", "a", "2")
	w.change("a", "1")
	w.undoes(0, w.files())
	w.lists("1 [a]undone")
}

func TestAnUndoThatStopsPartWayGoesOnLater(t *testing.T) {
	w := newWorld(t, map[string]string{"dir/a": "1", "b": "1"})
	start, deleted := w.files(), w.change("dir/a", gone)
	w.must(os.Remove(filepath.Join(w.root, "dir")))
	w.must(w.Record(Call{Tool: "Bash"}, []File{deleted, w.change("dir", "1")}))
	w.agent("", "b", "2")
	w.must(os.Chmod(filepath.Join(w.root, "b"), 0o444))
	if _, err := w.Undo(w.writer, 1); err == nil || !strings.Contains(err.Error(), "only part of steps 1 to 2") {
		t.Errorf("got %v", err)
	}
	w.must(os.Chmod(filepath.Join(w.root, "b"), deleted.Mode))
	w.undoes(1, start)
}

func TestLostText(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1", "secret": "key", "big": "12345"})
	w.limits.fileBytes = 4
	secret := w.change("secret", "2")
	secret.Lost = true
	w.must(w.Record(Call{Tool: "Bash"}, []File{w.change("a", "2"), secret}))
	w.refuses(0, "secret: its earlier text was not kept")
	if _, err := w.texts.Get(blob.Sum([]byte("key"))); err == nil {
		t.Error("a lost text was stored")
	}
	w.agent("", "big", "")
	w.refuses(0, "big: its earlier text was not kept")
	w.must(w.Record(Call{Tool: "Bash"}, []File{{Path: "../out", Existed: true}}))
	w.refuses(0, "../out")
}

func TestTornLine(t *testing.T) {
	w := newWorld(t, nil)
	w.agent("", "a", "1")
	w.agent("", "b", "1")
	info, err := os.Stat(w.logPath())
	w.must(err)
	w.must(os.Truncate(w.logPath(), info.Size()-9))
	w.lists("1 [a]")
	w.agent("", "c", "1")
	w.lists("2 [c], 1 [a]")
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	w := newWorld(t, nil)
	const newer = "squiggle-undo 2 whatever\n"
	testenv.Write(t, w.dir, map[string]string{"log": newer})
	if err := w.Record(Call{Tool: "Edit"}, []File{w.change("a", "1")}); err == nil {
		t.Error("recorded")
	}
	w.refuses(0, "newer squiggle")
	if text, _ := os.ReadFile(w.logPath()); string(text) != newer {
		t.Errorf("%q", text)
	}
}

func TestBounds(t *testing.T) {
	w := newWorld(t, nil)
	w.limits.steps, w.limits.bytes = 3, 5*pruneAfterTextSize/2
	texts := func(want int) {
		t.Helper()
		if entries, _ := os.ReadDir(w.texts.Dir); len(entries) != want {
			t.Errorf("%d texts, want %d", len(entries), want)
		}
	}
	for i := range 5 {
		w.agent("", "a", fmt.Sprint(i))
	}
	w.lists("5 [a], 4 [a], 3 [a]")
	w.refuses(2, "no step 2")
	for i := range 4 {
		w.agent("", "big", strings.Repeat(fmt.Sprint(i), pruneAfterTextSize))
	}
	w.lists("9 [big], 8 [big]")
	texts(2)

	w.now = func() time.Time { return time.Now().Add(w.limits.age + time.Hour) }
	w.lists("")
	w.agent("", "a", "later")
	w.lists("10 [a]")
	texts(1)
}

func TestJournalsShareAFolder(t *testing.T) {
	w := newWorld(t, nil)
	var wg sync.WaitGroup
	for range 4 {
		j := Open(filepath.Dir(w.dir), w.root)
		wg.Go(func() {
			for i := range 100 {
				if err := j.Record(Call{Tool: "Edit"}, []File{{Path: "a", Existed: true, Before: fmt.Append(nil, i)}}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if steps, err := w.List(); len(steps) != 400 {
		t.Error(len(steps), err)
	}
	if info, err := os.Stat(w.logPath()); err != nil || info.Mode()&0o077 != 0 && os.PathSeparator == '/' {
		t.Error(info, err)
	}
}

func BenchmarkRecord(b *testing.B) {
	w := newWorld(b, nil)
	text, err := os.ReadFile("undo_test.go")
	w.must(err)
	for i := 0; b.Loop(); i++ {
		w.must(w.Record(Call{ID: fmt.Sprint(i), Tool: "Edit"}, []File{{Path: "a.go", Existed: true, Before: fmt.Append(text, i), AfterSum: blob.Sum(nil)}}))
	}
}
