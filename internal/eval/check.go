package eval

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"squiggle/internal/eval/suite"
)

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
