package service

import (
	"cmp"
	"slices"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/fspath"
	"squiggle/internal/shell"
	"squiggle/internal/tools/edit"
	"squiggle/internal/wire"
)

func (r *request) event(e wire.Event) (reply wire.Reply) {
	var (
		agent   *ledger.Agent
		batches bool
	)
	e = r.narrow(e)
	r.locked(func() {
		var session *ledger.Session
		session, agent = r.enter(e)
		batches = session.Batches
	})

	r.journalEvent(e)

	switch e.Kind {
	case wire.SessionStart:
		reply.Text = r.greet(agent, e.Start)
	case wire.BeforeCall:
		reply = r.beforeCall(agent, e)
	case wire.AfterCall:
		if reply.Text = r.countFailures(agent, e.Calls); !batches {
			reply.Text = report.Join(r.afterBatch(agent, e, report.HookBudget-len(reply.Text)), reply.Text)
		}
	case wire.AfterBatch:
		reply.Text = r.afterBatch(agent, e, report.HookBudget)
	case wire.Prompt, wire.TaskDone:
		reply.Text = r.news(agent, "", report.HookBudget)
	case wire.TurnStop:
		if e.Alone {
			r.retireAll(agent.Session)
		}
		reply = r.stop(agent)
	case wire.AgentStop:
		r.handOver(agent)
	}
	for _, note := range r.checkers.Withheld() {
		if (e.Kind == wire.AfterCall || e.Kind == wire.AfterBatch) && fspath.FirstTime(r.root+note) {
			r.person = report.Join(r.person, "squiggle: "+note)
		}
	}
	reply.Person = report.Join(reply.Person, r.person)
	reply.Text = report.Join(reply.Text, r.guides(agent, e, batches, reply.Text))
	r.locked(func() {
		if e.Kind == wire.SessionEnd {
			r.ledger.End(r.Caller.Session)
			r.forgetRunners()
		}
		r.save(reply.Text != "")
	})
	return reply
}

// line reads a command once for a request.
func (r *request) line(call wire.Call) *shell.Line {
	if r.lines[call.Command] == nil {
		if r.lines == nil {
			r.lines = map[string]*shell.Line{}
		}
		r.lines[call.Command] = shell.Read(call.Command)
	}
	return r.lines[call.Command]
}

// narrow makes the commands that are known to write nothing claim nothing.
func (r *request) narrow(e wire.Event) wire.Event {
	e.Calls = slices.Clone(e.Calls)
	for i, call := range e.Calls {
		if r.line(call).ReadOnly() {
			e.Calls[i].Reach = wire.NoFiles
		}
	}
	return e
}

// enter puts an event in the ledger. It needs mu.
func (r *request) enter(e wire.Event) (*ledger.Session, *ledger.Agent) {
	session, agent := r.ledger.Agent(r.Caller.Session, r.Caller.Agent, time.Now())
	session.Hooked, session.Batches = true, session.Batches || e.Kind == wire.AfterBatch
	r.account(e, session, agent)
	return session, agent
}

// account updates the claims, around a look at what has changed. It needs mu.
func (r *request) account(e wire.Event, session *ledger.Session, agent *ledger.Agent) {
	broken := e.Kind == wire.Prompt || e.Kind == wire.SessionEnd || e.Kind == wire.SessionStart && e.Start != wire.Compacted
	if broken {
		session.Interrupt()
	}
	if e.Kind == wire.AfterCall {
		for _, call := range e.Calls {
			r.claimLate(agent, call)
		}
	}
	if e.Kind == wire.BeforeCall {
		for _, call := range e.Calls {
			for _, path := range r.inWorkspace(call.Paths) {
				if call.Reach == wire.NamedFiles {
					r.ws.Track(path)
				}
			}
		}
	}
	// Reads start and end no claim, and an agent at rest has no news, so a costly look can wait.
	if onlyReads := len(e.Calls) > 0 && stepOf(e) == "" && e.Kind != wire.TaskDone; !onlyReads || !agent.AtRest() || !r.ws.Costly() {
		r.sync()
	}
	r.fresh = false
	if broken {
		for _, a := range session.Agents {
			a.EndCalls()
		}
	}

	switch e.Kind {
	case wire.BeforeCall:
		for _, call := range e.Calls {
			if claim, ok := r.claimFor(call); ok {
				agent.Claim(claim)
				r.startWhenWritten(agent, call, claim)
			}
		}
	case wire.AfterCall:
		for _, call := range e.Calls {
			r.endCall(session, agent, call)
		}
		if session.Batches && r.options.Resident && stepOf(e) != "" {
			r.startAhead(agent, "", r.now, nil)
		}
	case wire.TaskDone:
		for other := range r.ledger.Agents() { // a subagent's task is announced to its parent
			for _, call := range e.Calls {
				other.Release(call.ID)
			}
		}
	case wire.Prompt:
		agent.Prompt()
	case wire.AfterBatch, wire.TurnStop, wire.AgentStop:
		agent.EndCalls()
	}
}

func (r *request) claimFor(call wire.Call) (ledger.Claim, bool) {
	claim := ledger.Claim{Call: call.ID, Tool: call.Tool, Since: time.Now(), Background: call.Background}
	claim.Stashes, claim.Pops = r.line(call).Stash()
	moved, copied := r.line(call).Relocated()
	// The copy of a secret may become the only one, and undo does not keep it.
	claim.Moves = claim.Stashes || claim.Pops || len(moved) > 0 || slices.ContainsFunc(copied, access.MayBeSecret)
	if call.Reach == wire.NamedFiles {
		claim.Paths = r.inWorkspace(call.Paths)
	}
	return claim, call.Reach == wire.AnyFiles || len(claim.Paths) > 0
}

// readStash tells the claims of commands that pop what the stash holds, while it still does.
func (r *request) readStash(agent *ledger.Agent, calls []wire.Call) {
	for _, call := range calls {
		if _, pops := r.line(call).Stash(); pops {
			stash := r.ws.Stash()
			r.locked(func() {
				if claim := agent.ClaimOf(call.ID); claim != nil {
					claim.Stash = stash
				}
			})
		}
	}
}

// claimLate claims for a call whose start was not seen: its hook is not wired, or failed.
func (r *request) claimLate(agent *ledger.Agent, call wire.Call) {
	claim, ok := r.claimFor(call)
	if !ok || agent.ClaimOf(call.ID) != nil {
		return
	}
	claim.Blind = len(claim.Paths) == 0
	if r.fresh {
		claim.Since = claim.Since.Add(-call.Took)
		r.suspectCall(agent, claim)
	}
	agent.Claim(claim)
}

func (r *request) endCall(session *ledger.Session, agent *ledger.Agent, call wire.Call) {
	switch claim := agent.ClaimOf(call.ID); {
	case claim == nil:
	case call.Background:
		claim.Background = true
	case len(claim.Paths) > 0 && session.Batches:
		claim.Ended = true
	default:
		session.Adopt(claim.Made...)
		agent.Release(call.ID)
	}
	if call.Reach == wire.NamedFiles && !call.Failed { // perhaps of a file that is ignored, or elsewhere
		agent.Loops.Changed()
	}
	// What mends a squiggle may be no concern of its checker's: a download, or an embedded file.
	for _, lane := range agent.Lanes {
		if call.Reach != wire.NoFiles && !lane.Slow {
			r.runner(lane).doubt(call.ID)
		}
	}
}

// stepOf names the step that an event ends by its last call that could change files. It is empty if there is none.
func stepOf(e wire.Event) (step string) {
	for _, call := range e.Calls {
		if call.Reach != wire.NoFiles {
			step = "call " + call.ID
		}
	}
	return step
}

// afterBatch gives the news, and explains the edits that the host could not place.
func (r *request) afterBatch(agent *ledger.Agent, e wire.Event, budget int) string {
	var missed []edit.Edit
	var loops string
	for _, call := range e.Calls {
		if call.Missed != nil {
			missed = append(missed, edit.Edit(*call.Missed))
			loops = cmp.Or(r.countMiss(agent, missed[len(missed)-1]), loops)
		}
	}
	if len(missed) == 0 {
		return r.news(agent, stepOf(e), budget)
	}
	budget -= len(loops)
	return report.Join(r.explain(r.news(agent, stepOf(e), budget/2), missed, budget), loops)
}

// explain adds to a text why some edits missed.
func (r *request) explain(text string, missed []edit.Edit, budget int) string {
	const least = 450 // below this, an explanation has no room for the text to send
	for i, miss := range missed {
		left := budget - len(text)
		if left < least {
			return report.Join(text, report.Unexplained(len(missed)-i))
		}
		share := min(left, max(least, left/(len(missed)-i))) - len(report.Unexplained(len(missed)))
		repeat := r.misses.Repeat(r.agentKey(), miss)
		if why := edit.Explain(r.files(false), miss, share-len(repeat)-len("\nsquiggle: \n")); why != "" {
			text = report.Join(text, "squiggle: "+edit.WithNote(why, repeat))
		}
	}
	return text
}

// agent finds or adds the caller.
func (r *request) agent() (agent *ledger.Agent) {
	r.locked(func() { _, agent = r.ledger.Agent(r.Caller.Session, r.Caller.Agent, time.Now()) })
	return agent
}

func (r *request) agentKey() string { return r.Caller.Session + "/" + r.Caller.Agent }

// retireAll ends the subagents that were interrupted, and so never said that they had stopped.
func (r *request) retireAll(session string) {
	var subs []*ledger.Agent
	r.locked(func() {
		for a := range r.ledger.Agents() {
			if a.Session == session && a.ID != "" {
				subs = append(subs, a)
			}
		}
	})
	for _, sub := range subs {
		r.handOver(sub)
	}
}

// handOver passes a subagent's squiggles to its parent, once both lists are at the present.
func (r *request) handOver(sub *ledger.Agent) {
	var main *ledger.Agent
	r.locked(func() { _, main = r.ledger.Agent(r.Caller.Session, "", time.Now()) })
	r.review(sub) // for the person's list
	r.settle(sub, true)
	r.settle(main, false)
	r.locked(func() {
		for _, lane := range sub.Lanes {
			r.runner(lane).recall(lane, r.now)
		}
		if session := r.ledger.Sessions[r.Caller.Session]; session != nil {
			session.Retire(sub.ID)
		}
		r.doubt(main)
		r.forgetRunners()
	})
}
