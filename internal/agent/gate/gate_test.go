package gate_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"squiggle/internal/agent/agenttest"
	"squiggle/internal/agent/gate"
	"squiggle/internal/agent/request"
	"squiggle/internal/config"
	"squiggle/internal/testenv"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
)

type world struct {
	*agenttest.World
	gate.Gate
	ran   []string
	fails bool
}

func inBubble(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{World: agenttest.New(t, map[string]string{"a.txt": "good\n"})}
		w.Gate = gate.Gate{Tracker: w.World.Tracker, Scheduler: w.World.Scheduler}
		w.Checkers.Tests = func(c verify.Command) verify.Result {
			w.ran = append(w.ran, c.Name)
			if w.fails {
				return verify.Result{New: []verify.Failure{{Test: "TestA", Message: "wrong"}}}
			}
			return verify.Result{Passed: true}
		}
		test(w)
	})
}

// stops checks what the model and the user are told at a stop, in a project with one [[verify]]. "" is for nothing.
func (w *world) stops(model, user string) *request.Request {
	w.Helper()
	r := w.Event("", wire.TurnStop)
	r.Settings = new(*r.Settings)
	r.Settings.Verify = []config.Verify{{Command: verify.Command{Name: "tests"}, Paths: []string{"*.txt"}, Trusted: true}}
	w.Stop(w.Context(), r)()
	says := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
	if r.Reply.Hold != (model != "") || !says(r.Reply.Model.Render(), model) || !says(r.Reply.User.Render(), user) {
		w.Fatalf("held: %v\nmodel: %s\nuser: %s", r.Reply.Hold, r.Reply.Model.Render(), r.Reply.User.Render())
	}
	return r
}

func (w *world) hasRun(want string) {
	w.Helper()
	if got := strings.Join(w.ran, " "); got != want {
		w.Errorf("ran %q, want %q", got, want)
	}
}

func TestAnErrorHoldsOnceAndRunsNoTests(t *testing.T) {
	inBubble(t, func(w *world) {
		w.stops("", "")
		w.Write("", "a.txt", "bad\n")
		w.stops("a.txt:1:1", "")
		w.stops("", "stopped with 1 error")
		w.hasRun("")
	})
}

func TestTheStopWaitsTwoMinutesAndThenTellsBoth(t *testing.T) {
	inBubble(t, func(w *world) {
		w.Checkers.Takes.Store(int64(3 * time.Minute))
		w.Write("", "a.txt", "bad\n")
		start := time.Now()
		w.stops("not checked: a.txt", "not checked: a.txt")
		if took := time.Since(start); took != 2*time.Minute {
			t.Error(took)
		}
		w.stops("a.txt:1:1", "")
	})
}

func TestALateErrorHoldsTheNextStop(t *testing.T) {
	inBubble(t, func(w *world) {
		w.Checkers.Takes.Store(int64(5 * time.Minute))
		w.Write("", "a.txt", "bad\n")
		w.stops("not checked: a.txt", "not checked: a.txt")
		w.stops("", "not checked: a.txt")
		w.Checkers.Takes.Store(0)
		time.Sleep(time.Hour)
		w.Event("", wire.Prompt)
		w.stops("a.txt:1:1", "")
		w.stops("", "stopped with 1 error")
		w.Event("", wire.Prompt)
		w.stops("", "")
	})
}

func TestAnErrorThatWentDuringTheWaitHoldsNothing(t *testing.T) {
	inBubble(t, func(w *world) {
		w.Checkers.Takes.Store(int64(time.Minute))
		w.Write("", "a.txt", "bad\n")
		time.AfterFunc(time.Second, func() {
			w.Checkers.Takes.Store(0)
			testenv.Write(t, w.Root, map[string]string{"a.txt": "the user's fix\n"})
		})
		r := w.Event("", wire.TurnStop)
		w.Stop(w.Context(), r)()
		if r.Reply.Hold {
			t.Error(r.Reply.Model.Render())
		}
	})
}

func TestTestsRunOnceForATreeAndOnlyForTheirFiles(t *testing.T) {
	inBubble(t, func(w *world) {
		w.Write("", "notes.md", "prose\n")
		w.stops("", "")
		w.hasRun("")
		w.fails = true
		w.Write("", "a.txt", "wrong\n")
		w.stops("TestA", "")
		w.stops("", "checks failing")
		w.hasRun("tests")
		w.fails = false
		w.Write("", "a.txt", "right\n")
		w.stops("", "no new test failures in tests")
		w.hasRun("tests tests")
	})
}

func TestTestsWaitForASubagent(t *testing.T) {
	inBubble(t, func(w *world) {
		w.Write("", "a.txt", "one\n")
		sub := w.Write("sub", "b.txt", "two\n").Agent
		w.stops("", "")
		w.hasRun("")
		sub.Retire()
		w.stops("", "no new test failures in tests")
		w.hasRun("tests")
	})
}

func TestALostHoldIsMadeAgain(t *testing.T) {
	inBubble(t, func(w *world) {
		r := w.Write("", "a.txt", "fine\n")
		goal := wire.Goal{Goal: "ship", Criteria: []wire.Criterion{{Text: "the docs say so"}, {Text: "it builds", Command: "make"}}}
		if _, err := w.SetGoal(w.Context(), r, goal); err != nil {
			t.Fatal(err)
		}
		w.stops("the docs say so", "").Lost()
		w.stops("the docs say so", "")
		w.stops("", "no new test failures in tests")
		if goal := r.Agent.Goal(); !goal.Done {
			t.Errorf("%+v", goal)
		}
	})
}

func TestAGoalsCommandMayNotDestroy(t *testing.T) {
	inBubble(t, func(w *world) {
		r := w.Write("", "mine.txt", "work\n")
		_, err := w.SetGoal(w.Context(), r, wire.Goal{Goal: "tidy", Criteria: []wire.Criterion{{Text: "gone", Command: "rm mine.txt"}}})
		if err == nil || !strings.Contains(err.Error(), "cannot be run unattended") || r.Agent.Goal() != nil {
			t.Error(err)
		}
	})
}
