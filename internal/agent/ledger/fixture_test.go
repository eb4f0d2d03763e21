package ledger

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// fakeChecker knows one error: the line "use x" while no file has "def x". It checks only the files that it is asked about
// and, after a change to a file named lib, all the others.
type fakeChecker struct{}

const fake = "fake"

func (fakeChecker) Name() string         { return fake }
func (fakeChecker) Concerns(string) bool { return true }
func concerned(string, bool) []string    { return []string{fake} }

func (fakeChecker) Check(_ context.Context, r lint.Request) (result lint.Result, err error) {
	lib, _ := r.Tree.Read("lib")
	for _, file := range r.Tree.List(".") {
		asked := slices.ContainsFunc(r.Targets, func(t lint.Target) bool { return t.Path == file.Path })
		if !asked && !slices.Contains(r.Changed, file.Path) && !slices.Contains(r.Changed, "lib") {
			continue
		}
		text, _ := r.Tree.Read(file.Path)
		for i, line := range strings.Split(string(text), "\n") {
			name, uses := strings.CutPrefix(line, "use ")
			if uses && !strings.Contains(string(lib), "def "+name) {
				found := lint.Diagnostic{Path: file.Path, Line: i + 1, Col: 5, Kind: lint.Type, Checker: fake, Message: name}
				result.Diagnostics = append(result.Diagnostics, found)
			}
		}
	}
	return result, nil
}

// A fixture is a ledger over a real folder, with a clock that only the test moves.
type fixture struct {
	*testing.T
	*Ledger
	root, state string
	ws          *workspace.Workspace
	time        time.Time
}

// newFixture starts with the files f and lib, and no error. In texts, a comma stands for a line end.
func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, state: t.TempDir(), time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.root = testenv.Project(t, map[string]string{"f": "use k\n", "lib": "def k\n"})
	f.open(nil)
	t.Cleanup(func() { _ = f.ws.Close() })
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) open(stored []byte) (lost Lost) {
	var err error
	f.ws, err = workspace.Open(f.root, workspace.Options{StateDir: f.state, Sweep: true})
	f.must(err)
	f.Ledger = New(func() time.Time { return f.time })
	if stored != nil {
		lost, err = f.Decode(stored, f.ws.Kept)
		f.must(err)
	}
	f.Resume(f.ws.Last(), f.ws.Resumed())
	f.sync(false)
	return lost
}

// restart ends the process as a daemon that is stopped does.
func (f *fixture) restart() Lost {
	data, texts, err := f.EncodeWhole()
	f.must(err)
	f.must(f.ws.Close(texts...))
	return f.open(data)
}

// kill leaves only what is saved after each step.
func (f *fixture) kill() Lost {
	data, err := f.Encode()
	f.must(err)
	f.must(f.ws.Close())
	f.state = f.TempDir()
	return f.open(data)
}

func (f *fixture) sync(byGit bool) {
	now, changes := f.ws.Sync()
	for i := range changes {
		changes[i].ByGit = byGit
	}
	f.Attribute(now, changes, nil, concerned)
}

// put takes pairs of a path and a text. An empty text deletes the file.
func (f *fixture) put(files ...string) {
	for pair := range slices.Chunk(files, 2) {
		if pair[1] == "" {
			f.must(os.Remove(filepath.Join(f.root, pair[0])))
		} else {
			testenv.Write(f, f.root, map[string]string{pair[0]: strings.ReplaceAll(pair[1], ",", "\n") + "\n"})
		}
	}
}

func (f *fixture) user(files ...string) { f.put(files...); f.sync(false) }
func (f *fixture) git(files ...string)  { f.put(files...); f.sync(true) }

// enter takes "session" or "session/subagent".
func (f *fixture) enter(name string) Agent {
	session, id, _ := strings.Cut(name, "/")
	a := f.Agent(session, id)
	a.Enter()
	return a
}

// write changes files within a command of an agent's.
func (f *fixture) write(name string, files ...string) {
	a := f.enter(name)
	a.Claim(Claim{Call: "call", Since: f.time})
	f.user(files...)
	a.EndCall("call", false)
}

func (f *fixture) finish(j *Job) {
	out, err := lint.Compare(f.Context(), fakeChecker{}, j.Change())
	f.must(err)
	j.Finish(out)
}

func (f *fixture) idle(name string) bool {
	return !slices.ContainsFunc(f.enter(name).Queues(), func(q QueueStatus) bool { return !q.Idle })
}

// hears runs an agent's jobs, and compares its news with a text such as "new f:2 x; uncertain f:3 y; 1 fixed".
func (f *fixture) hears(name, want string) (retract func()) {
	f.Helper()
	a := f.enter(name)
	for last := false; !last && !f.idle(name); {
		j := a.Begin(fake)
		f.finish(j)
		last = j.Last
	}
	news, retract := a.Tell("", nil)
	got := slices.Concat(describe("new", news.New), describe("uncertain", news.Uncertain), describe("still", news.Still))
	if news.Fixed > 0 {
		got = append(got, fmt.Sprint(news.Fixed, " fixed"))
	}
	if strings.Join(got, "; ") != want {
		f.Fatalf("%s heard %q, want %q", name, strings.Join(got, "; "), want)
	}
	return retract
}

func describe(kind string, list []lint.Finding) (texts []string) {
	for _, f := range list {
		texts = append(texts, fmt.Sprintf("%s %s:%d %s", kind, f.Path, f.Line, f.Message))
	}
	return texts
}
