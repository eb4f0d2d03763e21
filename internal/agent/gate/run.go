package gate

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

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/config"
	"squiggle/internal/redact"
	"squiggle/internal/trace"
	"squiggle/internal/verify"
	"squiggle/internal/workspace"
)

// A testRun is of some commands on the present tree, for one request.
type testRun struct {
	*request.Request
	// changed lists the files in which the present differs from before.
	changed     []string
	now, before *workspace.Snapshot
	// shared has the session's changes to files that someone else has changed too. They are no part of the above.
	shared ledger.Versions
	// tree and stamp identify the present, by its texts and as ledger.Stamp does.
	tree, stamp func() string
	budget      int
	// again runs a command though its result is known.
	again bool
}

func (g Gate) newRun(r *request.Request) *testRun {
	run := &testRun{Request: r, now: g.Tracker.Sync(), budget: report.HookBudget / 2}
	earlier, shared := r.Agent.Unverified()
	maps.DeleteFunc(earlier, func(path string, f *workspace.File) bool { return ledger.SumOf(f) == ledger.SumOf(run.now.File(path)) })
	for _, path := range shared {
		if f, changed := earlier[path]; changed {
			run.shared.Keep(path, f)
			delete(earlier, path)
		}
	}
	run.changed, run.before = slices.Sorted(maps.Keys(earlier)), run.now.With(earlier)
	run.tree = sync.OnceValue(func() string { return treeSum(run.now) })
	run.stamp = sync.OnceValue(func() string { return ledger.Stamp(run.now) })
	return run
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

// Tests is run_checks with tests. If counts is not nil, the files that it picks count as the changes.
func (g Gate) Tests(ctx context.Context, r *request.Request, counts func(path string) bool) error {
	if r.Caller.ReadOnly {
		return errors.New("tests are not run while the host is in a read-only or plan mode")
	}
	r.Agent.Enter()
	run := g.newRun(r)
	run.again, run.budget = true, report.ToolBudget/3
	if len(run.changed) == 0 || !r.Caller.Hooked {
		run.sinceCommit(g.Tracker.Workspace)
	}
	if counts != nil {
		run.changed = nil
		for _, f := range run.now.Files() {
			if counts(f.Path) {
				run.changed = append(run.changed, f.Path)
			}
		}
	}
	var results report.TestResults
	for _, c := range verify.Affected(ctx, r.Checkers.Site(), run.changed) {
		if v := run.command(ctx, c, run.before); v.Name != "" {
			results.Tests = append(results.Tests, v)
		}
	}
	if len(results.Tests) == 0 {
		results.Tests = run.configured(ctx, run.changed)
	}
	results.Criteria, _ = run.criteria(ctx)
	g.Tracker.Save(false)
	r.Report(r.Style(report.ToolBudget).Tested(results, len(run.changed)))
	return ctx.Err()
}

// sinceCommit takes all that is not committed for the changes, where git knows that.
func (run *testRun) sinceCommit(ws *workspace.Workspace) {
	if before, changes, err := ws.At("HEAD"); err == nil && len(changes) > 0 {
		run.before, run.changed = before, nil
		for _, c := range changes {
			run.changed = append(run.changed, c.Path)
		}
	}
}

// configured runs each [[verify]] command that one of some files concerns, or a shared one.
func (run *testRun) configured(ctx context.Context, paths []string) (list []ledger.Verification) {
	for _, v := range run.Settings.Verify {
		concerns := func(path string) bool { return selects(v.Paths, path) }
		own, shared := slices.ContainsFunc(paths, concerns), slices.ContainsFunc(slices.Collect(maps.Keys(run.shared)), concerns)
		if !own && !shared {
			continue
		}
		if !v.Trusted {
			list = append(list, run.skip(v.Command, "its command in "+config.FileName+" waits for the user to run `squiggle trust`"))
			continue
		}
		list = append(list, run.ownOrShared(ctx, v.Command, own, shared))
	}
	return list
}

const afterShared = " (after changes that may not all be the agent's)"

// ownOrShared runs a command for the session's own changes. If those explain no failure, it counts
// the shared files as changes too. What newly fails then is held against nobody.
func (run *testRun) ownOrShared(ctx context.Context, c verify.Command, own, shared bool) ledger.Verification {
	if own {
		if v := run.command(ctx, c, run.before); !shared || !v.Passed() || !v.Red {
			return v
		}
	}
	c.Name += afterShared
	v := run.command(ctx, c, run.before.With(run.shared))
	v.Unchecked, v.Failures = !v.Passed(), nil
	return v
}

// selects reports whether a path matches one of some globs, and none of those that start with "!".
func selects(globs []string, path string) (selected bool) {
	for _, glob := range globs {
		pattern, excludes := strings.CutPrefix(glob, "!")
		matches := doublestar.MatchUnvalidated(pattern, path)
		if matches && excludes {
			return false
		}
		selected = selected || matches
	}
	return selected
}

func keyOf(c verify.Command) string { return ledger.Digest(fmt.Sprintf("%#v", c)) }

// command gives a command's result on the present tree. With no tree from before, every failure counts.
// The result is zero if the runner found that no test is affected.
func (run *testRun) command(ctx context.Context, c verify.Command, before *workspace.Snapshot) ledger.Verification {
	if run.Caller.ReadOnly {
		return run.skip(c, "nothing is run while the host is in a read-only or plan mode")
	}
	tree := run.tree()
	if v, known := run.Agent.Recall(keyOf(c), tree); known && !run.again {
		return v
	}
	run.ShowProgress("running " + c.Name)
	limited, cancel := context.WithDeadline(ctx, run.Began.Add(verify.MaxTime))
	defer cancel()
	result := run.Checkers.RunTests(limited, c, before, run.ShowProgress)
	if ctx.Err() != nil {
		tree = "" // interrupted, which says nothing of the tree
	}
	if result.Unaffected {
		return ledger.Verification{}
	}
	if before != nil {
		run.recordOutcomes(c, result)
	}
	return run.record(c, result, tree)
}

func (run *testRun) skip(c verify.Command, why string) ledger.Verification {
	return run.record(c, verify.Result{Unchecked: why}, "")
}

func (run *testRun) record(c verify.Command, result verify.Result, tree string) ledger.Verification {
	summary := result.Summary(c.Name, run.budget)
	v := ledger.Verification{
		Name: c.Name, Key: keyOf(c), Tree: tree, Unchecked: result.Unchecked != "", Red: !result.Passed,
		Ran: result.Ran, Tested: result.Tested,
		Text: redact.Text(summary), Details: redact.Text(result.Details(run.Show, run.Policy.Hidden, run.budget-len(summary)).Error()),
	}
	for _, f := range result.New {
		v.Failures = append(v.Failures, v.FailureID(redact.Text(f.Test)))
	}
	switch {
	case v.Passed():
		run.Remark(trace.VerifyPassed, c.Name, v.Text)
	case v.Unchecked:
		run.Remark(trace.Unverified, c.Name, v.Text)
	default:
		run.Remark(trace.VerifyFailed, c.Name, v.Text+"\n"+v.Details)
	}
	run.Agent.Verify(v)
	return v
}
