package service

import (
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A headStart is a comparison made while the host is still on its way to asking for it. It records
// nothing, since more may change first, and only serves a job that turns out to be the same.
type headStart struct {
	// call is set if it began within that call, once the call had done all that it would.
	call   string
	job    *ledger.Job
	done   chan struct{} // closed once result is set
	result comparison
}

// quick bounds the checks that are worth making on the chance that nothing else changes.
const quick = 100 * time.Millisecond

// startWhenWritten gives a head start once the host's edit tool has written the files that it claims.
// The changes are only peeked at: until the call has ended, they may be those of a person who then denies it.
func (r *request) startWhenWritten(a *ledger.Agent, call wire.Call, claim ledger.Claim) {
	if call.Own || len(claim.Paths) == 0 || len(claim.Paths) != len(call.Paths) {
		return
	}
	written := r.ws.Written(claim.Paths)
	if written == nil {
		return
	}
	s := r.Service
	s.background.Go(func() {
		var err error
		defer s.survive(&err) // the call's end will meet the same fault, and say so
		select {
		case <-written:
		case <-s.ctx.Done():
			return
		}
		s.locked(func() {
			if c := a.ClaimOf(claim.Call); c != nil && !c.Ended {
				now, changes := s.ws.Peek()
				s.startAhead(a, claim.Call, now, slices.DeleteFunc(changes, func(c workspace.Change) bool { return !slices.Contains(claim.Paths, c.Path) }))
			}
		})
	})
}

// startAhead gives an agent's quick lanes a head start, with some edits that the ledger does not have yet. It needs mu.
func (s *Service) startAhead(a *ledger.Agent, call string, now *workspace.Snapshot, edits []workspace.Change) {
	for name, lane := range a.Lanes {
		run, checker := s.runner(lane), s.checkers.Named(name)
		if checker == nil || run.active || run.guessing || run.took == 0 || run.took > quick {
			continue
		}
		edits := slices.DeleteFunc(slices.Clone(edits), func(c workspace.Change) bool { return !slices.Contains(s.checkers.Concerned(c.Path), name) })
		if lane.Idle() && len(edits) == 0 {
			continue
		}
		ahead := &headStart{call: call, job: lane.Peek(now, edits), done: make(chan struct{})}
		if run.ahead.fits(ahead.job) {
			continue
		}
		run.ahead, run.guessing = ahead, true
		s.background.Go(func() {
			ahead.result = s.compare(checker, ahead.job)
			close(ahead.done)
			s.locked(func() { run.guessing = false })
		})
	}
}

// fits reports whether the comparison is the one that a job needs. h may be nil.
func (h *headStart) fits(job *ledger.Job) bool { return h != nil && h.job.Same(job) }

// wait gives the result.
func (h *headStart) wait() comparison {
	<-h.done
	return h.result
}
