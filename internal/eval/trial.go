package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/eval/headless"
	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
	"squiggle/internal/redact"
	"squiggle/internal/trace"
	"squiggle/internal/words"
)

// A trial is one try of one task in one arm.
type trial struct {
	task    task
	arm     suite.Arm
	place   int // of the arm in the suite, from 1
	repeat  int
	digests Digests
}

func (t trial) key() key { return key{t.task.Name, t.arm.Name, t.repeat} }

// folder is where a trial's logs are kept, within the results.
func (k key) folder(results string) string {
	return filepath.Join(results, "trials", k.task, k.arm, strconv.Itoa(k.repeat))
}

// logs are what a trial leaves for a user to read.
type logs struct{ stdout, stderr, diff, check, verify capped }

// run gives a trial's result, which means nothing if ctx has ended. The error is one of keeping its logs.
func (t trial) run(ctx context.Context, prefix, results string) (Result, error) {
	r := Result{Task: t.task.Name, Arm: t.arm.Name, Place: t.place, Repeat: t.repeat, Digests: t.digests,
		Started: time.Now().UTC().Truncate(time.Second)}
	var l logs
	var traces []trace.Entry
	b, err := newTaskCopy(ctx, prefix, t.task)
	if err == nil {
		defer b.Remove()
		err = t.play(ctx, b, &r, &l)
		traces, _ = trace.In(b.Home).List() // an arm may have none
	}
	r.Traced = len(traces) > 0
	if err != nil {
		r.Outcome, r.Reason = Broken, words.Line(redact.Text(err.Error()), 500)
	}
	if ctx.Err() != nil {
		return r, ctx.Err()
	}
	return r, l.save(t.key().folder(results), traces)
}

func (t trial) play(ctx context.Context, b *taskCopy, r *Result, l *logs) error {
	if err := t.prepare(ctx, b); err != nil {
		return err
	}
	host := scratch.Program{Argv: t.arm.Fill(t.arm.Command, t.task.Prompt), Env: t.arm.Environ(), Stdout: &l.stdout, Stderr: &l.stderr}
	if !t.arm.TakesPrompt() {
		host.Stdin = strings.NewReader(t.task.Prompt)
	}
	limited, cancel := context.WithTimeout(ctx, t.task.Timeout)
	defer cancel()
	start := time.Now()
	ending := b.Run(limited, host)
	r.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	late := ending != nil && limited.Err() != nil
	b.StopDaemon()

	diff, err := b.Changes(ctx)
	if err != nil {
		return err
	}
	fmt.Fprint(&l.diff, diff)
	said := headless.Read(string(l.stdout.text), string(l.stderr.text))
	if l.stdout.cut > 0 {
		said = headless.Run{}
	}
	r.Host, r.Steps, r.MissedEdits, r.Tokens = said.Host, said.Steps, missedEdits(said, trace.In(b.Home)), said.Tokens
	if err := hostFailure(ending, late, diff != "", said); err != nil {
		if said.Failure == "" {
			err = fmt.Errorf("%w %s", err, outputTail(string(l.stderr.text)))
		}
		return err
	}
	r.ErrorsLeft = b.errorsLeft(ctx, &l.check)
	if late {
		r.Outcome, r.Reason = TimedOut, "not done in "+t.task.Timeout.String()
		return nil
	}
	r.Outcome = Solved
	r.Reason, err = b.verify(ctx, &l.verify)
	if r.Reason != "" {
		r.Outcome = Unsolved
	}
	return err
}

// missedEdits adds the edits that squiggle refused to those that the host did, or an arm that edits through
// squiggle would seem never to miss. It gives nil if the count is not known.
func missedEdits(said headless.Run, store trace.Store) *int {
	entries, err := store.List()
	if err != nil || said.MissedEdits == nil || said.EditFileFailed && len(entries) == 0 {
		return nil
	}
	n := *said.MissedEdits
	for _, entry := range entries {
		t, err := trace.Open(entry.Path)
		if err != nil {
			return nil
		}
		n += t.RefusedEdits()
	}
	return &n
}

// prepare adds the arm's files and settings, and commits the tree that the agent starts from.
func (t trial) prepare(ctx context.Context, b *taskCopy) error {
	if t.arm.Settings != nil {
		if err := os.WriteFile(filepath.Join(b.Home, "config.toml"), t.arm.Settings, 0o600); err != nil {
			return err
		}
	}
	if err := b.Lay(t.arm.Files); err != nil {
		return err
	}
	var commands [][]string
	for _, argv := range t.arm.Setup {
		commands = append(commands, t.arm.Fill(argv, t.task.Prompt))
	}
	if err := b.setUp(ctx, commands, t.arm.Environ()); err != nil {
		return err
	}
	return b.Commit(ctx)
}

// hostFailure tells a host that could not do its part from an agent that did not solve its task.
func hostFailure(ending error, late, changed bool, said headless.Run) error {
	_, exited := errors.AsType[*exec.ExitError](ending)
	known := said.Host != ""
	switch {
	case said.Failure != "":
		return errors.New("the host says: " + said.Failure)
	case late && known && !said.Answered:
		return errors.New("the host heard nothing from its model within the time limit")
	case late || ending == nil || errors.Is(ending, exec.ErrWaitDelay):
		return nil
	case !exited:
		return fmt.Errorf("cannot run the host: %w", ending)
	case known && !said.Ended:
		return fmt.Errorf("the host broke off (%w)", ending)
	case !said.Answered && !changed:
		return fmt.Errorf("the host failed before it did anything (%w)", ending)
	}
	return nil
}

// save replaces the logs of any earlier try.
func (l *logs) save(folder string, traces []trace.Entry) error {
	err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700))
	files := map[string]*capped{
		"host.out": &l.stdout, "host.err": &l.stderr, "changes.diff": &l.diff, "check.json": &l.check, "verify.out": &l.verify,
	}
	for name, log := range files {
		if len(log.text) > 0 {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(redact.Text(log.String())), 0o600))
		}
	}
	for i, entry := range traces {
		name := "trace.jsonl"
		if i > 0 {
			name = fmt.Sprintf("trace-%d.jsonl", i+1)
		}
		text, unread := os.ReadFile(entry.Path)
		err = errors.Join(err, unread, os.WriteFile(filepath.Join(folder, name), text, 0o600))
	}
	return err
}

// maxLog is several times what a host prints in an hour's work.
const maxLog = 64 << 20

// capped keeps the start of what is written to it, and counts the rest.
type capped struct {
	text []byte
	cut  int
}

func (c *capped) Write(p []byte) (int, error) {
	kept := min(len(p), maxLog-len(c.text))
	c.text, c.cut = append(c.text, p[:kept]...), c.cut+len(p)-kept
	return len(p), nil
}

func (c *capped) String() string {
	if c.cut > 0 {
		return fmt.Sprintf("%s\n[%s more]\n", c.text, words.Count(c.cut, "byte"))
	}
	return string(c.text)
}
