package tracker

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/request"
	"squiggle/internal/shell"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

type oneChecker struct{}

func (oneChecker) Concerned(string, bool) []string                  { return []string{"fake"} }
func (oneChecker) NoteDeleted(context.Context, lint.Tree, []string) {}

// A fixture is a daemon's tracker over a real repository with the file f.
type fixture struct {
	*testing.T
	*Tracker
	root, state string
	changes     []ledger.Attributed
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, root: testenv.Project(t, map[string]string{"f": "committed"}), state: t.TempDir()}
	testenv.Commit(t, f.root)
	f.open()
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) open() {
	ws, err := workspace.Open(f.root, workspace.Options{StateDir: f.state, Sweep: true})
	f.must(err)
	options := Options{Workspace: ws, Checkers: oneChecker{}, StateDir: f.state, Resident: true}
	f.Tracker = Open(options, func(u Update) { f.changes = append(f.changes, u.Changes...) })
}

func (f *fixture) agent() ledger.Agent { return f.Ledger.Agent("a", "") }

func (f *fixture) write() { testenv.Write(f, f.root, map[string]string{"f": "changed since"}) }

func (f *fixture) send(kind wire.EventKind, calls ...request.Call) *request.Request {
	r := &request.Request{Request: wire.Request{Event: &wire.Event{Kind: kind}}, Kind: kind, Calls: calls, Agent: f.agent()}
	r.Began = time.Now()
	f.Enter(r)
	return r
}

// author says whose the one change was.
func (f *fixture) author() string {
	f.Helper()
	if len(f.changes) != 1 {
		f.Fatalf("the changes are %v", f.changes)
	}
	switch {
	case f.changes[0].Certain:
		return "the agent"
	case f.changes[0].Claim != nil:
		return "perhaps the agent"
	}
	return "nobody"
}

func command(id string) request.Call {
	return request.Call{Call: wire.Call{ID: id, Reach: wire.AnyFiles}, Line: shell.Read("make")}
}

func edit(path string) request.Call {
	return request.Call{Call: wire.Call{ID: "edit", Reach: wire.NamedFiles}, Line: shell.Read(""), Files: []string{path}}
}

func TestWhoseChangeItIs(t *testing.T) {
	call := command("1")
	begin := func(f *fixture) { f.send(wire.BeforeCall, call) }
	end := func(f *fixture) { f.send(wire.AfterCall, call) }
	prompt := func(f *fixture) { f.send(wire.Prompt) }
	write := (*fixture).write
	beginEdit := func(path string) func(*fixture) { return func(f *fixture) { f.send(wire.BeforeCall, edit(path)) } }
	endEdit := func(f *fixture) { f.send(wire.AfterCall, edit("f")) }
	endBatch := func(f *fixture) { f.send(wire.AfterBatch) }
	deny := func(f *fixture) {
		r := f.send(wire.BeforeCall, call)
		r.Hold(wire.Deny)
		f.Leave(r)
	}
	ownTool := func(f *fixture) {
		f.must(f.Write(&request.Request{Agent: f.agent()}, "edit_file", []string{"f"}, func() error { f.write(); return nil }))
	}
	stop := func(f *fixture) { f.must(f.Close()) }
	for _, c := range []struct {
		name  string
		steps []func(*fixture)
		want  string
	}{
		{"within a call", steps(begin, write, end), "the agent"},
		{"before a call", steps(write, begin, end), "nobody"},
		{"after a call", steps(begin, end, write, prompt), "nobody"},
		{"the start was not seen", steps(prompt, write, end), "perhaps the agent"},
		{"the user interrupts", steps(begin, write, prompt), "perhaps the agent"},
		{"the call was denied", steps(deny, write, endBatch), "nobody"},
		{"within an edit of another file", steps(beginEdit("g"), write, endBatch), "nobody"},
		{"a formatter after an edit", steps(endBatch, beginEdit("f"), endEdit, write, endBatch), "the agent"},
		{"by one of our tools", steps(ownTool), "the agent"},
		{"within a command, with the daemon down", steps(begin, stop, write, (*fixture).open), "perhaps the agent"},
		{"within an edit, with the daemon down", steps(beginEdit("f"), stop, write, (*fixture).open), "the agent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			for _, step := range c.steps {
				step(f)
			}
			if got := f.author(); got != c.want {
				t.Errorf("the author is %s, want %s", got, c.want)
			}
		})
	}
}

func steps(list ...func(*fixture)) []func(*fixture) { return list }

func TestTheLastCommitStandsInAfterAKill(t *testing.T) {
	f := newFixture(t)
	f.send(wire.BeforeCall, command("1"))
	f.write()
	f.send(wire.AfterCall, command("1"))
	f.Save(true)
	saved, err := os.ReadFile(LedgerFile(f.state))
	f.must(err)
	f.must(f.Close())
	f.state = t.TempDir()
	f.must(os.WriteFile(LedgerFile(f.state), saved, 0o600))

	f.open()
	earlier, _ := f.agent().Unverified()
	text, err := earlier["f"].Text()
	f.must(err)
	if queued := f.agent().Unchecked("fake"); string(text) != "committed" || !slices.Equal(queued, []string{"f"}) {
		t.Errorf("the earlier text is %q, and %v are queued", text, queued)
	}
}

func TestANewerLedgerIsNamedAndLeftAlone(t *testing.T) {
	const newer = `{"version": 99}`
	f := newFixture(t)
	f.must(f.Close())
	f.must(os.WriteFile(LedgerFile(f.state), []byte(newer), 0o600))
	f.open()
	f.send(wire.Prompt)
	f.Save(true)
	if text, _ := os.ReadFile(LedgerFile(f.state)); string(text) != newer || len(f.Problems()) != 1 {
		t.Errorf("the file has %s, and the problems are %q", text, f.Problems())
	}
}
