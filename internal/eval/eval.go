// Package eval measures whether a change to an agent's harness helped. It runs a suite's tasks
// through real hosts, compares the arms, and replays a recorded session under today's build.
package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
	"squiggle/internal/fspath"
	"squiggle/internal/words"
	"squiggle/internal/workspace/blob"
)

// Options say what part of a suite to run, and how.
type Options struct {
	// Results is the folder of the results.
	Results string
	// Tasks and Arms are globs. None means all.
	Tasks, Arms []string
	// Repeats replaces the suite's, unless it is 0.
	Repeats int
	// Jobs is how many trials run at once.
	Jobs   int
	DryRun bool
	// Out gets the progress. Terminal, if set, is the terminal behind Out, and gets a bar.
	Out, Terminal io.Writer
}

// giveUpAfter is how many trials of an arm may break in a row before the run stops.
const giveUpAfter = 3

// Run runs the trials that have no result yet. It is an error if any is still without one.
func Run(ctx context.Context, s *suite.Suite, o Options) (err error) {
	all, err := plan(ctx, s, o)
	if err != nil {
		return err
	}
	var j *journal
	if !o.DryRun {
		if j, err = openJournal(o.Results); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, j.close()) }()
	}
	earlier, err := readResults(o.Results)
	if err != nil {
		return err
	}
	todo, err := remaining(all, earlier)
	if err == nil {
		err = missingProgram(todo)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(o.Out, "%s to run, %d done before; results go to %s\n", words.Count(len(todo), "trial"), len(all)-len(todo), o.Results)
	if o.DryRun {
		for _, t := range todo {
			fmt.Fprintln(o.Out, t.key())
		}
		return nil
	}
	r := runner{
		Options: o, journal: j, queue: todo, left: len(todo), streaks: map[string]int{},
		prefix: "squiggle-eval-" + blob.Sum([]byte(fspath.Real(o.Results)))[:8] + "-",
	}
	return r.run(ctx, len(all))
}

// A runner hands out trials and takes in their results.
type runner struct {
	Options
	journal  *journal
	progress *progress
	prefix   string // of the scratch copies; it is these results' own

	mu      sync.Mutex
	queue   []trial
	left    int            // trials that have no result
	streaks map[string]int // broken trials in a row, by arm
	broken  *Result        // the last one
	failure error          // of keeping results
}

func (r *runner) run(ctx context.Context, total int) error {
	scratch.Sweep(r.prefix)
	r.progress = startProgress(r.Out, r.Terminal, total-r.left, total)
	var workers sync.WaitGroup
	for range min(r.Jobs, r.left) {
		workers.Go(func() {
			for t, ok := r.next(); ok && ctx.Err() == nil; t, ok = r.next() {
				if result, err := t.run(ctx, r.prefix, r.Results); ctx.Err() == nil {
					r.finish(result, err)
				}
			}
		})
	}
	workers.Wait()
	r.progress.stop()
	const resume = "the same command runs what is left"
	switch left := words.Count(r.left, "trial"); {
	case r.failure != nil:
		return fmt.Errorf("cannot keep results: %w", r.failure)
	case r.left == 0:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("interrupted with %s left\nhelp: %s", left, resume)
	default:
		return fmt.Errorf("%s could not run; such trials count in no measure\nnote: %s: %s\nhelp: see %s; once that is mended, %s",
			left, r.broken.key(), r.broken.Reason, r.broken.key().folder(r.Results), resume)
	}
}

func (r *runner) next() (t trial, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		return t, false
	}
	t, r.queue = r.queue[0], r.queue[1:]
	return t, true
}

func (r *runner) finish(result Result, logErr error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure = errors.Join(r.failure, logErr, r.journal.add(result))
	r.progress.report(result)
	if result.Outcome == Broken {
		r.broken = &result
		r.streaks[result.Arm]++
	} else {
		r.streaks[result.Arm] = 0
		r.left--
	}
	if r.failure != nil || r.streaks[result.Arm] >= giveUpAfter {
		r.queue = nil
	}
}
