package scheduler

import (
	"context"
	"slices"
	"time"

	"squiggle/internal/advice"
	"squiggle/internal/agent/ledger"
	"squiggle/lint"
)

// A worker does the jobs of one agent for one checker, one at a time.
type worker struct {
	workerKey
	running bool
	tool    lint.Checker // as of the agent's last request
	// wanted counts the times that the results were asked for and were out of date, and done is the count that they answer.
	done, wanted int
	// tick is the checker's as of the last such time or job, and stale says that the results are out of date at any tick.
	tick     int
	stale    bool
	progress chan struct{} // closed, and replaced, after each job

	// due, unless it is zero, is when the next job should leave the rest of a wide change to the one after it.
	// begun is the count that such a job has answered with the first errors.
	due   time.Time
	begun int

	// timedOut is set once a wait for wanted has.
	timedOut bool
	// timeouts counts those of steps since a check of changes last took less than limit.
	timeouts int
	limit    time.Duration

	took        time.Duration // by the last comparison that had changes
	speculation *speculation
	speculating bool // one is running, though perhaps no longer wanted
}

func (w *worker) want(queue ledger.QueueStatus, tool lint.Checker) {
	if w.stale || w.tick != queue.Tick {
		w.wanted++
	}
	if queue.Idle {
		w.done = w.wanted
	}
	w.timedOut = w.timedOut && w.tick == queue.Tick
	w.tick, w.stale, w.tool = queue.Tick, false, tool
}

func (w *worker) behind() bool { return w.done < w.wanted }

// tooSlow reports whether steps have given up on waiting. The first timeout may be for a cold start.
func (w *worker) tooSlow() bool { return w.timeouts >= 2 }

// invalidate keeps a speculation that began within the call, once the call had done all that it would.
func (w *worker) invalidate(call string) {
	w.stale = true
	if call == "" || w.speculation != nil && w.speculation.call != call {
		w.speculation = nil
	}
}

func (s *Scheduler) work(ctx context.Context, w *worker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for w.behind() && ctx.Err() == nil {
		job := w.agent.Begin(w.checker)
		if job == nil { // the agent has ended
			break
		}
		tool, guess, wanted, due := w.tool, w.speculation, w.wanted, time.Time{}
		if job.Last {
			due = w.due
		}
		w.speculation, w.tick, w.stale, w.due = nil, job.Tick, false, time.Time{}
		s.mu.Unlock()
		c := s.run(ctx, tool, job, guess, due)
		s.mu.Lock()
		if len(job.Paths()) > 0 {
			w.took = c.took
			if c.took < w.limit {
				w.timeouts = 0
			}
		}
		switch {
		case !job.Last || ctx.Err() != nil:
		case slices.ContainsFunc(c.out.Skipped, func(skip lint.Skip) bool { return skip.Deferred }):
			w.begun = wanted
		default:
			w.done = max(w.done, wanted)
		}
		w.signal()
	}
	w.running = false
	w.signal()
}

func (w *worker) signal() {
	close(w.progress)
	w.progress = make(chan struct{})
}

// run ends a job, and gives its comparison.
func (s *Scheduler) run(ctx context.Context, tool lint.Checker, job *ledger.Job, guess *speculation, due time.Time) (c comparison) {
	if guess.fits(job) {
		<-guess.done
		c = guess.result
	} else {
		c = s.compare(ctx, tool, job, due)
	}
	switch {
	case ctx.Err() != nil:
		job.Abandon()
	case c.err != nil:
		job.Fail(tool.Name() + " failed: " + c.err.Error())
	default:
		job.Finish(c.out)
	}
	return c
}

type comparison struct {
	out  lint.Outcome
	err  error
	took time.Duration
}

func (s *Scheduler) compare(ctx context.Context, tool lint.Checker, job *ledger.Job, due time.Time) (c comparison) {
	defer s.background.Recover(&c.err)
	start, change := time.Now(), job.Change()
	change.Due = due
	c.out, c.err = advice.Compare(ctx, tool, change)
	c.took = time.Since(start)
	return c
}
