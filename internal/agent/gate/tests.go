package gate

import (
	"context"
	"maps"
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
)

// testAtStop runs the tests and criteria that bear on a stop, and reviews the failures that were seen earlier.
func (g Gate) testAtStop(ctx context.Context, r *request.Request) (results report.TestResults) {
	run, known := g.newRun(r), r.Agent.Tests()
	// What has failed is run again, even if the change that broke it was taken back.
	paths := slices.AppendSeq(slices.Clone(run.changed), maps.Keys(known.HeldSums))
	results.Tests = run.configured(ctx, paths)
	if !r.Settings.NoTests && g.Tracker.Workspace.Limited() == "" {
		paths = slices.AppendSeq(paths, maps.Keys(run.shared))
		for _, f := range known.Failing {
			if f.Held || f.Open() && len(run.changed) > 0 {
				paths = append(paths, f.File)
			}
		}
		results.Tests = append(results.Tests, run.affected(ctx, run.notConfigured(paths, results.Tests))...)
	}
	if ctx.Err() == nil {
		results.Tests = append(results.Tests, run.review(results.Tests)...)
	}
	results.Criteria, results.Questions = run.criteria(ctx)
	return results
}

// notConfigured leaves out the files of each approved [[verify]], unless it has turned out to run no tests, as a linter does.
func (run *testRun) notConfigured(paths []string, results []ledger.Verification) []string {
	for _, v := range run.Settings.Verify {
		noTests := func(result ledger.Verification) bool {
			return result.Name == v.Name && result.Passed() && !result.Tested
		}
		if v.Trusted && !slices.ContainsFunc(results, noTests) {
			paths = slices.DeleteFunc(paths, func(path string) bool { return selects(v.Paths, path) })
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// affected runs the tests that some files can affect, within about a minute unless the user waits longer.
func (run *testRun) affected(ctx context.Context, paths []string) (list []ledger.Verification) {
	if len(paths) == 0 {
		return nil
	}
	// With the look at the earlier tree that follows an overrun, this makes half of the stop's wait.
	began, limit := time.Now(), min(max(run.StopWait, wire.DefaultStopWait), verify.MaxTime)*2/5
	for _, c := range verify.Affected(ctx, run.Checkers.Site(), paths) {
		result, known := run.Agent.Recall(keyOf(c), run.tree()) // from run_checks
		c.Unasked, c.Timeout = true, limit
		switch {
		case known && result.Passed():
		case run.agentPassed(c):
			result = run.record(c, verify.Result{Passed: true, Tested: true}, run.tree())
		case time.Since(began) > limit:
			result = run.skip(c, "other tests took the time that a stop has; a [[verify]] entry in .squiggle.toml would have longer")
		default:
			result = run.ownOrShared(ctx, c, len(run.changed) > 0 || len(run.shared) == 0, len(run.shared) > 0)
		}
		if result.Name != "" {
			list = append(list, result)
		}
	}
	return list
}

// agentPassed reports whether the agent has itself seen all of a command's tests pass on this tree, and if so clears those
// that held a stop. Its run may have left some of those out, unless it has since changed only the code under test.
func (run *testRun) agentPassed(c verify.Command) bool {
	known := run.Agent.Tests()
	if !slices.ContainsFunc(known.Passes, c.CoveredBy) || known.PassedOn != run.stamp() ||
		slices.ContainsFunc(known.Failing, ledger.FailingTest.Open) ||
		len(known.HeldSums) > 0 && slices.ContainsFunc(run.changedSince(known.HeldSums), mayChooseTests) {
		return false
	}
	tree := run.tree()
	run.Agent.UpdateTests(func(t *ledger.Tests) {
		t.Retain(func(f *ledger.FailingTest) bool {
			if f.Command == c.Name {
				f.Outcome, f.Tree = verify.Passes, tree
			}
			return true
		})
	})
	return true
}
