// Package scheduler runs the checks that the ledger has queued, with one worker for each agent and checker,
// and decides how long a request waits for them.
package scheduler

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/background"
	"squiggle/lint"
)

// Checkers are those for an agent's toolchains.
type Checkers interface {
	Named(name string) lint.Checker
}

// A Scheduler is safe for concurrent use.
type Scheduler struct {
	background *background.Group
	// resident is set in a daemon. Elsewhere a check that is not waited for ends with the process.
	resident bool

	mu      sync.Mutex // guards the workers, and is never held during a check
	workers map[workerKey]*worker
}

type workerKey struct {
	agent   ledger.Agent
	checker string
}

// New makes a scheduler whose checks run in a group.
func New(group *background.Group, resident bool) *Scheduler {
	return &Scheduler{background: group, resident: resident, workers: map[workerKey]*worker{}}
}

func (s *Scheduler) worker(a ledger.Agent, checker string) *worker {
	key := workerKey{a, checker}
	if s.workers[key] == nil {
		maps.DeleteFunc(s.workers, func(key workerKey, w *worker) bool { return !w.running && !key.agent.Exists() })
		s.workers[key] = &worker{workerKey: key, stale: true, progress: make(chan struct{})}
	}
	return s.workers[key]
}

// A Wait says how long Settle waits.
type Wait struct {
	// It ends Limit after From.
	From  time.Time
	Limit time.Duration
	// Insist also waits for work that a wait has timed out on before, and for a checker that keeps timing out.
	Insist bool
}

// Pending has the checks that did not end within a wait. Their work goes on.
type Pending []Overdue

// Overdue is one checker's.
type Overdue struct {
	Checker string
	Paths   []string
	// Waited is how long it was given. It is known to be late, and was not waited for, unless Awaited is set.
	Waited  time.Duration
	Awaited bool
	// TooSlow says that steps have given up on waiting for this checker.
	TooSlow bool
}

// Checkers names them.
func (p Pending) Checkers() (names []string) {
	for _, o := range p {
		names = append(names, o.Checker)
	}
	return names
}

// Skips names the files of the checks that were waited for. then says what happens next.
func (p Pending) Skips(then string) (list []lint.Skip) {
	for _, o := range p {
		reason := fmt.Sprintf("%s gave no answer in %v; %s", o.Checker, o.Waited.Round(time.Millisecond), then)
		if o.TooSlow {
			reason += ". Until it is quicker, only the stop waits for it"
		}
		for _, path := range o.Paths {
			if o.Awaited {
				list = append(list, lint.Skip{Path: path, Reason: reason})
			}
		}
	}
	return list
}

// Settle checks an agent's changes and open squiggles, and waits for the results.
func (s *Scheduler) Settle(ctx context.Context, a ledger.Agent, checkers Checkers, wait Wait) (pending Pending) {
	type target struct {
		*worker
		count   int
		awaited bool
	}
	var targets []target
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, queue := range a.Queues() {
		checker := checkers.Named(queue.Checker)
		if checker == nil {
			a.DropQueue(queue.Checker)
			continue
		}
		w := s.worker(a, queue.Checker)
		// With no daemon, work that timed out would start again and time out again at every event.
		deferredToStop := queue.Slow && !s.resident && !wait.Insist
		w.want(queue, checker)
		w.due = time.Time{}
		if s.resident && !wait.Insist && w.begun < w.wanted {
			w.due = wait.From.Add(wait.Limit / 3) // To check the earlier version of the first errors takes as long again.
		}
		if w.behind() && !w.running && ctx.Err() == nil && !deferredToStop {
			w.running = true
			s.background.Go(func(ctx context.Context) { s.work(ctx, w) })
		}
		targets = append(targets, target{w, w.wanted, w.behind() && (wait.Insist || !w.timedOut && !w.tooSlow() && !deferredToStop)})
	}

	ctx, cancel := context.WithDeadline(ctx, wait.From.Add(wait.Limit))
	defer cancel()
	for _, t := range targets {
		for t.awaited && t.done < t.count && t.running && ctx.Err() == nil {
			progress := t.progress
			s.mu.Unlock()
			select {
			case <-progress:
			case <-ctx.Done():
			}
			s.mu.Lock()
		}
	}
	for _, t := range targets {
		t.timedOut = t.done < t.count
		if t.timedOut && t.begun == t.count && !wait.Insist {
			continue // The first errors are up to date, and a skip tells of the rest.
		}
		if t.awaited {
			a.SetSlow(t.checker, t.timedOut)
		}
		if t.awaited && t.timedOut && !wait.Insist {
			t.timeouts, t.limit = t.timeouts+1, wait.Limit
		}
		if t.timedOut {
			pending = append(pending, Overdue{t.checker, a.Unchecked(t.checker), wait.Limit, t.awaited, t.tooSlow() && !wait.Insist})
		}
	}
	return pending
}

// Confirm is Settle for a reader who must know where the agent stands. Open squiggles are checked again, and so is what was skipped.
func (s *Scheduler) Confirm(ctx context.Context, a ledger.Agent, checkers Checkers, from time.Time, limit time.Duration) Pending {
	for again := false; ; again = true {
		busy := a.Recheck()
		s.mu.Lock()
		for _, queue := range a.Queues() {
			if w := s.worker(a, queue.Checker); !w.running { // or else its result is yet to come
				w.invalidate("")
			}
		}
		s.mu.Unlock()
		if pending := s.Settle(ctx, a, checkers, Wait{from, limit, true}); again || !busy || len(pending) > 0 {
			return pending
		}
	}
}

// Coverage is that of an agent for which these checks are still running.
func (p Pending) Coverage(a ledger.Agent) ledger.Coverage {
	return ledger.Coverage{Open: a.Open(p.Checkers()), Skipped: a.Skipped(), Pending: p.Skips("it is still running")}
}

// Invalidate has an agent's squiggles checked again though no file has changed: what fixes one may be
// no concern of its checker's, as a download is not. call is the one that has just ended, or "".
func (s *Scheduler) Invalidate(a ledger.Agent, call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, queue := range a.Queues() {
		if call == "" || !queue.Slow {
			s.worker(a, queue.Checker).invalidate(call)
		}
	}
}

// Retire passes a subagent's squiggles to its parent, once both lists are up to date.
func (s *Scheduler) Retire(ctx context.Context, sub ledger.Agent, checkers Checkers, from time.Time, limit time.Duration) {
	s.Settle(ctx, sub, checkers, Wait{from, limit, true})
	s.Settle(ctx, sub.Main(), checkers, Wait{from, limit, false})
	sub.Retire()
	s.Invalidate(sub.Main(), "")
}
