package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"squiggle/internal/ledger"
	"squiggle/internal/report"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A runner does one agent's checks, one at a time. Its fields need mu.
type runner struct {
	// done is the tick up to which the agent's squiggles are current, and wanted the latest that anyone has waited for.
	done, wanted int
	active       bool
	job          *ledger.Job
	progress     chan struct{} // closed, and replaced, after each job
}

func (s *Service) runner(a *ledger.Agent) *runner {
	if s.runners[a] == nil {
		s.runners[a] = &runner{progress: make(chan struct{})}
	}
	return s.runners[a]
}

// forgetRunners drops the runners of agents that have left the ledger.
func (s *Service) forgetRunners() {
	live := slices.Collect(s.ledger.Agents())
	maps.DeleteFunc(s.runners, func(a *ledger.Agent, _ *runner) bool { return !slices.Contains(live, a) })
}

// recall puts a running job back in the agent's queue, and stops the runner.
func (run *runner) recall(a *ledger.Agent, now *workspace.Snapshot) {
	if run.job != nil {
		a.Abandon(run.job, now)
	}
	run.job, run.wanted = nil, 0
}

// settle checks an agent's changes and open squiggles, and reports whether that ended within the wait.
// If not, the work goes on.
func (r *request) settle(a *ledger.Agent) bool {
	r.mu.Lock()
	run, tick := r.runner(a), r.tick
	if len(a.Queue) == 0 && len(a.Open) == 0 && !run.active {
		run.done = tick
	}
	if run.wanted = tick; run.done < tick && !run.active && r.ctx.Err() == nil {
		run.active = true
		checker := r.checker()
		r.background.Go(func() { r.Service.work(a, run, checker) })
	}
	r.mu.Unlock()

	ctx, cancel := context.WithDeadline(r.ctx, r.deadline)
	defer cancel()
	for {
		r.mu.Lock()
		done, progress := run.done >= tick, run.progress
		r.mu.Unlock()
		if done || ctx.Err() != nil {
			return done
		}
		select {
		case <-progress:
		case <-ctx.Done():
		}
	}
}

func (s *Service) work(a *ledger.Agent, run *runner, checker lint.Checker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for run.done < run.wanted && s.ctx.Err() == nil {
		job, tick := a.Begin(s.now), s.tick
		run.job = job
		s.mu.Unlock()
		out, err := s.compare(s.ctx, checker, job.Change)
		s.mu.Lock()

		switch {
		case run.job != job: // recalled
		case s.ctx.Err() != nil:
			a.Abandon(job, s.now)
		case err != nil:
			s.toolchain = toolchain{} // its caches may be at fault
			a.Finish(job, job.Failed(err.Error()), s.now)
		default:
			a.Finish(job, out, s.now)
		}
		if run.job == job && job.Last && s.ctx.Err() == nil {
			run.done = tick
		}
		run.job = nil
		close(run.progress)
		run.progress = make(chan struct{})
	}
	run.active = false
}

func (s *Service) compare(ctx context.Context, checker lint.Checker, change func() lint.Change) (out lint.Outcome, err error) {
	defer s.survive(&err)
	return lint.Compare(ctx, checker, change())
}

// news waits for an agent's checks, and words what it has not been told.
func (r *request) news(a *ledger.Agent, step bool, budget int) (text string) {
	current := r.settle(a)
	style := r.style(budget)
	r.locked(func() {
		a.Notes = append(a.Notes, r.troubles...)
		var news ledger.News
		var retract func()
		if current {
			news, retract = a.Tell(step)
		} else {
			news, retract = a.TellNotices()
			if step {
				news.Skipped = append(news.Skipped, r.overdue(a, "the result will follow")...)
			}
		}
		r.retract = append(r.retract, retract)
		text = style.News(news)
	})
	return text
}

// overdue names the files whose check did not end in time. It needs mu.
func (r *request) overdue(a *ledger.Agent, then string) (list []lint.Skip) {
	paths := a.Unchecked()
	if job := r.runner(a).job; job != nil {
		paths = append(paths, job.Paths()...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if isCode(path) {
			list = append(list, lint.Skip{Path: path, Reason: fmt.Sprintf("no answer in %v; %s", r.Wait.Round(time.Millisecond), then)})
		}
	}
	return list
}

func (r *request) style(budget int) report.Style {
	return report.Style{Show: r.show, Hidden: r.policy.Hidden, Budget: budget, More: "run_checks or `squiggle check` lists them"}
}
