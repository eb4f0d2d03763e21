package service

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/observe"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/sandbox"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// startup is the time in which the workspace's files are listed.
type startup struct {
	done     chan struct{} // closed once err is set
	err      error
	timedOut atomic.Bool // a request has waited for done, and given up

	mu sync.Mutex
	// backlog has the events that were answered meanwhile, until catchUp has taken them.
	backlog []*request.Request
	taken   bool
}

func (u *startup) wait() error {
	<-u.done
	return u.err
}

// endsWithin waits for the listing, unless such a wait has timed out before. A wait for checkers
// that is shorter than the usual one does not apply, since a call with no baseline is blamed on nobody.
func (u *startup) endsWithin(wait time.Duration) bool {
	if u.timedOut.Load() {
		return u.ended()
	}
	select {
	case <-u.done:
		return true
	case <-time.After(max(wait, wire.DefaultWait)):
		u.timedOut.Store(true)
		return false
	}
}

func (u *startup) ended() bool {
	select {
	case <-u.done:
		return true
	default:
		return false
	}
}

// answerEarly answers a hook that must not wait for the listing any longer. It reports false for one that need not, or can.
func (s *Service) answerEarly(ctx context.Context, r *request.Request) bool {
	u := &s.startup
	switch {
	case !s.options.Resident || u.ended():
		return false
	case r.Mend != nil:
		return !u.endsWithin(r.Wait)
	case r.Kind == wire.SessionStart && r.Event.Start == wire.Fresh:
		r.Report(s.leftOver(r.Caller.Session)...)
	case !slices.Contains([]wire.EventKind{wire.Prompt, wire.BeforeCall, wire.AfterCall, wire.AfterBatch}, r.Kind) || u.endsWithin(r.Wait):
		return false
	case r.Kind == wire.BeforeCall:
		judge(ctx, r, nil)
	}
	s.policy.Store(r.Policy)
	s.undo.Observe(r, nil)
	s.undo.Finish(r, nil)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.taken {
		r.Reply = wire.Reply{}
		return false
	}
	ended := func(r *request.Request) bool { return r.Kind != wire.BeforeCall && r.StepName() != "" }
	if ended(r) && !slices.ContainsFunc(u.backlog, func(earlier *request.Request) bool {
		return ended(earlier) && earlier.Caller.Session == r.Caller.Session && earlier.Caller.Agent == r.Caller.Agent
	}) {
		const text = "not checked yet: the project's files are still being listed; the result will follow"
		r.Report(message.Message{Code: message.Pending, Text: text})
	}
	r.Answered = time.Now()
	u.backlog = append(u.backlog, new(*r))
	return true
}

// leftOver names the goal that another session left, from the stored ledger.
func (s *Service) leftOver(session string) message.List {
	data, _ := os.ReadFile(tracker.LedgerFile(s.options.StateDir))
	saved := ledger.New(time.Now)
	_, _ = saved.Decode(data, func(string, string) *workspace.File { return nil }) // if that fails, it has no goal
	return report.LeftOver(saved.LeftOver(session))
}

// catchUp enters the backlog in the ledger and the traces.
func (s *Service) catchUp(traces observe.Observer) {
	s.startup.mu.Lock()
	backlog := s.startup.backlog
	s.startup.backlog, s.startup.taken = nil, true
	s.startup.mu.Unlock()
	for _, r := range backlog {
		r.Agent = s.tracker.Ledger.Agent(r.Caller.Session, r.Caller.Agent)
		if r.Reply.Decision != wire.Deny {
			s.tracker.EnterLate(r)
		}
		traces.Finish(r, s.tracker.Ledger.Now())
	}
}

// adviseTrust tells the user, at the first session in a project, what stays off for want of a sandbox.
func adviseTrust(r *request.Request) {
	if r.Kind != wire.SessionStart {
		return
	}
	if _, err := sandbox.Available(); err != nil && !config.NewReview(r.Root).Trusted && fspath.FirstTime(r.Root+sandbox.TrustAdvice) {
		r.TellUser(message.Message{Text: sandbox.TrustAdvice})
	}
}
