// Package eval measures whether a change to an agent's harness helped. It runs a suite's tasks
// through real hosts, compares the arms, and replays a recorded session under today's build.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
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
func Run(ctx context.Context, s *suite.Suite, o Options) error {
	all, err := plan(ctx, s, o)
	if err != nil {
		return err
	}
	if !o.DryRun {
		lock, err := lockResults(o.Results)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	earlier, err := readResults(o.Results)
	if err != nil {
		return err
	}
	todo, err := remaining(all, earlier)
	for _, t := range todo {
		err = cmp.Or(err, t.missingProgram())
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
	done := len(all) - len(todo)
	r := runner{Options: o, left: len(todo), streaks: map[string]int{}}
	r.progress = progress{o.Out, cmp.Or(o.Terminal, io.Discard), time.Now(), done, done, len(all)}
	return r.run(ctx, todo)
}

// A runner runs trials and stores their results.
type runner struct {
	Options

	mu       sync.Mutex
	progress progress
	left     int            // trials that have no result
	streaks  map[string]int // broken trials in a row, by arm
	broken   *Result        // the last one
	failure  error          // from storing results
}

func (r *runner) run(ctx context.Context, todo []trial) error {
	prefix := "squiggle-eval-" + blob.Sum([]byte(fspath.Real(r.Results)))[:8] + "-" // of the scratch copies, unique to these results
	scratch.Sweep(prefix)
	r.progress.draw()
	var next atomic.Int64 // the index of the trial to start
	var workers sync.WaitGroup
	for range min(r.Jobs, r.left) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(todo)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				result, err := todo[i].run(ctx, prefix, r.Results)
				if ctx.Err() == nil && !r.store(result, err) {
					next.Store(int64(len(todo)))
				}
			}
		})
	}
	workers.Wait()
	r.progress.erase()
	const resume = "the same command runs what is left"
	switch left := words.Count(r.left, "trial"); {
	case r.failure != nil:
		return fmt.Errorf("cannot keep results: %w", r.failure)
	case r.left == 0:
		return nil
	case ctx.Err() != nil:
		return message.New("interrupted with %s left", left).WithHelp(resume)
	default:
		return message.New("%s could not run; such trials count in no measure", left).WithNote("%s: %s", r.broken.key(), r.broken.Reason).
			WithHelp("see %s; once that is fixed, %s", r.broken.key().folder(r.Results), resume)
	}
}

// store records a result, and reports whether the run should go on.
func (r *runner) store(result Result, logErr error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure = errors.Join(r.failure, logErr, result.appendTo(r.Results))
	r.progress.report(result)
	if result.Outcome == Broken {
		r.broken = &result
		r.streaks[result.Arm]++
	} else {
		r.streaks[result.Arm] = 0
		r.left--
	}
	return r.failure == nil && r.streaks[result.Arm] < giveUpAfter
}

// progress prints a line for each trial. On a terminal it also keeps a bar below them.
type progress struct {
	out, terminal       io.Writer // terminal is io.Discard if there is none
	started             time.Time
	before, done, total int
}

const eraseLine = "\r\x1b[K"

func (p *progress) report(r Result) {
	p.done++
	line := fmt.Sprintf("[%d/%d] %s: %s", p.done, p.total, r.key(), r.Outcome)
	if r.Outcome != Broken {
		line += fmt.Sprintf(", %.1fs", r.Seconds)
	}
	if r.ErrorsLeft != nil && *r.ErrorsLeft > 0 {
		line += ", " + words.Count(*r.ErrorsLeft, "error") + " left"
	}
	if r.Reason != "" {
		line += ": " + r.Reason
	}
	p.erase()
	fmt.Fprintln(p.out, line)
	p.draw()
}

func (p *progress) draw() {
	const width = 24
	fmt.Fprintf(p.terminal, "[%-*s] %d/%d", width, strings.Repeat("#", width*p.done/p.total), p.done, p.total)
	if ran := p.done - p.before; ran > 0 {
		left := time.Since(p.started) / time.Duration(ran) * time.Duration(p.total-p.done)
		fmt.Fprintf(p.terminal, ", about %v left", left.Round(time.Second))
	}
}

func (p *progress) erase() { fmt.Fprint(p.terminal, eraseLine) }
