package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"squiggle/internal/config"
	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// setupLimit bounds the commands that prepare a copy, and the count of its errors.
const setupLimit = 30 * time.Minute

// A taskCopy is a scratch copy of one task.
type taskCopy struct {
	*scratch.Copy
	task task
	// restoreTests undoes whatever was done to the protected files, and restoreSettings to squiggle's.
	restoreTests, restoreSettings func() error
}

// newTaskCopy makes a task's starting tree. The caller removes the copy, unless there is an error.
func newTaskCopy(ctx context.Context, prefix string, t task) (*taskCopy, error) {
	c, err := scratch.New(prefix)
	if err != nil {
		return nil, err
	}
	b := &taskCopy{Copy: c, task: t}
	if err := b.fill(ctx); err != nil {
		c.Remove()
		return nil, err
	}
	return b, nil
}

func (b *taskCopy) fill(ctx context.Context) (err error) {
	if err := b.Init(ctx); err != nil {
		return err
	}
	if b.task.tree != "" {
		if err := b.Checkout(ctx, b.task.Repo, b.task.tree); err != nil {
			return err
		}
	}
	if err := b.Lay(b.task.Start); err != nil {
		return err
	}
	if err := b.setUp(ctx, b.task.Setup, nil); err != nil {
		return err
	}
	var scripts []string // a verify command that lies in the tree is no more the agent's than a test is
	for _, argv := range b.task.Verify {
		scripts = append(scripts, path.Clean(argv[0]))
	}
	if b.restoreTests, err = b.Keep(append(scripts, b.task.Protect...)); err != nil {
		return err
	}
	b.restoreSettings, err = b.Keep([]string{config.FileName})
	return err
}

func (b *taskCopy) setUp(ctx context.Context, commands [][]string, env []string) error {
	ctx, cancel := context.WithTimeout(ctx, setupLimit)
	defer cancel()
	for _, argv := range commands {
		var output bytes.Buffer
		if err := b.Run(ctx, scratch.Program{Argv: argv, Env: env, Stdout: &output, Stderr: &output}); err != nil {
			return fmt.Errorf("the setup command `%s` failed (%w) %s", strings.Join(argv, " "), err, outputTail(output.String()))
		}
	}
	return nil
}

// outputTail gives the end of a program's output, on one line.
func outputTail(output string) string {
	const most = 300
	output = strings.TrimSpace(output)
	if len(output) > most {
		output = "…" + output[len(output)-most:]
	}
	return words.Line(output, 2*most)
}

// errorsLeft counts the syntax and type errors that are new in the tree, or gives nil if
// it cannot be checked. No setting, variable or cache of the arm's or the agent's has a part in it.
func (b *taskCopy) errorsLeft(ctx context.Context, log io.Writer) *int {
	ctx, cancel := context.WithTimeout(ctx, setupLimit)
	defer cancel()
	var output, stderr bytes.Buffer
	err := b.restoreSettings()
	if err == nil {
		err = b.Run(ctx, scratch.Program{
			Argv: []string{wire.Program(), "check", "--format", "json"}, Env: []string{"SQUIGGLE_HOME=" + b.Beside("check")},
			Stdout: io.MultiWriter(&output, log), Stderr: &stderr,
		})
	}
	var found struct {
		Findings   []struct{ Severity string }
		NotChecked []json.RawMessage
	}
	if json.Unmarshal(output.Bytes(), &found) != nil {
		fmt.Fprintf(log, "%s%v\n", &stderr, err)
		return nil
	}
	count := len(slices.DeleteFunc(found.Findings, func(f struct{ Severity string }) bool { return f.Severity != "error" }))
	if count == 0 && len(found.NotChecked) > 0 {
		return nil
	}
	return &count
}

// verify puts the protected files back, adds the hidden ones, and runs the task's commands.
// It gives the reason if they fail, and an error if they could not be run.
func (b *taskCopy) verify(ctx context.Context, log io.Writer) (failure string, err error) {
	if err := errors.Join(b.restoreTests(), b.Lay(b.task.Hidden)); err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, max(b.task.Timeout, time.Minute))
	defer cancel()
	for _, argv := range b.task.Verify {
		command := "`" + words.Line(strings.Join(argv, " "), 80) + "`"
		err := b.Run(limited, scratch.Program{Argv: argv, Stdout: log, Stderr: log})
		_, exited := errors.AsType[*exec.ExitError](err)
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case limited.Err() != nil:
			return command + " ran out of time", nil
		case exited:
			return command + " failed", nil
		case err != nil:
			return "", fmt.Errorf("cannot run %s: %w", command, err)
		}
	}
	return "", nil
}

// Check tries whether each task fails as given and passes with its solution, with no host.
// It prints a line for each, and counts those that do not.
func Check(ctx context.Context, s *suite.Suite, globs []string, out io.Writer) (faulty int, err error) {
	tasks, err := chooseTasks(ctx, s, globs)
	for _, t := range tasks {
		verdict, valid, err := t.check(ctx)
		if err != nil {
			return faulty, fmt.Errorf("task %s: %w", t.Name, err)
		}
		if !valid {
			faulty++
			verdict = "error: " + verdict
		}
		fmt.Fprintf(out, "%s: %s\n", t.Name, verdict)
	}
	return faulty, err
}

func (t task) check(ctx context.Context) (verdict string, valid bool, err error) {
	failure, err := t.tryWith(ctx, nil)
	switch {
	case err != nil || failure == "":
		return "it passes as given, so it measures nothing", false, err
	case t.Solution == nil:
		return "fails as given; it has no solution to try", true, nil
	}
	if failure, err = t.tryWith(ctx, t.Solution); err != nil || failure != "" {
		return "with its solution, " + failure, false, err
	}
	return "fails as given, and passes with its solution", true, nil
}

// tryWith verifies the task's tree with some files laid over it.
func (t task) tryWith(ctx context.Context, files fs.FS) (failure string, err error) {
	b, err := newTaskCopy(ctx, "squiggle-task-", t)
	if err != nil {
		return "", err
	}
	defer b.Remove()
	if err := b.Lay(files); err != nil {
		return "", err
	}
	var log capped
	failure, err = b.verify(ctx, &log)
	if failure != "" && len(log.text) > 0 {
		failure += ": " + outputTail(log.String())
	}
	return failure, err
}
