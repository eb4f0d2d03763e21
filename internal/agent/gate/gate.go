// Package gate decides whether an agent may say that it is done, and runs the tests and criteria that bear on that.
package gate

import (
	"context"
	"slices"
	"strings"
	"time"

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
	pending := g.Scheduler.Confirm(ctx, r.Agent, r.Checkers, r.Began, min(max(r.Wait, r.StopWait), verify.MaxTime))
	open := r.Agent.Open(pending.Checkers())

	// Tests of code that does not compile, or that a subagent is still writing, would say nothing new.
	var results report.TestResults
	tested := !busy && !slices.ContainsFunc(open, func(f lint.Finding) bool { return f.Kind != lint.Lint })
	if tested {
		results = g.testAtStop(ctx, r)
	}
	if len(open) > 0 && len(pending) == 0 { // the files may have changed during those waits
		g.Tracker.Sync()
		pending = g.Scheduler.Settle(ctx, r.Agent, r.Checkers, scheduler.Wait{From: time.Now(), Limit: r.Wait, Insist: true})
	}
	coverage := pending.Coverage(r.Agent)
	open = coverage.Open
	if ctx.Err() != nil {
		const text = "not checked: the agent's work (the daemon was stopped or replaced meanwhile)"
		r.TellUser(message.Message{Code: message.NotChecked, Text: text})
		return func() {}
	}

	unchecked, retractSkipped := r.Agent.TellSkipped() // by checks that ended after the last step
	unchecked = append(unchecked, coverage.Pending...)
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
			r.TellUser(style.Notices(coverage.Pending, nil)...)
		}
	}
	return func() {
		if tested {
			recordVerdict(r.Agent, open, results)
		}
		blocked := len(open) == 0 && slices.ContainsFunc(coverage.Skipped, func(s lint.Skip) bool { return s.Retry })
		r.Agent.SetDue(busy, len(pending) > 0 || blocked)
		r.Reply.User = append(summarize(r, coverage, results, state), r.Reply.User...)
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

func recordVerdict(a ledger.Agent, open []lint.Finding, results report.TestResults) {
	a.EndVerification(!slices.ContainsFunc(results.Tests, func(v ledger.Verification) bool { return !v.Passed() }))
	a.UpdateGoal(func(goal *ledger.Goal) { goal.Done = len(open)+len(results.Failures())+len(goal.Unmet()) == 0 })
}

// summarize gives the user the turn's news: one line, and what a test run has to add, unless that has been said.
func summarize(r *request.Request, coverage ledger.Coverage, results report.TestResults, state ledger.Gate) message.List {
	if !state.Changed { // so nobody has begun on the goal
		results.Criteria = nil
	}
	shown := results
	if !state.Changed || !state.Due { // so only a failure is news
		shown.Tests = slices.DeleteFunc(slices.Clone(results.Tests), func(v ledger.Verification) bool { return len(v.Failures) == 0 })
	}
	list := r.Style(report.HookBudget).Turn(r.Agent.TakeTurn(), coverage, shown)
	for _, v := range slices.Concat(results.Tests, results.Criteria) {
		if len(v.Failures) == 0 && v.Text != "" && r.Agent.FirstTime("unverified", v.Text) {
			list = append(list, message.Message{Text: strings.TrimSpace(v.Text + "\n" + v.Details)})
		}
	}
	return list
}
