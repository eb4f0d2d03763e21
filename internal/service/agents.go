package service

import (
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/wire"
)

// greet gives the note to an agent that has lost its context, and names a goal that was left over to one that starts.
func (r *request) greet(agent *ledger.Agent, start wire.Start) (text string) {
	if start == wire.Fresh {
		r.locked(func() { text = report.LeftOver(r.ledger.LeftOver(agent.Session)) })
		return text
	}
	late := r.settle(agent, true)
	r.locked(func() {
		text = r.style(report.NoteBudget).Note(r.standing(agent, late))
		agent.TellAnswerable(late)
	})
	return text
}

// standing describes an agent. It needs mu.
func (r *request) standing(a *ledger.Agent, late []*ledger.Lane) report.Standing {
	s := report.Standing{Agent: a, Open: report.Findings(a.Answerable(late)), Unchecked: len(late) > 0}
	if session := r.ledger.Sessions[a.Session]; session != nil && a.ID == "" {
		s.Goal, s.Verified, s.Ended = session.Goal, session.Verified, session.Ended
	}
	return s
}

// agents is `squiggle status` for this workspace. Besides the live agents, it shows those that left a goal unfinished.
func (r *request) agents() (text string) {
	var list []*ledger.Agent
	r.locked(func() {
		r.sync()
		list = r.ledger.Live(time.Now())
		for _, session := range r.ledger.Sessions {
			if main := session.Agents[""]; main != nil && session.Goal.Open() && !slices.Contains(list, main) {
				list = append(list, main)
			}
		}
	})
	for _, a := range list {
		late := r.settle(a, true)
		r.locked(func() { text = report.Join(text, r.style(report.ToolBudget).Status(r.standing(a, late), time.Now())) })
	}
	return text
}

// rivals tells an agent of the files that it is about to edit and that another has just changed. It needs mu.
func (r *request) rivals(agent *ledger.Agent, calls []wire.Call) (text string) {
	const most = 3
	var notes []string
	for _, call := range calls {
		if call.Reach != wire.NamedFiles {
			continue
		}
		for _, path := range r.inWorkspace(call.Paths) {
			if len(notes) == most {
				break
			}
			if other := r.ledger.Rival(agent, path, time.Now()); other != nil {
				notes = append(notes, report.Rival(r.show(path), r.standing(other, nil), time.Since(other.Touched[path])))
			}
		}
	}
	if !r.Caller.HearsBeforeCall() {
		agent.Notes = append(agent.Notes, notes...)
		return ""
	}
	for _, note := range notes {
		text = report.Join(text, "squiggle: "+note)
	}
	return text
}
