package service

import (
	"os"
	"slices"
	"sync"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/config"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A backlog has the events that were answered before the workspace's files had been listed.
type backlog struct {
	mu     sync.Mutex
	events []answered
	// waited is set once a request has waited for the listing in vain, and taken once catchUp has the events.
	waited, taken bool
}

type answered struct {
	wire.Request
	began  time.Time
	record trace.Record
}

const stillListing = "squiggle: not checked yet: the project's files are still being listed; the result will follow"

// answerEarly answers a hook that must not wait for the listing any longer. It reports false for one that need not, or can.
func (r *request) answerEarly() (reply wire.Reply, ok bool) {
	e, b := r.Event, &r.backlog
	switch {
	case !r.options.Resident || r.isOpen():
		return reply, false
	case r.Mend != nil:
		return reply, !r.opensInTime()
	case e == nil:
		return reply, false
	case e.Kind == wire.SessionStart && e.Start == wire.Fresh:
		reply.Text = r.leftOver()
	case !slices.Contains([]wire.EventKind{wire.Prompt, wire.BeforeCall, wire.AfterCall, wire.AfterBatch}, e.Kind) || r.opensInTime():
		return reply, false
	case e.Kind == wire.BeforeCall:
		reply = Guard(r.ctx, r.Request)
	case stepOf(r.narrow(*e)) != "":
		reply.Text = stillListing
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.ContainsFunc(b.events, func(a answered) bool {
		return a.record.Told == stillListing && a.Caller.Session == r.Caller.Session && a.Caller.Agent == r.Caller.Agent
	}) {
		reply.Text = ""
	}
	if !b.taken {
		b.events = append(b.events, answered{r.Request, r.began, r.traceRecord(reply)})
	}
	return reply, !b.taken
}

// opensInTime waits for the listing, unless someone has done so in vain. A wait for checkers
// that is shorter than the usual one does not apply, since a call with no baseline is blamed on nobody.
func (r *request) opensInTime() bool {
	b := &r.backlog
	b.mu.Lock()
	waited := b.waited
	b.mu.Unlock()
	if waited {
		return false
	}
	select {
	case <-r.opened:
		return true
	case <-time.After(max(r.Wait, wire.DefaultWait)):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waited = true
	return false
}

// leftOver names the goal that another session left, from the stored ledger.
func (r *request) leftOver() string {
	data, _ := os.ReadFile(LedgerFile(r.options.StateDir))
	saved, _, err := ledger.Decode(data, func(string, string) *workspace.File { return nil })
	if err != nil {
		return ""
	}
	return report.LeftOver(saved.LeftOver(r.Caller.Session))
}

// catchUp enters the backlog in the ledger and the traces. The listing may have
// seen what its calls wrote, so those files are compared with the last commit.
func (s *Service) catchUp() {
	s.backlog.mu.Lock()
	events := s.backlog.events
	s.backlog.events, s.backlog.taken = nil, true
	s.backlog.mu.Unlock()
	for _, a := range events {
		r := &request{Request: a.Request, Service: s, settings: config.Load(s.root)}
		r.policy = policyOf(r.Request, r.settings)
		if a.record.Verdict != trace.Deny {
			r.locked(func() { r.enterLate(r.narrow(*a.Event), a.began) })
		}
		r.record(a.record)
	}
}

// enterLate is enter for an event that came before the baseline was taken. It needs mu.
func (r *request) enterLate(e wire.Event, at time.Time) {
	_, agent := r.enter(e)
	for _, call := range e.Calls {
		claim, ok := r.claimFor(call)
		if !ok || e.Kind == wire.AfterBatch {
			continue
		}
		claim.Since = at.Add(-call.Took)
		r.suspectCall(agent, claim)
		if open := agent.ClaimOf(call.ID); open != nil {
			open.Blind = len(open.Paths) == 0
		}
	}
}

func (s *Service) isOpen() bool {
	select {
	case <-s.opened:
		return true
	default:
		return false
	}
}
