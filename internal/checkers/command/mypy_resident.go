package command

import (
	"cmp"
	"context"
	_ "embed" // for the program below
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"squiggle/internal/priority"
	"squiggle/lint"
)

//go:embed mypy_resident.py
var residentMypy string

const (
	maxResidents = 2
	residentIdle = 15 * time.Minute
	// maxFailures is how often in a row a project's resident may end without having answered.
	maxFailures = 3
)

// A resident is a process that keeps a project loaded in mypy. Until it is ready, and whenever it is in doubt, ordinary runs answer.
type resident struct {
	setup    string
	failures int

	group   int
	input   io.Writer
	answers chan *string // closed when it ends
	ready   bool
	loading time.Duration // how long it took to get ready; set before the first answer
	tree    lint.Tree     // that it was last asked about
	running atomic.Bool
	stop    context.CancelFunc
	idle    *time.Timer
}

// residents are those of a checker, by the name of a command, which for the first of a project is its folder. The checker's lock guards them.
type residents map[string]*resident

// ask gives what mypy would print for a job, if the resident of a name can tell. If none is up to date, it starts one where there is room.
func (all residents) ask(ctx context.Context, j *job, name string, args []string, setup string) *string {
	r := all[name]
	if r != nil && r.setup != setup && r.running.Load() {
		r.stop()
	}
	if r == nil || r.setup != setup {
		r = &resident{setup: setup}
		all[name] = r
	}
	if r.running.Load() {
		if out, alive := r.ask(ctx, j); alive {
			return out
		}
	}
	running := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(r *resident) bool { return !r.running.Load() })
	if r.failures < maxFailures && len(running) < maxResidents {
		_ = r.start(j, args) // an ordinary run says what is wrong
	}
	return nil
}

// Close ends the checker's residents, and waits until their temporary files are gone.
func (c *checker) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.residents {
		if r.stop != nil {
			r.stop()
			for range r.answers {
			}
		}
	}
	return nil
}

func (r *resident) ask(ctx context.Context, j *job) (out *string, alive bool) {
	r.idle.Reset(residentIdle)
	if !r.ready {
		select {
		case _, alive = <-r.answers:
			if !alive {
				return nil, false
			}
			r.ready, r.failures = true, 0
			priority.Restore(r.group)
		default:
			return nil, true
		}
	}
	// Some updates take far longer than loading everything anew, as an ordinary run does.
	ctx, cancel := context.WithTimeout(ctx, min(j.deadline, r.loading+time.Second))
	defer cancel()
	defer context.AfterFunc(ctx, r.stop)()
	moved := r.tree == nil || slices.ContainsFunc(lint.Diff(r.tree, j.tree), func(name string) bool { return lint.Has(r.tree, name) != lint.Has(j.tree, name) })
	r.tree = j.tree
	_, _ = fmt.Fprintln(r.input, moved) // if it has ended, there is no answer
	out, alive = <-r.answers
	return out, alive
}

// start runs the interpreter that mypy is installed for, which is beside it.
func (r *resident) start(j *job, args []string) error {
	r.failures++
	mypy, _ := filepath.EvalSymlinks(j.executable())
	beside := []string{filepath.Dir(mypy)}
	pythons := slices.AppendSeq(slices.Collect(lint.Programs(beside, "python3")), lint.Programs(beside, "python"))
	if len(pythons) == 0 || !j.site.MayRun(pythons[0]) {
		return fs.ErrNotExist
	}
	ctx, stop := context.WithCancel(priority.Low(context.Background()))
	cmd, release, err := j.launch(ctx, slices.Concat([]string{pythons[0], "-c", residentMypy, j.root}, args), nil)
	if err != nil {
		stop()
		return err
	}
	input, errIn := cmd.StdinPipe()
	output, errOut := cmd.StdoutPipe()
	if err = cmp.Or(errIn, errOut); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		release()
		return err
	}
	priority.Lower(ctx, cmd.Process.Pid)
	answers := make(chan *string, 1)
	r.group, r.input, r.answers, r.ready, r.tree = cmd.Process.Pid, input, answers, false, nil
	r.stop, r.idle = stop, time.AfterFunc(residentIdle, stop)
	r.running.Store(true)
	go func() {
		started := time.Now()
		for decoder, first := json.NewDecoder(output), true; ; first = false {
			var answer *string
			if decoder.Decode(&answer) != nil {
				break
			}
			if first {
				r.loading = time.Since(started)
			}
			answers <- answer
		}
		r.running.Store(false)
		stop()
		_ = cmd.Wait()
		release()
		close(answers)
	}()
	return nil
}
