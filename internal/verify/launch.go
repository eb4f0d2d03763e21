package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/verify/runners"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/scratch"
	"squiggle/lint"
)

// A run is one execution of a command.
type run struct {
	*runners.Report
	passed bool
	took   time.Duration
	// leaked is set if a run in a scratch copy mentioned a changed file of the real workspace.
	leaked bool
}

// errTimeout is the error of a run that passed its command's deadline.
var errTimeout = errors.New("it did not end")

// runHere runs the present tree: in the workspace, unless nobody asked for it.
func (t *verification) runHere(ctx context.Context, argv []string) (*run, error) {
	if t.command.Unasked {
		ctx, cancel := t.limit(ctx) // which the copying counts against
		defer cancel()
		r, err := t.runCopy(ctx, t.present, argv)
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		return r, err
	}
	root := t.present.Root()
	p, err := t.program(argv)
	if err != nil {
		return nil, err
	}
	p.Writable, p.ReadOnly = []string{root}, readOnlyPaths(t.present)
	release := reservePaths(root)
	r, err := t.execute(ctx, p, func(line string) string { return line })
	return r, cmp.Or(release(), err)
}

// runCopy runs in a scratch copy of a tree.
func (t *verification) runCopy(ctx context.Context, tree *workspace.Snapshot, argv []string) (*run, error) {
	p, err := t.program(argv)
	if err != nil {
		return nil, err
	}
	c, err := t.copyOf(ctx, tree)
	if err != nil {
		return nil, err
	}
	for i, arg := range p.Argv {
		p.Argv[i] = c.Inward(arg)
	}
	p.Dir, p.Env, p.Writable = c.Inward(p.Dir), c.Env(t.site.Env, p.Env), c.Writable
	if runner, _ := runners.Detect(argv); runner != nil && runner.CopyEnv != nil {
		kept := filepath.Join(t.home, strings.Fields(runner.Name)[0], url.PathEscape(path.Join(t.command.Dir, "target")))
		p.Writable = append(slices.Clip(p.Writable), kept)
		for _, entry := range runner.CopyEnv {
			p.Env = append(p.Env, strings.ReplaceAll(entry, runners.Kept, kept))
		}
	}
	real, leaked := t.present.Root()+string(filepath.Separator), false
	r, err := t.execute(ctx, p, func(line string) string {
		if rest := strings.ReplaceAll(line, c.Root, ""); !leaked && strings.Contains(rest, real) {
			leaked = slices.ContainsFunc(t.changed, func(name string) bool { return strings.Contains(rest, real+filepath.FromSlash(name)) })
		}
		return c.Outward(line)
	})
	if err != nil {
		return nil, errors.New(c.Outward(err.Error()))
	}
	r.leaked = leaked
	return r, nil
}

func (t *verification) copyOf(ctx context.Context, tree *workspace.Snapshot) (_ *scratch.Copy, err error) {
	if t.copy != nil && t.copy.Tree == lint.Tree(tree) && tree == t.present {
		return t.copy, nil
	}
	t.dropCopy()
	var secrets map[string]bool
	if !t.command.Approved {
		secrets = t.site.SecretNames()
	}
	site := t.site
	site.Present = func() lint.Tree { return t.present } // and not what the tests have since made of it
	t.copy, err = scratch.Make(ctx, site, scratch.Options{
		Dir: filepath.Join(t.home, "copy"), Tree: tree, Secrets: secrets, ForTests: true, Packages: true,
	})
	return t.copy, err
}

func (t *verification) dropCopy() {
	if t.copy != nil {
		t.copy.Close()
		t.copy = nil
	}
}

// program prepares a run in the workspace, with nothing writable.
func (t *verification) program(argv []string) (lint.Program, error) {
	c := t.command
	p := lint.Program{Argv: slices.Clone(argv), Dir: filepath.Join(t.present.Root(), filepath.FromSlash(c.Dir))}
	p.Network, p.Confined, p.Approved = c.Network, c.Confined || c.Unasked, c.Approved
	p.LowPriority = c.Unasked
	name := argv[0]
	if strings.ContainsAny(name, `/\`) && !filepath.IsAbs(name) {
		name = filepath.Join(p.Dir, name)
	}
	found, err := t.site.Require(path.Clean(c.Dir), name, fmt.Errorf("%s is not installed", name))
	if err != nil {
		return p, err
	}
	p.Argv[0] = found
	// A wrapper finds the project's own tools as Find does.
	search := slices.DeleteFunc(t.site.Path(path.Clean(c.Dir)), func(dir string) bool { return !fspath.IsDir(dir) || !t.site.MayRun(dir) })
	p.Env = []string{"PATH=" + strings.Join(search, string(filepath.ListSeparator)), "PYTHONDONTWRITEBYTECODE=1"}
	if !c.Network {
		p.Env = append(p.Env, "CARGO_NET_OFFLINE=true", "UV_OFFLINE=1", "PUB_MAX_HTTP_RETRIES=1", "npm_config_update_notifier=false")
	}
	p.Env = append(p.Env, c.Env...)
	return p, nil
}

func (t *verification) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, t.command.Timeout, fmt.Errorf("%w in %s", errTimeout, shortDuration(t.command.Timeout)))
}

func (t *verification) execute(ctx context.Context, p lint.Program, rewrite func(string) string) (*run, error) {
	ctx, cancel := t.limit(ctx)
	defer cancel()
	var notStarted error
	p.NotStarted = func(reason error) { notStarted = reason }
	cmd, release, err := t.site.Launch(ctx, p)
	if err != nil {
		return nil, err
	}
	stale := reportFiles(p.Dir, t.command.Report)
	reader := &runners.Reader{Rewrite: rewrite, Progress: t.progress}
	cmd.Stdout, cmd.Stderr = reader, reader
	start := time.Now()
	err = cmd.Run()
	r := &run{Report: reader.Close(), passed: err == nil || errors.Is(err, exec.ErrWaitDelay), took: time.Since(start)}
	release()
	var exit *exec.ExitError
	switch {
	case r.passed:
		r.readReports(p.Dir, t.command.Report, stale, rewrite)
		// A command that was found may have been told to go on past failures, and so exit with 0.
		r.passed = t.command.Finder == "" || t.command.Report == "" || len(r.Failures) == 0
		return r, nil
	case ctx.Err() != nil:
		t.stillBuilding = r.Building
		return nil, context.Cause(ctx)
	case !errors.As(err, &exit):
		return nil, err
	case notStarted != nil:
		return nil, notStarted
	}
	r.KeyLine.Message = cmp.Or(r.KeyLine.Message, exit.Error())
	r.readReports(p.Dir, t.command.Report, stale, rewrite)
	if len(r.Failures) == 0 {
		r.Failures = []runners.Failure{r.KeyLine}
	}
	return r, nil
}

// shortDuration formats a duration without its zeros.
func shortDuration(d time.Duration) string { return strings.Replace(d.String(), "m0s", "m", 1) }
