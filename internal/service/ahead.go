package service

import (
	"time"

	"squiggle/internal/ledger"
)

// A headStart is a comparison made between the end of a call and the end of its batch. It records
// nothing, since another call may follow, and only serves a job that turns out to be the same.
type headStart struct {
	job    *ledger.Job
	done   chan struct{} // closed once result is set
	result comparison
}

// quick bounds the checks that are worth making on the chance that the batch is over.
const quick = 100 * time.Millisecond

// startAhead gives an agent's quick lanes a head start. It needs mu.
func (s *Service) startAhead(a *ledger.Agent) {
	for name, lane := range a.Lanes {
		run, checker := s.runner(lane), s.checkers.Named(name)
		if checker == nil || lane.Idle() || run.active || run.guessing || run.took == 0 || run.took > quick {
			continue
		}
		ahead := &headStart{job: lane.Peek(s.now), done: make(chan struct{})}
		run.ahead, run.guessing = ahead, true
		s.background.Go(func() {
			ahead.result = s.compare(checker, ahead.job)
			close(ahead.done)
			s.locked(func() { run.guessing = false })
		})
	}
}

// serve waits for the comparison, if it is the one that a job needs. h may be nil.
func (h *headStart) serve(job *ledger.Job) (comparison, bool) {
	if h == nil || !h.job.Same(job) {
		return comparison{}, false
	}
	<-h.done
	return h.result, true
}
