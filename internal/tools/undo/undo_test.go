package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/internal/workspace/blob"
)

// gone stands for the text of a file that is deleted.
const gone = "\x00gone"

type world struct {
	*Journal
	t      testing.TB
	ws     *workspace.Workspace
	writer *atomicwrite.Writer
}

func newWorld(t testing.TB, files map[string]string) world {
	state, root := t.TempDir(), testenv.Project(t, files)
	w := world{Journal: Open(state, root, func(path string, _ func() ([]byte, error)) bool { return path == "secret" }), t: t}
	var err error
	w.writer, _, err = atomicwrite.Open(state)
	w.must(err)
	w.ws, err = workspace.Open(root, workspace.Options{Sweep: true})
	w.must(err)
	t.Cleanup(func() { w.must(w.ws.Close()) })
	return w
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// save writes files, given as pairs of path and text, and records nothing.
func (w world) save(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == gone {
			os.RemoveAll(filepath.Join(w.root, pair[0]))
		} else {
			testenv.Write(w.t, w.root, map[string]string{pair[0]: pair[1]})
		}
	}
}

func (w world) agent(call string, pairs ...string) {
	w.t.Helper()
	before, _ := w.ws.Sync()
	w.save(pairs...)
	after, changes := w.ws.Sync()
	w.Record(Call{ID: call, Tool: "Edit"}, before, after, changes)
	w.must(w.Flush())
}

// files returns the mode and text of each file.
func (w world) files() map[string]string {
	files := map[string]string{}
	w.must(filepath.Walk(w.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[filepath.ToSlash(path[len(w.root)+1:])] = fmt.Sprint(info.Mode(), " ", string(text))
		return err
	}))
	return files
}

func (w world) does(r Request, want map[string]string) string {
	w.t.Helper()
	text, err := w.Undo(w.writer, r)
	w.must(err)
	if diff := cmp.Diff(want, w.files()); diff != "" {
		w.t.Fatal(diff)
	}
	return text
}

func (w world) refuses(r Request, says string) {
	w.t.Helper()
	before := w.files()
	if _, err := w.Undo(w.writer, r); err == nil || !strings.Contains(err.Error(), says) {
		w.t.Errorf("got %v, want %q", err, says)
	}
	if diff := cmp.Diff(before, w.files()); diff != "" {
		w.t.Error(diff)
	}
}

var timeAndTool = regexp.MustCompile(` *(\S+)  \S+ \S+  \S+ +`)

func (w world) lists(want string) {
	w.t.Helper()
	text, err := w.List()
	w.must(err)
	if got := strings.ReplaceAll(timeAndTool.ReplaceAllString(text, "$1 "), "\n", "; "); got != want {
		w.t.Errorf("got %q, want %q", got, want)
	}
}

func TestWalkBack(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1", "run": "#!"})
	w.must(os.Chmod(filepath.Join(w.root, "run"), 0o750))
	start := w.files()
	w.agent("one", "a", "2")
	w.agent("one", "a", "3", "run", gone)
	w.agent("one", "dir/new", "")
	middle := w.files()
	w.agent("", "a", "4")
	w.lists("2 a; 1 a, dir/new, run")
	w.does(Request{}, middle)
	w.refuses(Request{Step: 2}, "already undone")
	w.refuses(Request{Step: 3}, "no step 3")
	if got := w.does(Request{}, start); got != "undid step 1 (Edit)\n  restored a\n  restored run\n  removed dir/new" {
		t.Error(got)
	}
	w.refuses(Request{}, "nothing to undo")
	w.agent("one", "a", "5")
	w.lists("3 a; 2 a (undone); 1 a, dir/new, run (undone)")
}

func randomChanges(random *rand.Rand) (pairs []string) {
	for range 1 + random.IntN(3) {
		pairs = append(pairs, fmt.Sprint("f", random.IntN(4)), []string{gone, "", "same", fmt.Sprint(random.Int())}[random.IntN(4)])
	}
	return append(pairs, "count", fmt.Sprint(random.Int())) // so that it is a step
}

func TestUndoAndRedoRestoreExactly(t *testing.T) {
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
			w.agent(fmt.Sprint(number), randomChanges(random)...)
			if random.IntN(4) == 0 || number == 12 {
				i, present := random.IntN(len(past)), w.files()
				w.does(Request{Step: past[i].number}, past[i].files)
				w.does(Request{Redo: true}, present)
				w.does(Request{Step: past[i].number}, past[i].files)
				past = past[:i]
			}
		}
	}
}

// After any sequence, each text that a step found or left, and each that an undo or redo replaced, can be had back.
func TestNoTextIsEverLost(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		w := newWorld(t, map[string]string{"f0": "zero"})
		type version struct{ path, text string }
		wanted := map[version]bool{}
		text := func(path string) string {
			data, _ := os.ReadFile(filepath.Join(w.root, path))
			return string(data)
		}
		texts := func() map[string]string {
			return map[string]string{"f0": text("f0"), "f1": text("f1"), "f2": text("f2"), "f3": text("f3")}
		}
		for range 25 {
			before := texts()
			request := Request{Redo: random.IntN(3) == 0, Force: random.IntN(4) == 0}
			switch random.IntN(8) {
			case 0, 1:
				w.save(randomChanges(random)...)
				continue
			case 2, 3, 4:
				w.agent("", randomChanges(random)...)
				for path, after := range texts() {
					wanted[version{path, after}] = wanted[version{path, after}] || after != before[path]
				}
			case 5:
				request.Step, request.Paths = random.IntN(6), []string{fmt.Sprint("f", random.IntN(4))}
				fallthrough
			default:
				_, _ = w.Undo(w.writer, request) // which may well refuse
			}
			for path, after := range texts() {
				wanted[version{path, before[path]}] = wanted[version{path, before[path]}] || after != before[path]
			}
			if random.IntN(5) == 0 {
				w.must(w.locked(w.prune))
			}
		}
		maps.DeleteFunc(wanted, func(v version, due bool) bool { return !due || v.text == "" })
		h, err := w.read()
		w.must(err)
		for _, s := range h.steps {
			for _, c := range s.Changes {
				for _, redo := range []bool{true, false} {
					if len(wanted) > 0 && c.Path != "count" {
						_, _ = w.Undo(w.writer, Request{Step: s.number, Paths: []string{string(c.Path)}, Redo: redo, Force: true})
						delete(wanted, version{string(c.Path), text(string(c.Path))})
					}
				}
			}
		}
		if len(wanted) > 0 {
			t.Errorf("seed %d: lost are %v", seed, wanted)
		}
	}
}

func TestOthersWorkIsReplacedOnlyByForce(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1", "b": "1"})
	start := w.files()
	w.agent("one", "b", gone)
	w.save("b", "mine")
	mine := w.files()
	w.refuses(Request{}, "b: someone has changed it since")
	w.agent("two", "b", "3")
	w.refuses(Request{Step: 1}, "b: someone else changed it between")
	w.does(Request{}, mine)
	w.does(Request{Step: 1, Force: true}, start)
	w.lists("3 b (undone); 2 b (undone); 1 b (undone)")
	w.does(Request{Redo: true}, mine)
}

func TestFileThatIsBackAlready(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"})
	w.agent("", "a", "2")
	w.save("a", "1")
	w.does(Request{}, w.files())
	w.lists("1 a (undone)")
}

func TestAFileThatCannotBeWrittenBlocksNoOther(t *testing.T) {
	w := newWorld(t, map[string]string{"dir/a": "1", "b": "1", "c": "1"})
	start := w.files()
	w.agent("", "dir", gone, "dir", "file", "b", "2", "c", "2")
	w.must(os.Chmod(filepath.Join(w.root, "b"), 0o444))
	if _, err := w.Undo(w.writer, Request{}); err == nil || !strings.Contains(err.Error(), "only part of step 1") {
		t.Errorf("got %v", err)
	}
	if got := w.files(); got["c"] != start["c"] || got["dir/a"] != start["dir/a"] {
		t.Error(got)
	}
	w.must(os.Chmod(filepath.Join(w.root, "b"), 0o644))
	w.does(Request{}, start)
}

func TestASecretIsNeverStored(t *testing.T) {
	w := newWorld(t, map[string]string{"secret": "key"})
	w.agent("", "secret", "new key")
	w.refuses(Request{Force: true}, "secret: it is secret")
	if entries, _ := os.ReadDir(w.store.texts.Dir); len(entries) > 0 {
		t.Error(entries)
	}
}

func TestKeptFilesComeBackAsTheyLastWere(t *testing.T) {
	w := newWorld(t, map[string]string{"touched": "original", "stays": "stays", "one": "1", "two": "2"})
	same := time.Now().Add(-time.Hour)
	w.must(errors.Join(os.Chtimes(w.abs("one"), same, same), os.Chtimes(w.abs("two"), same, same)))
	w.must(w.Keep(Call{ID: "1", Tool: "Bash"}, []AtRisk{{"touched", true, true}, {"stays", true, true}, {"one", false, true}, {"two", true, false}}))
	w.Sweep(func(string) bool { return false }) // as at a prompt, while the command waits or runs
	w.must(os.Truncate(w.abs("touched"), 4))
	last := w.files()
	w.save("touched", gone)
	w.must(os.Rename(w.abs("two"), w.abs("one")))
	w.Sweep(func(string) bool { return false })
	w.must(w.Flush())
	w.lists("1 one, touched, two")
	w.does(Request{}, last)
	if left, _ := os.ReadDir(filepath.Join(w.dir, "waiting")); len(left) > 0 {
		t.Error(left)
	}
}

func TestTornLine(t *testing.T) {
	w := newWorld(t, nil)
	w.agent("", "a", "1")
	w.agent("", "b", "1")
	info, err := os.Stat(w.logPath())
	w.must(err)
	w.must(os.Truncate(w.logPath(), info.Size()-9))
	w.lists("1 a")
	w.agent("", "c", "1")
	w.lists("2 c; 1 a")
}

func TestVersion1IsCarriedOver(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "2"})
	one, err := w.store.texts.Put([]byte("1"))
	w.must(err)
	line := `{"time":"` + time.Now().Format(time.RFC3339) + `","call":"x","tool":"Edit","changes":[{"path":"a","before":%q,"after":%q,"mode":420}]}` + "\n"
	testenv.Write(t, w.dir, map[string]string{"log": "squiggle-undo 1 7 0\n" +
		fmt.Sprintf(line, one, blob.Sum([]byte("3"))) + `{"undone":[7]}` + "\n" + fmt.Sprintf(line, one, blob.Sum([]byte("2")))})
	w.agent("", "b", "1")
	w.lists("9 b; 8 a; 7 a (undone)")
	w.does(Request{Step: 8}, map[string]string{"a": strings.Replace(w.files()["a"], " 2", " 1", 1)})
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	w := newWorld(t, nil)
	const newer = "squiggle-undo 3 whatever\n"
	testenv.Write(t, w.dir, map[string]string{"log": newer})
	if w.Began(Call{Tool: "Bash"}, func() string { return "make" }); w.Flush() == nil {
		t.Error("recorded")
	}
	w.refuses(Request{}, "newer squiggle")
	if text, _ := os.ReadFile(w.logPath()); string(text) != newer {
		t.Errorf("%q", text)
	}
}

func TestBounds(t *testing.T) {
	w := newWorld(t, nil)
	w.limits.steps, w.limits.bytes = 3, 9*pruneAfterTextSize/2
	texts := func(want int) {
		t.Helper()
		if entries, _ := os.ReadDir(w.store.texts.Dir); len(entries) != want {
			t.Errorf("%d texts, want %d", len(entries), want)
		}
	}
	for i := range 5 {
		w.agent("", "a", fmt.Sprint(i))
	}
	w.lists("5 a; 4 a; 3 a")
	w.refuses(Request{Step: 2}, "no step 2")
	for i := range 4 {
		w.agent("", "big", strings.Repeat(fmt.Sprint(i), pruneAfterTextSize))
	}
	w.lists("9 big; 8 big")
	texts(3)

	w.now = func() time.Time { return time.Now().Add(w.limits.age + time.Hour) }
	w.lists("no changes are recorded")
	w.agent("", "a", "later")
	w.lists("10 a")
	texts(2)
}

func TestWhatAnUndoRemovedOutlastsLaterSteps(t *testing.T) {
	w := newWorld(t, nil)
	w.limits.steps = 2
	w.agent("", "chapter", "the only copy")
	w.does(Request{}, map[string]string{})
	for i := range 4 {
		w.agent("", "a", fmt.Sprint(i))
	}
	w.must(w.locked(w.prune))
	_, err := w.Undo(w.writer, Request{Redo: true})
	if w.must(err); !strings.HasSuffix(w.files()["chapter"], "the only copy") {
		t.Error(w.files())
	}
}

func TestJournalsShareAFolder(t *testing.T) {
	w := newWorld(t, nil)
	now, _ := w.ws.Sync()
	var wg sync.WaitGroup
	for range 4 {
		j := Open(filepath.Dir(w.dir), w.root, w.isSecret)
		wg.Go(func() {
			for i := range 100 {
				j.Record(Call{Tool: "Edit"}, now, now, []workspace.Change{{Path: "a", Before: workspace.NewFile("a", fmt.Append(nil, i))}})
			}
			if err := j.Flush(); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if text, err := w.List(); strings.Count(text, "Edit") != 400 {
		t.Error(strings.Count(text, "Edit"), err)
	}
	if info, err := os.Stat(w.logPath()); err != nil || info.Mode()&0o077 != 0 && os.PathSeparator == '/' {
		t.Error(info, err)
	}
}

func BenchmarkRecord(b *testing.B) {
	w := newWorld(b, nil)
	now, _ := w.ws.Sync()
	text, err := os.ReadFile("undo_test.go")
	w.must(err)
	version := func(i int) *workspace.File { return workspace.NewFile("a.go", fmt.Append(slices.Clip(text), i)) }
	for i := 0; b.Loop(); i++ {
		w.Record(Call{ID: fmt.Sprint(i), Tool: "Edit"}, now, now, []workspace.Change{{Path: "a.go", Before: version(i), After: version(i + 1)}})
		w.must(w.Flush())
	}
}
