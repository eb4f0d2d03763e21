package scheduler_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"squiggle/internal/agent/agenttest"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
	"squiggle/lint"
)

const limit = 3 * time.Second

type world struct{ *agenttest.World }

func inBubble(t *testing.T, test func(world)) {
	synctest.Test(t, func(t *testing.T) { test(world{agenttest.New(t, map[string]string{"a.txt": "bad old\n"})}) })
}

// settles checks how long a wait takes, and which files are then pending.
func (w world) settles(a ledger.Agent, insist bool, takes time.Duration, files ...string) scheduler.Pending {
	w.Helper()
	start := time.Now()
	pending := w.Scheduler.Settle(w.Context(), a, w.Checkers, scheduler.Wait{From: start, Limit: limit, Insist: insist})
	var got []string
	for _, overdue := range pending {
		got = append(got, overdue.Paths...)
	}
	if took := time.Since(start); took != takes || !slices.Equal(got, files) {
		w.Fatalf("after %v, pending are %v; want %v after %v", took, got, files, takes)
	}
	return pending
}

func (w world) hasOpen(a ledger.Agent, want ...string) {
	w.Helper()
	var got []string
	for _, f := range a.Open(nil) {
		got = append(got, f.Message)
	}
	if !slices.Equal(got, want) {
		w.Errorf("open are %q, want %q", got, want)
	}
}

func TestAWaitEndsWithTheCheckAndNothingIsCheckedTwice(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(time.Second))
		a := w.Write("", "a.txt", "bad old\nbad new\n").Agent
		w.settles(a, false, time.Second)
		w.hasOpen(a, "bad new")
		w.settles(a, true, 0)
		w.Scheduler.Invalidate(a, "a call")
		w.settles(a, false, time.Second)
	})
}

func TestAnInvalidationDuringACheckIsNeitherLostNorTakenForATimeout(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(time.Second))
		a := w.Write("", "b.txt", "bad\n").Agent
		time.AfterFunc(time.Second/2, func() { w.Scheduler.Invalidate(a, "a download") })
		w.settles(a, false, time.Second)
		w.settles(a, false, time.Second)
		w.settles(a, false, 0)
	})
}

func TestOnlyAStopWaitsTwiceForTheSameWork(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(5 * time.Second))
		a := w.Write("", "b.txt", "bad\n").Agent
		if skips := w.settles(a, false, limit, "b.txt").Skips("later"); len(skips) != 1 || skips[0].Reason != "fake gave no answer in 3s; later" {
			t.Error(skips)
		}
		if skips := w.settles(a, false, 0, "b.txt").Skips("later"); len(skips) > 0 {
			t.Error("said again:", skips)
		}
		w.settles(a, true, 2*time.Second)
		w.hasOpen(a, "bad")
	})
}

func TestStepsGiveUpAfterTwoTimeoutsUntilTheCheckerIsQuick(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(time.Minute))
		a := w.Write("", "b.txt", "1").Agent
		w.settles(a, false, limit, "b.txt")
		time.Sleep(time.Hour)
		w.Write("", "b.txt", "2")
		if skips := w.settles(a, false, limit, "b.txt").Skips(""); !strings.Contains(skips[0].Reason, "only the stop waits") {
			t.Error(skips)
		}
		time.Sleep(time.Hour)
		w.Checkers.Takes.Store(int64(time.Second))
		w.Write("", "b.txt", "3")
		w.settles(a, false, 0, "b.txt")
		time.Sleep(time.Hour)
		w.Write("", "b.txt", "4")
		w.settles(a, false, time.Second)
	})
}

func TestWithNoDaemonASlowCheckerIsLeftToTheStop(t *testing.T) {
	inBubble(t, func(w world) {
		w.Scheduler = scheduler.New(w.Background, false)
		a := w.Write("", "b.txt", "bad").Agent
		a.SetSlow("fake", true)
		w.settles(a, false, 0, "b.txt")
		synctest.Wait()
		if n := w.Checkers.Checks.Load(); n != 0 {
			t.Error(n, "checks ran")
		}
		w.settles(a, true, 0)
		w.hasOpen(a, "bad")
	})
}

func TestASpeculationServesOnlyTheSameJob(t *testing.T) {
	inBubble(t, func(w world) {
		const takes = 50 * time.Millisecond
		w.Checkers.Takes.Store(int64(takes))
		a := w.Write("", "b.txt", "good").Agent
		w.settles(a, false, takes)

		w.Write("", "b.txt", "bad one")
		w.Scheduler.Speculate(a, w.Checkers, w.Tracker.Sync())
		time.Sleep(takes)
		w.hasOpen(a)
		w.settles(a, false, 0)
		w.hasOpen(a, "bad one")

		w.Write("", "b.txt", "bad two")
		w.Scheduler.Speculate(a, w.Checkers, w.Tracker.Sync())
		time.Sleep(takes)
		w.Write("", "b.txt", "good again")
		w.settles(a, false, takes)
		w.hasOpen(a)
	})
}

func TestASubagentsRunningCheckPassesToItsParent(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(5 * time.Second))
		main, sub := w.Event("", wire.Prompt).Agent, w.Write("sub", "b.txt", "bad").Agent
		w.Scheduler.Retire(w.Context(), sub, w.Checkers, time.Now(), limit)
		w.Checkers.Takes.Store(0)
		w.settles(main, true, 0)
		time.Sleep(time.Minute) // in which the subagent's own check ends, and must add nothing
		w.hasOpen(main, "bad")
	})
}

func TestAUsersSaveDuringACheckIsNotTheAgents(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(4 * time.Second))
		a := w.Write("", "b.txt", "bad mine\n").Agent
		w.settles(a, false, limit, "b.txt")
		testenv.Write(w, w.Root, map[string]string{"b.txt": "bad theirs\nbad mine\n"})
		w.Tracker.Sync()
		w.Checkers.Takes.Store(0)
		w.settles(a, true, time.Second)
		if open := a.Open(nil); len(open) != 1 || open[0].Line != 2 {
			t.Error(open)
		}
	})
}

func TestABugInACheckerIsNamedAndEndsNothing(t *testing.T) {
	inBubble(t, func(w world) {
		a := w.Write("", "b.txt", "panic").Agent
		w.settles(a, false, 0)
		if news, _ := a.Tell("", nil); len(news.Skipped) != 1 || !strings.Contains(news.Notes[0], "squiggle has a bug") {
			t.Errorf("%+v", news)
		}
		w.Write("", "b.txt", "good")
		w.settles(a, false, 0)
	})
}

// wide finds one error in a second if the answer is due, and otherwise two in a minute.
type wide struct {
	*agenttest.Checkers
	lint.Checker
}

func (w wide) Named(string) lint.Checker { return w }

func (w wide) Check(_ context.Context, in lint.Request) (result lint.Result, _ error) {
	if in.Earlier {
		return result, nil
	}
	result.Diagnostics = []lint.Diagnostic{{Path: "b.txt", Line: 1, Message: "first"}, {Path: "c.txt", Line: 1, Message: "second"}}
	if in.Due.IsZero() {
		time.Sleep(time.Minute)
		return result, nil
	}
	time.Sleep(time.Until(in.Due))
	return lint.Result{Diagnostics: result.Diagnostics[:1], Skipped: []lint.Skip{{Path: "c.txt", Retry: true, Deferred: true}}}, nil
}

func TestTheFirstErrorsOfAWideChangeComeWithinTheWait(t *testing.T) {
	inBubble(t, func(w world) {
		a, checkers := w.Write("", "b.txt", "wide\n").Agent, wide{w.Checkers, w.Checkers.Named("fake")}
		pending := w.Scheduler.Settle(w.Context(), a, checkers, scheduler.Wait{From: time.Now(), Limit: limit})
		if news, _ := a.Tell("", pending.Checkers()); len(news.New) != 1 || len(news.Skipped) != 1 || !news.Incomplete {
			t.Errorf("the first news is %+v", news)
		}
		pending = w.Scheduler.Confirm(w.Context(), a, checkers, time.Now(), time.Hour)
		if news, _ := a.Tell("", pending.Checkers()); len(news.New) != 1 || len(news.Still) != 1 || news.Incomplete {
			t.Errorf("the next is %+v", news)
		}
	})
}
