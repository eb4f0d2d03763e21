package observe_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"squiggle/internal/agent/agenttest"
	"squiggle/internal/agent/observe"
	"squiggle/internal/agent/request"
	"squiggle/internal/testenv"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

type world struct {
	*agenttest.World
	observe.All
}

const (
	running = "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tt.Fatal()\n}\n"
	skipped = "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tt.Skip()\n\tt.Fatal()\n}\n"
)

const guide = "---\ndescription: Prices are in cents.\npaths: [\"price*\"]\n---\nAll of them.\n"

func inBubble(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{World: agenttest.New(t, map[string]string{"price_test.go": running, ".squiggle/guides/prices.md": guide})}
		w.open()
		defer func() { _ = w.Close() }()
		test(w)
	})
}

func (w *world) open() {
	w.All = observe.All{observe.NewResend(), observe.OpenSilenced(w.StateDir), observe.OpenLoops(w.StateDir, new(trace.Screen)), observe.Edits{},
		observe.OpenGuides(w.StateDir, w.Tracker.Sync(), w.Background, true)}
	w.World.Changed = w.All.Changed
}

func (w *world) restart() {
	if err := w.Close(); err != nil {
		w.Fatal(err)
	}
	w.open()
}

// tells checks what the observers add to a request's reply, for the model and then for the user. "" is for nothing.
func (w *world) tells(r *request.Request, want string) *request.Request {
	w.Helper()
	w.Observe(r, w.Tracker.Ledger.Now())
	w.Finish(r, w.Tracker.Ledger.Now())
	got := r.Reply.Model.Render() + r.Reply.User.Render() + r.Reply.Reason.Render()
	if !strings.Contains(got, want) || want == "" && got != "" {
		w.Fatalf("got %q, want %q", got, want)
	}
	return r
}

var failing = wire.Call{ID: "1", Tool: "Bash", Reach: wire.AnyFiles, Command: "make", Output: "no rule", Failed: true}

func (w *world) fails() *request.Request {
	w.tells(w.Event("", wire.BeforeCall, failing), "")
	return w.Event("", wire.AfterCall, failing)
}

func TestALoopIsCountedAcrossARestartAndEndedByAChange(t *testing.T) {
	inBubble(t, func(w *world) {
		w.tells(w.fails(), "")
		w.tells(w.fails(), "")
		testenv.Write(w, w.Root, map[string]string{"Makefile": "all:\n"})
		w.tells(w.fails(), "")
		w.tells(w.fails(), "")
		w.restart()
		w.tells(w.fails(), "has failed in the same way 3 times")
		w.tells(w.fails(), "")
		w.tells(w.fails(), "the agent is in a loop")
		w.tells(w.Event("", wire.BeforeCall, failing), "the user decides whether it runs again")
	})
}

func TestAGuideFiresOnceUntilACompaction(t *testing.T) {
	inBubble(t, func(w *world) {
		w.tells(w.Write("", "price.md", "1"), "Prices are in cents")
		w.restart()
		w.tells(w.Write("", "price.md", "2"), "")
		w.tells(w.Write("sub", "prices.md", "3"), "Prices are in cents")
		compacted := w.Request("", wire.Request{Event: &wire.Event{Kind: wire.SessionStart, Start: wire.Compacted}})
		w.tells(compacted, "")
		w.tells(w.Write("", "price.md", "4"), "Prices are in cents")
	})
}

func TestASilencingReachesTheUserOnlyIfItStays(t *testing.T) {
	inBubble(t, func(w *world) {
		stop := func() *request.Request {
			r := w.Event("", wire.TurnStop)
			r.Released = true
			return r
		}
		w.tells(w.Write("", "price_test.go", skipped), "this silences a check")
		w.tells(w.Write("", "price_test.go", running), "")
		w.tells(stop(), "")
		w.tells(w.Write("sub", "price_test.go", skipped), "this silences a check")
		w.restart()
		w.tells(stop(), "silenced and not fixed:\n  price_test.go:")
		w.tells(stop(), "")
	})
}

func TestWhatALostReplyToldIsToldAgainOnce(t *testing.T) {
	inBubble(t, func(w *world) {
		told := w.tells(w.Write("", "price_test.go", skipped), "Prices are in cents")
		told.Lost()
		w.tells(w.Event("", wire.BeforeCall, failing), "") // which not every host shows the model
		w.tells(w.Event("", wire.AfterBatch), told.Reply.Model.Render()).Lost()
		w.tells(w.Event("", wire.AfterBatch), "this silences a check")
		w.tells(w.Event("", wire.AfterBatch), "")
	})
}

func TestARivalIsNamedOnce(t *testing.T) {
	inBubble(t, func(w *world) {
		w.Write("one", "b.md", "1")
		edit := wire.Call{ID: "2", Tool: "Edit", Reach: wire.NamedFiles, Paths: []string{w.Root + "/b.md"}}
		w.tells(w.Event("two", wire.BeforeCall, edit), "another agent (subagent one of session s) changed b.md")
		w.tells(w.Event("two", wire.BeforeCall, edit), "")
	})
}

func TestRecordsAreTakenOverFromTheLedger(t *testing.T) {
	inBubble(t, func(w *world) {
		_ = w.Close()
		w.StateDir = w.TempDir()
		testenv.Write(w, w.StateDir, map[string]string{"ledger.json": `{"version":1,"sessions":{"s":{"agents":{"":{
			"guided":{".squiggle/guides/prices.md":true},"failing":{"command":"make","count":2}}}}}}`})
		w.open()
		r := w.tells(w.Write("", "price.md", "1"), "")
		if failing := w.All[2].(observe.Loops).Failing(r.Agent.Key); failing == nil || failing.Count != 2 {
			t.Error(failing)
		}
	})
}
