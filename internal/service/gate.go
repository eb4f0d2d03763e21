package service

import (
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/lint"
)

// stop is the gate on "done".
func (r *request) stop(agent *ledger.Agent) (reply wire.Reply) {
	var (
		session            *ledger.Session
		changed, due, busy bool
	)
	r.locked(func() {
		session, _ = r.ledger.Agent(agent.Session, agent.ID, time.Now())
		changed, due, busy = agent.Gate.Changed, agent.Gate.Due, session.Busy(time.Now())
	})
	if !changed && !due {
		return reply
	}
	r.Wait = min(max(r.Wait, r.StopWait), verify.MaxTime)
	r.deadline = r.began.Add(r.Wait)
	r.review(agent)
	late := r.settle(agent, true)
	var open []ledger.Squiggle
	r.locked(func() { open = agent.Answerable(late) })

	// Tests of code that does not compile, or that a subagent is still writing, would say nothing new.
	var trial report.Trial
	tried := !busy && !slices.ContainsFunc(open, func(s ledger.Squiggle) bool { return s.Kind != lint.Lint })
	if tried {
		trial = r.try(session, agent)
	}
	if r.ctx.Err() != nil {
		return wire.Reply{Person: "squiggle: not checked: the agent's work (the daemon was stopped or replaced meanwhile)"}
	}
	var hidden []ledger.Silencing
	r.locked(func() { hidden = slices.Clone(session.Silenced) })
	hidden = r.stillSilenced(session, hidden)

	style := r.style(report.HookBudget)
	r.locked(func() {
		gate := agent.Gate
		r.retract = append(r.retract, func() { agent.Gate = gate })
		if tried && len(trial.Failures()) == 0 {
			agent.Gate.HeldFailures = nil
		}
		unchecked, retract := agent.TellSkipped() // by checks that ended after the last step
		r.retract = append(r.retract, retract)
		unchecked = append(unchecked, r.overdue(agent, late, "it is still running")...)
		reply.Hold = agent.Gate.Hold(ledger.Findings{
			Squiggles: open, Failures: trial.Failures(), Questions: len(trial.Questions) > 0, Unchecked: unchecked,
		}, r.settings.Limits.Holds)
		if reply.Hold {
			agent.TellAnswerable(late)
			r.asked(session.Goal, trial)
			reply.Text, reply.Person = style.Hold(report.Findings(open), trial, unchecked), style.Notices(unchecked, nil)
			return
		}
		passed := !slices.ContainsFunc(trial.Tests, func(v ledger.Verification) bool { return !v.Passed() })
		if tried {
			session.Settle(passed)
		}
		if tried && session.Goal.Open() && len(open)+len(trial.Failures())+len(session.Goal.Unmet()) == 0 {
			session.Goal.Done = true
		}
		// What is no failure is said once, and a goal that nobody has begun on is no news.
		trial.Tests = slices.DeleteFunc(trial.Tests, func(v ledger.Verification) bool {
			return len(v.Failures) == 0 && v.Text != "" && !agent.FirstTime("unverified", v.Text)
		})
		if !changed {
			trial.Criteria = nil
		}
		reply.Person = report.Join(style.LetGo(report.Findings(open), trial, hidden), style.Notices(unchecked, nil))
		session.Silenced, agent.Gate.Due = nil, busy || len(late) > 0
	})
	return reply
}

// asked records that a trial's questions have been put to the model. It needs mu.
func (r *request) asked(goal *ledger.Goal, trial report.Trial) {
	if goal == nil {
		return
	}
	for i := range goal.Criteria {
		if c := &goal.Criteria[i]; c.Command == "" && slices.Contains(trial.Questions, c.Text) {
			c.Met, r.retract = true, append(r.retract, func() { c.Met = false })
		}
	}
}
