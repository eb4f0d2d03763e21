package command

import (
	"cmp"
	"context"
	_ "embed" // for the program below
	"encoding/json"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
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
	dir, setup string
	failures   int

	group   int
	input   io.Writer
	answers chan *string // closed when it ends
	ready   bool
	stop    context.CancelFunc
	idle    *time.Timer
}

// residents are those of a checker, the latest used first. The checker's lock guards them.
type residents []*resident

// ask gives what mypy would print for a job, if the project's resident can tell. If there is none that is up to date, it starts one.
func (list *residents) ask(ctx context.Context, j *job, args []string, setup string) (out *string) {
	r := &resident{dir: j.dir, setup: setup}
	if i := slices.IndexFunc(*list, func(r *resident) bool { return r.dir == j.dir }); i >= 0 {
		if (*list)[i].setup == setup {
			r = (*list)[i]
		} else {
			(*list)[i].stop()
		}
		*list = slices.Delete(*list, i, i+1)
	}
	alive := r.stop != nil
	if alive {
		out, alive = r.ask(ctx, j.deadline)
	}
	if !alive && (r.failures >= maxFailures || r.start(j, args) != nil) && r.stop == nil {
		return nil
	}
	*list = slices.Insert(*list, 0, r)
	if len(*list) > maxResidents {
		(*list)[maxResidents].stop()
		*list = (*list)[:maxResidents]
	}
	return out
}

func (r *resident) ask(ctx context.Context, deadline time.Duration) (out *string, alive bool) {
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
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	defer context.AfterFunc(ctx, r.stop)()
	_, _ = io.WriteString(r.input, "\n") // if it has ended, there is no answer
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
	r.group, r.input, r.answers, r.ready, r.stop, r.idle = cmd.Process.Pid, input, answers, false, stop, time.AfterFunc(residentIdle, stop)
	go func() {
		for decoder := json.NewDecoder(output); ; {
			var answer *string
			if decoder.Decode(&answer) != nil {
				break
			}
			answers <- answer
		}
		close(answers)
		stop()
		_ = cmd.Wait() // an ordinary run says what is wrong
		release()
	}()
	return nil
}
