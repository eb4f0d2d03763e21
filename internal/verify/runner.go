package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"squiggle/internal/verify/runners"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/scratch"
	"squiggle/lint"
)

// A Runner runs the commands of one workspace, one at a time. It is safe for concurrent use.
type Runner struct {
	site      lint.Site
	baselines baselines
}

// NewRunner returns a Runner. The site's Present gives a *workspace.Snapshot, which is up to date when Run is called.
func NewRunner(site lint.Site) *Runner { return &Runner{site: site} }

// Run runs a command in the workspace, and compares its failures with those of
// the tree before the changes. If before is nil, every failure is new.
//
// progress, which may be nil, gets lines for the user. It is called by one
// goroutine at a time, and not after Run has returned.
func (r *Runner) Run(ctx context.Context, c Command, before *workspace.Snapshot, progress func(string)) Result {
	ctx, cancel := context.WithTimeoutCause(ctx, MaxTime, fmt.Errorf("no verdict in %s", shortDuration(MaxTime)))
	defer cancel()
	if progress == nil {
		progress = func(string) {}
	}
	present, ok := r.site.Present().(*workspace.Snapshot)
	if !ok || len(c.Argv) == 0 {
		return Result{Unchecked: "there is nothing to run"}
	}
	c.Argv, c.Timeout = keepGoing(c.Argv), cmp.Or(c.Timeout, DefaultTimeout)
	t := newVerification(c, before, present)
	t.Runner, t.progress, t.home = r, progress, filepath.Join(r.site.Cache, "verify")
	result, err := t.runExclusively(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		return Result{Unchecked: "cancelled"}
	} else if err != nil {
		return Result{Unchecked: err.Error()}
	}
	return result
}

// A verification is the work of one Run.
type verification struct {
	*Runner
	command         Command
	before, present *workspace.Snapshot
	progress        func(string)
	home            string
	places          *places
	changed         []string
	texts           map[*workspace.File][]byte
	rewrite         *rewrite
	// first is the first run that came to its end, and stillBuilding says how the last one that did not was cut off.
	first         *run
	stillBuilding bool
	// copy is the last scratch copy, which runs of the same tree share.
	copy *scratch.Copy
}

func newVerification(c Command, before, present *workspace.Snapshot) *verification {
	t := &verification{command: c, before: before, present: present, texts: map[*workspace.File][]byte{}}
	t.places = &places{tree: present, dir: c.Dir, folders: map[string]string{}}
	if before != nil {
		t.changed = lint.Diff(before, present)
	}
	return t
}

// runExclusively waits its turn, since runs share the workspace's files and the place of the scratch copy.
func (t *verification) runExclusively(ctx context.Context) (Result, error) {
	if err := os.MkdirAll(t.home, 0o700); err != nil {
		return Result{}, err
	}
	lock := flock.New(filepath.Join(t.home, "lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return Result{}, fmt.Errorf("other tests were still running: %w", err)
	}
	defer t.dropCopy()
	if t.command.Unasked {
		return t.unasked(func() (Result, error) { return t.classify(ctx) })
	}
	return t.classify(ctx)
}

// Affected gives the commands that run the tests which changes can affect.
// The changed files are relative to the workspace, and need not exist.
func Affected(ctx context.Context, site lint.Site, changed []string) (commands []Command) {
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	project := runners.Project{Site: site, Tree: site.Present()}
	changed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(changed, project.Readers(changed)))))
	for _, runner := range runners.All {
		if runner.Affected == nil {
			continue
		}
		for _, s := range runner.Affected(ctx, project, changed) {
			called, _ := runners.Detect(s.Argv)
			c := Command{Name: cmp.Or(called, runner).Name, Argv: s.Argv, Env: s.Env, Report: s.Report}
			c.Finder, c.Targets, c.Related = runner.Name, s.Targets, s.Related
			if s.Dir != "." {
				c.Name, c.Dir = c.Name+" in "+s.Dir, s.Dir
			}
			commands = append(commands, c)
		}
	}
	return commands
}

// FailedTests gives the names of the tests that an output, which may be clipped, shows as failed.
func FailedTests(output string) (names []string) {
	seen := map[string]bool{"": true}
	for _, f := range runners.Read(output).Failures {
		if !seen[f.Test] {
			seen[f.Test], names = true, append(names, f.Test)
		}
	}
	return names
}

// CoveredBy reports whether another command that ran all its tests has run all of those that Affected chose for this one.
func (c Command) CoveredBy(in runners.Invocation) bool {
	return in.Covers(c.Finder, runners.Selection{Dir: path.Clean(c.Dir), Argv: c.Argv, Targets: c.Targets})
}
