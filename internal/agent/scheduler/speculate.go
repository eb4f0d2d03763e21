package scheduler

import (
	"context"
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/workspace"
)

// A speculation is a comparison made while the host is still on its way to asking for it. It records
// nothing, since more may change first, and only serves a job that turns out to be the same.
type speculation struct {
	call   string // set if it began within that call
	job    *ledger.Job
	done   chan struct{} // closed once result is set
	result comparison
}

// fits reports whether the comparison is the one that a job needs. s may be nil.
func (s *speculation) fits(job *ledger.Job) bool { return s != nil && s.job.Same(job) }

// quick bounds the checks that are worth making on the chance that nothing else changes.
const quick = 100 * time.Millisecond

// SpeculateOnWrite speculates once the host's edit tool has written the files of a call.
// The changes are only peeked at: until the call has ended, they may be those of a user who then denies it.
func (s *Scheduler) SpeculateOnWrite(a ledger.Agent, checkers Checkers, ws *workspace.Workspace, call string, paths []string) {
	written := ws.Written(paths)
	if written == nil {
		return
	}
	s.background.Go(func(ctx context.Context) {
		select {
		case <-written:
		case <-ctx.Done():
			return
		}
		if slices.ContainsFunc(a.Claims(), func(c ledger.Claim) bool { return c.Call == call && !c.Ended }) {
			now, changes := ws.Peek()
			edits := slices.DeleteFunc(changes, func(c workspace.Change) bool { return !slices.Contains(paths, c.Path) })
			s.speculate(a, checkers, call, now, edits)
		}
	})
}

// Speculate starts an agent's quick checks of the present.
func (s *Scheduler) Speculate(a ledger.Agent, checkers Checkers, now *workspace.Snapshot) {
	s.speculate(a, checkers, "", now, nil)
}

// speculate also takes some edits that the ledger does not have yet.
func (s *Scheduler) speculate(a ledger.Agent, checkers Checkers, call string, now *workspace.Snapshot, edits []workspace.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, queue := range a.Queues() {
		w, tool := s.worker(a, queue.Checker), checkers.Named(queue.Checker)
		if !s.resident || tool == nil || w.running || w.speculating || w.took == 0 || w.took > quick {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(edits), func(c workspace.Change) bool { return !tool.Concerns(c.Path) })
		if queue.Idle && len(own) == 0 {
			continue
		}
		job := a.Predict(queue.Checker, now, own)
		if job == nil || w.speculation.fits(job) {
			continue
		}
		guess := &speculation{call: call, job: job, done: make(chan struct{})}
		w.speculation, w.speculating = guess, true
		s.background.Go(func(ctx context.Context) {
			guess.result = s.compare(ctx, tool, job, time.Time{})
			s.mu.Lock()
			defer s.mu.Unlock()
			w.speculating = false
			close(guess.done)
		})
	}
}
