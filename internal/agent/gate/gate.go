// Package gate decides whether an agent may say that it is done, and runs the tests and criteria that bear on that.
package gate

import (
	"context"
	"slices"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/message"
	"squiggle/internal/verify"
	"squiggle/lint"
)

// A Gate has no state of its own.
type Gate struct {
	Tracker   *tracker.Tracker
	Scheduler *scheduler.Scheduler
}

// Stop decides on a stop. finish words the decision, and closes the record of the work that was judged.
func (g Gate) Stop(ctx context.Context, r *request.Request) (finish func()) {
	if state := r.Agent.Gate(); !state.Changed && !state.Due {
		return func() {}
	}
	busy := r.Agent.SubagentsBusy()
	wait := scheduler.Wait{From: r.Began, Limit: min(max(r.Wait, r.StopWait), verify.MaxTime), Insist: true}
	pending := g.Scheduler.Settle(ctx, r.Agent, r.Checkers, wait)
	open := r.Agent.Open(pending.Checkers())

	// Tests of code that does not compile, or that a subagent is still writing, would say nothing new.
	var results report.TestResults
	tested := !busy && !slices.ContainsFunc(open, func(f lint.Finding) bool { return f.Kind != lint.Lint })
	if tested {
		results = g.testAtStop(ctx, r)
	}
	if ctx.Err() != nil {
		const text = "not checked: the agent's work (the daemon was stopped or replaced meanwhile)"
		r.TellUser(message.Message{Code: message.NotChecked, Text: text})
		return func() {}
	}

	unchecked, retractSkipped := r.Agent.TellSkipped() // by checks that ended after the last step
	unchecked = append(unchecked, pending.Skips("it is still running")...)
	state, style := r.Agent.Gate(), r.Style(report.HookBudget)
	holding, hold := decide(state, findings{
		squiggles: open, failures: results.Failures(), tested: tested, questions: len(results.Questions) > 0, unchecked: len(unchecked) > 0,
	}, r.Settings.Limits.Holds)
	r.Agent.SetHolding(holding)
	r.OnLost(func() { r.Agent.SetHolding(state.Holding) })
	r.OnLost(retractSkipped)
	r.Reply.Hold, r.Released = hold, !hold
	if hold {
		return func() {
			r.OnLost(r.Agent.TellOpen(pending.Checkers()))
			markAsked(r.Agent, results.Questions, true)
			r.OnLost(func() { markAsked(r.Agent, results.Questions, false) })
			r.Report(style.Hold(open, results, unchecked)...)
			r.TellUser(style.Notices(unchecked, nil)...)
		}
	}
	return func() {
		if tested {
			settle(r.Agent, open, results)
		}
		r.Agent.SetDue(busy || len(pending) > 0)
		left := style.Release(open, newsOf(r.Agent, results, state.Changed))
		r.Reply.User = slices.Concat(left, r.Reply.User, style.Notices(unchecked, nil))
	}
}

func markAsked(a ledger.Agent, questions []string, asked bool) {
	a.UpdateGoal(func(goal *ledger.Goal) {
		for i, c := range goal.Criteria {
			if c.Command == "" && slices.Contains(questions, c.Text) {
				goal.Criteria[i].Met = asked
			}
		}
	})
}

func settle(a ledger.Agent, open []lint.Finding, results report.TestResults) {
	a.Settle(!slices.ContainsFunc(results.Tests, func(v ledger.Verification) bool { return !v.Passed() }))
	a.UpdateGoal(func(goal *ledger.Goal) { goal.Done = len(open)+len(results.Failures())+len(goal.Unmet()) == 0 })
}

// newsOf leaves out what is no failure and has been said, and a goal that nobody has begun on.
func newsOf(a ledger.Agent, results report.TestResults, changed bool) report.TestResults {
	results.Tests = slices.DeleteFunc(results.Tests, func(v ledger.Verification) bool {
		return len(v.Failures) == 0 && v.Text != "" && !a.FirstTime("unverified", v.Text)
	})
	if !changed {
		results.Criteria = nil
	}
	return results
}
