package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A runner does the checks of one lane, one at a time. Its fields need mu.
type runner struct {
	// done is the checker's tick at which the lane was last current, and wanted the latest that anyone has waited for.
	done, wanted int
	active       bool
	job          *ledger.Job
	progress     chan struct{} // closed, and replaced, after each job
	// overran is set once an agent has waited in vain for wanted.
	overran bool
	// vain counts the waits in vain since a check of changes last took less than limit.
	vain  int
	limit time.Duration

	took     time.Duration // by the last comparison that had changes
	ahead    *headStart
	guessing bool // a head start is running, though perhaps no longer wanted
}

// doubt has the lane checked again after a call, or with "" at once, though no file has changed.
func (run *runner) doubt(call string) {
	if run.done = never; call == "" || run.ahead != nil && run.ahead.call != call {
		run.ahead = nil
	}
}

// tooSlow reports whether steps have given up on waiting. The first wait in vain may be for a cold start.
func (run *runner) tooSlow() bool { return run.vain >= 2 }

// never is before any tick.
const never = -1

func (s *Service) runner(lane *ledger.Lane) *runner {
	if s.runners[lane] == nil {
		s.runners[lane] = &runner{done: never, wanted: never, progress: make(chan struct{})}
	}
	return s.runners[lane]
}

// doubt has an agent's lanes checked again, though no file has changed.
func (s *Service) doubt(a *ledger.Agent) {
	for _, lane := range a.Lanes {
		s.runner(lane).doubt("")
	}
}

// forgetRunners drops the runners of lanes that have left the ledger.
func (s *Service) forgetRunners() {
	live := map[*ledger.Lane]bool{}
	for a := range s.ledger.Agents() {
		for _, lane := range a.Lanes {
			live[lane] = true
		}
	}
	maps.DeleteFunc(s.runners, func(lane *ledger.Lane, _ *runner) bool { return !live[lane] })
}

// recall puts a running job back in the lane's queue, and stops the runner.
func (run *runner) recall(lane *ledger.Lane, now *workspace.Snapshot) {
	if run.job != nil {
		lane.Abandon(run.job, now)
	}
	run.job, run.wanted = nil, never
}

// settle checks an agent's changes and open squiggles, and gives the lanes that
// did not end within the wait. Their work goes on. Unless insist is set, it does
// not wait a second time for the same work.
func (r *request) settle(a *ledger.Agent, insist bool) (late []*ledger.Lane) {
	type goal struct {
		*runner
		lane *ledger.Lane
		tick int
		wait bool
	}
	var goals []goal
	r.locked(func() {
		for name, lane := range a.Lanes {
			run, tick, checker := r.runner(lane), r.ticks[name], r.checkers.Named(name)
			if checker == nil { // the settings have dropped it
				delete(a.Lanes, name)
				continue
			}
			if lane.Idle() && !run.active {
				run.done = tick
			}
			run.overran, run.wanted = run.overran && run.wanted == tick, tick
			// With no daemon, work that overran would start again and overrun again at every event.
			run.overran = run.overran || r.putOff(lane) && !insist
			if run.done < tick && !run.active && r.ctx.Err() == nil && (insist || !r.putOff(lane)) {
				run.active = true
				r.background.Go(func() { r.work(a, name, lane, run) })
			}
			goals = append(goals, goal{run, lane, tick, run.done < tick && (insist || !run.overran && !run.tooSlow())})
		}
	})

	ctx, cancel := context.WithDeadline(r.ctx, r.deadline)
	defer cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, g := range goals {
		for g.wait && g.done < g.tick && g.active && ctx.Err() == nil {
			progress := g.progress
			r.mu.Unlock()
			select {
			case <-progress:
			case <-ctx.Done():
			}
			r.mu.Lock()
		}
	}
	for _, g := range goals {
		if g.overran = g.done < g.tick; g.overran {
			late = append(late, g.lane)
		}
		if g.wait {
			g.lane.Slow = g.overran
		}
		if g.wait && g.overran && !insist {
			g.vain, g.limit = g.vain+1, r.Wait
		}
	}
	return late
}

// putOff reports whether a lane is checked only when that is insisted on.
func (r *request) putOff(lane *ledger.Lane) bool { return lane.Slow && !r.options.Resident }

func (s *Service) work(a *ledger.Agent, name string, lane *ledger.Lane, run *runner) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for run.done < run.wanted && s.ctx.Err() == nil {
		job, tick, checker, ahead := lane.Begin(s.now), s.ticks[name], s.checkers.Named(name), run.ahead
		run.job, run.ahead = job, nil
		s.mu.Unlock()
		var c comparison
		if ahead.fits(job) {
			c = ahead.wait()
		} else {
			c = s.compare(checker, job)
		}
		s.mu.Lock()
		if len(job.Paths()) > 0 {
			if run.took = c.took; c.took < run.limit {
				run.vain = 0
			}
		}

		switch {
		case run.job != job: // recalled
		case s.ctx.Err() != nil:
			lane.Abandon(job, s.now)
		case c.err != nil:
			a.Finish(job, job.Failed(name+" failed: "+c.err.Error()), s.now)
		default:
			a.Finish(job, c.out, s.now)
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

type comparison struct {
	out  lint.Outcome
	err  error
	took time.Duration
}

func (s *Service) compare(checker lint.Checker, job *ledger.Job) (c comparison) {
	defer s.survive(&c.err)
	start := time.Now()
	c.out, c.err = lint.Compare(s.ctx, checker, job.Change())
	c.took = time.Since(start)
	return c
}

// news waits for an agent's checks, and words what it has not been told.
func (r *request) news(a *ledger.Agent, step string, budget int) (text string) {
	review := r.review(a)
	var announced []*ledger.Lane
	r.locked(func() {
		for name, lane := range a.Lanes {
			if run := r.runner(lane); run.overran && run.wanted == r.ticks[name] || run.tooSlow() || r.putOff(lane) {
				announced = append(announced, lane)
			}
		}
	})
	late := r.settle(a, false)
	problems := r.checkers.Problems()
	r.locked(func() {
		if step != "" {
			a.Notes = slices.Concat(a.Notes, r.troubles, problems)
		}
		news, retract := a.Tell(step, late)
		late = slices.DeleteFunc(late, func(lane *ledger.Lane) bool { return slices.Contains(announced, lane) })
		news.Skipped = append(news.Skipped, r.overdue(a, late, willFollow)...)
		r.retract = append(r.retract, retract)
		text = r.style(max(budget-len(review), budget/3)).News(news)
	})
	return report.Join(text, review)
}

const willFollow = "its result will follow"

// overdue names the files whose checks did not end in time. It needs mu.
func (r *request) overdue(a *ledger.Agent, late []*ledger.Lane, then string) (list []lint.Skip) {
	for _, name := range slices.Sorted(maps.Keys(a.Lanes)) {
		lane := a.Lanes[name]
		if !slices.Contains(late, lane) {
			continue
		}
		paths := lane.Unchecked()
		if job := r.runner(lane).job; job != nil {
			paths = append(paths, job.Paths()...)
		}
		reason := fmt.Sprintf("%s gave no answer in %v; %s", name, r.Wait.Round(time.Millisecond), then)
		if then == willFollow && r.runner(lane).tooSlow() {
			reason += ". Until it is quicker, only the stop waits for it"
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			list = append(list, lint.Skip{Path: path, Reason: reason})
		}
	}
	return list
}

func (r *request) style(budget int) report.Style {
	return report.Style{Show: r.show, Hidden: r.policy.Hidden, Budget: budget, More: "run_checks or `squiggle check` lists them"}
}

// warmUp prepares the checkers for a session.
func (r *request) warmUp() {
	var err error
	defer r.survive(&err) // the first check will meet the same fault, and say so
	if <-r.opened; r.openErr != nil {
		return
	}
	r.checkers.Adapt(r.Env, true)
	now := r.present()
	r.locked(func() { r.fresh = false })
	r.checkers.Warm(r.Service.ctx, now, "")
}

// warmFor gives the checkers of the files that calls are about to read or edit a head start.
func (r *request) warmFor(calls []wire.Call) {
	var now lint.Tree
	r.locked(func() { now = r.now })
	for _, call := range calls {
		for _, path := range r.inWorkspace(call.Paths) {
			if r.options.Resident {
				r.background.Go(func() {
					var err error
					defer r.survive(&err)
					r.checkers.Warm(r.Service.ctx, now, path)
				})
			}
		}
	}
}
