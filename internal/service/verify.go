package service

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/config"
	"squiggle/internal/redact"
	"squiggle/internal/verify"
	"squiggle/internal/workspace"
)

// A bench runs commands on the present tree, for one request.
type bench struct {
	*request
	session *ledger.Session
	step    int
	// changed lists the files in which the present differs from before.
	changed     []string
	now, before *workspace.Snapshot
	// shared has the session's changes to files that someone else has changed too. They are no part of the above.
	shared ledger.Versions
	tree   func() string
	budget int
	// again runs a command though its result is known.
	again bool
}

func (r *request) newBench(session *ledger.Session, agent *ledger.Agent) *bench {
	b := &bench{request: r, session: session, budget: report.HookBudget / 2}
	var (
		earlier ledger.Versions
		shared  map[string]string
	)
	r.locked(func() {
		r.sync()
		b.now, b.step, earlier = r.now, agent.Steps, maps.Clone(session.Unverified)
		shared = maps.Clone(session.Shared)
	})
	maps.DeleteFunc(earlier, func(path string, f *workspace.File) bool {
		same := ledger.SumOf(f) == ledger.SumOf(b.now.File(path))
		_, mixed := shared[path]
		if mixed && !same {
			b.shared.Keep(path, f)
		}
		return same || mixed
	})
	b.changed, b.before = slices.Sorted(maps.Keys(earlier)), b.now.With(earlier)
	b.tree = sync.OnceValue(func() string { return treeSum(b.now) })
	return b
}

// treeSum identifies the files of a snapshot, alike in every process.
func treeSum(s *workspace.Snapshot) string {
	const worthReading, fewFiles = 1 << 20, 20_000
	h, files := sha256.New(), s.Files()
	for _, f := range files {
		if f.Size > worthReading || len(files) > fewFiles {
			fmt.Fprintf(h, "%q %v %d %d\n", f.Path, f.Mode, f.Size, f.ModTime.UnixNano())
		} else {
			fmt.Fprintf(h, "%q %v %s\n", f.Path, f.Mode, ledger.SumOf(f))
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// try runs the commands that the settings and the goal ask of an agent that is done.
func (r *request) try(session *ledger.Session, agent *ledger.Agent) (trial report.Trial) {
	var goal bool
	if r.locked(func() { goal = session.Goal.Open() }); !goal && len(r.settings.Verify) == 0 {
		return trial
	}
	b := r.newBench(session, agent)
	ctx, done := r.working()
	defer done()
	trial.Tests = b.configured(ctx, b.changed)
	trial.Criteria, trial.Questions = b.criteria(ctx)
	return trial
}

// working bounds the time of all runs, counted from the request's start.
func (r *request) working() (context.Context, context.CancelFunc) {
	return context.WithDeadline(r.ctx, r.began.Add(verify.MaxTime))
}

// heartbeat shows the client that the daemon is not stuck, until done is called.
func (r *request) heartbeat() (done func()) {
	ctx, cancel := r.working()
	var beating sync.WaitGroup
	beating.Go(func() {
		for ticks := time.Tick(3 * time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				r.progress(fmt.Sprintf("running for %v", time.Since(r.began).Round(time.Second)))
			}
		}
	})
	return func() { cancel(); beating.Wait() }
}

func (r *request) progress(text string) {
	if r.Progress != nil && text != "" {
		r.Progress(text)
	}
}

// configured runs each [[verify]] command that one of some files concerns, or a shared one.
func (b *bench) configured(ctx context.Context, paths []string) (list []ledger.Verification) {
	for _, v := range b.settings.Verify {
		concerns := func(path string) bool { return selects(v.Paths, path) }
		own, shared := slices.ContainsFunc(paths, concerns), slices.ContainsFunc(slices.Collect(maps.Keys(b.shared)), concerns)
		if !own && !shared {
			continue
		}
		if !v.Trusted {
			list = append(list, b.record(v.Command, verify.Result{Unchecked: "its command in " + config.FileName + " waits for the person to run `squiggle trust`"}, ""))
			continue
		}
		var result ledger.Verification
		if own {
			result = b.run(ctx, v.Command, b.before)
		}
		if !own || shared && result.Passed() && result.Red {
			result = b.runShared(ctx, v.Command)
		}
		list = append(list, result)
	}
	return list
}

// runShared counts the shared files as changes too. What newly fails then is held against nobody.
func (b *bench) runShared(ctx context.Context, c verify.Command) ledger.Verification {
	c.Name += " (after changes that may not all be the agent's)"
	v := b.run(ctx, c, b.before.With(b.shared))
	v.Unchecked, v.Failures = !v.Passed(), nil
	return v
}

// selects reports whether a path matches one of some globs, and none of those that start with "!".
func selects(globs []string, path string) (selected bool) {
	for _, glob := range globs {
		pattern, excludes := strings.CutPrefix(glob, "!")
		if doublestar.MatchUnvalidated(pattern, path) {
			if selected = true; excludes {
				return false
			}
		}
	}
	return selected
}

func keyOf(c verify.Command) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", c))
	return hex.EncodeToString(sum[:8])
}

// run gives a command's result on the present tree. With no tree from before, every failure counts.
func (b *bench) run(ctx context.Context, c verify.Command, before *workspace.Snapshot) ledger.Verification {
	if b.Caller.ReadOnly {
		return b.record(c, verify.Result{Unchecked: "nothing is run while the host is in a read-only or plan mode"}, "")
	}
	var (
		v     ledger.Verification
		known bool
	)
	tree := b.tree()
	if b.locked(func() { v, known = b.session.Recall(keyOf(c), tree, b.step) }); known && !b.again {
		return v
	}
	b.progress("running " + c.Name)
	result := b.checkers.Tests().Run(ctx, c, before, b.progress)
	if b.ctx.Err() != nil {
		tree = "" // interrupted, which says nothing of the tree
	}
	return b.record(c, result, tree)
}

func (b *bench) record(c verify.Command, result verify.Result, tree string) ledger.Verification {
	v := ledger.Verification{Name: c.Name, Key: keyOf(c), Tree: tree, At: time.Now(), Step: b.step, Unchecked: result.Unchecked != "", Red: !result.Passed,
		Text: redact.Text(result.Text(c.Name, b.show, b.policy.Hidden, b.budget))}
	for _, f := range result.New {
		v.Failures = append(v.Failures, c.Name+": "+redact.Text(f.Test))
	}
	switch {
	case v.Passed():
		b.remark(passed, c.Name, v.Text)
	case v.Unchecked:
		b.remark(unverified, c.Name, v.Text)
	default:
		b.remark(failed, c.Name, v.Text)
	}
	b.locked(func() { b.session.Verify(v) })
	return v
}

// tests is run_checks with tests. Named paths count as the changes, and all makes every file one.
func (r *request) tests(paths []string, all bool) (string, error) {
	if r.Caller.ReadOnly {
		return "", errors.New("tests are not run while the host is in a read-only or plan mode")
	}
	var (
		session *ledger.Session
		agent   *ledger.Agent
	)
	r.locked(func() { session, agent = r.ledger.Agent(r.Caller.Session, r.Caller.Agent, time.Now()) })
	b := r.newBench(session, agent)
	b.again, b.budget = true, report.ToolBudget/3
	if len(b.changed) == 0 || !r.Caller.Hooked {
		b.sinceCommit()
	}
	concerned, err := b.named(paths, all)
	if err != nil {
		return "", err
	}
	ctx, done := r.working()
	defer done()
	var trial report.Trial
	for _, c := range verify.Affected(ctx, r.checkers.Site(), concerned) {
		trial.Tests = append(trial.Tests, b.run(ctx, c, b.before))
	}
	if len(trial.Tests) == 0 {
		trial.Tests = b.configured(ctx, concerned)
	}
	trial.Criteria, _ = b.criteria(ctx)
	r.locked(func() { r.save(false) })
	return r.style(report.ToolBudget).Tested(trial, len(concerned)), r.ctx.Err()
}

// sinceCommit takes all that is not committed for the changes, where git knows that.
func (b *bench) sinceCommit() {
	if before, changes, err := b.ws.At("HEAD"); err == nil && len(changes) > 0 {
		b.before, b.changed = before, nil
		for _, c := range changes {
			b.changed = append(b.changed, c.Path)
		}
	}
}

func (b *bench) named(paths []string, all bool) (files []string, err error) {
	if len(paths) == 0 && !all {
		return b.changed, nil
	}
	query, err := b.query(paths)
	if err != nil {
		return nil, err
	}
	names, err := query.names(b.now)
	for _, f := range b.now.Files() {
		if names.has(f.Path) {
			files = append(files, f.Path)
		}
	}
	return files, err
}
