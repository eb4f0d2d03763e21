package service

import (
	"slices"
	"time"

	"squiggle/internal/ledger"
	"squiggle/internal/report"
	"squiggle/internal/wire"
	"squiggle/lint"
)

// stop is the gate on "done".
func (r *request) stop(agent *ledger.Agent) (reply wire.Reply) {
	var (
		session       *ledger.Session
		changed, busy bool
	)
	r.locked(func() {
		session, _ = r.ledger.Agent(agent.Session, agent.ID, time.Now())
		changed, busy = agent.Gate.Changed, session.Busy(time.Now())
	})
	if !changed {
		return reply
	}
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
		return reply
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
		if reply.Hold = agent.Gate.Hold(ledger.Findings{Squiggles: open, Failures: trial.Failures(), Questions: len(trial.Questions) > 0}, r.settings.Limits.Holds); reply.Hold {
			agent.TellAnswerable(late)
			r.asked(session.Goal, trial)
			reply.Text = style.Hold(report.Findings(open), trial)
			return
		}
		// What could not be run is said once, and not after every turn.
		trial.Tests = slices.DeleteFunc(trial.Tests, func(v ledger.Verification) bool {
			if v.Unchecked && !agent.FirstTime("unverified", v.Text) {
				tried = false
				return true
			}
			return false
		})
		reply.Person = report.Join(style.LetGo(report.Findings(open), trial, hidden), style.Notices(r.overdue(agent, late, "the agent was let go"), nil))
		session.Silenced = nil
		if tried && !slices.ContainsFunc(trial.Tests, func(v ledger.Verification) bool { return !v.Passed() }) {
			session.Unverified = nil
		}
		if tried && session.Goal.Open() && len(open)+len(trial.Failures())+len(session.Goal.Unmet()) == 0 {
			session.Goal.Done = true
		}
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
