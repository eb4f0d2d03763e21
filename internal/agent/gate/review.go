package gate

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/lang"
	"squiggle/internal/message"
	"squiggle/internal/verify"
	"squiggle/internal/workspace"
)

// This file follows each test that has failed until it is seen to pass.

// recordOutcomes enters what a run of a command has shown of the tests that were seen to fail.
func (run *testRun) recordOutcomes(c verify.Command, result verify.Result) {
	if len(result.Tests)+len(run.Agent.Tests().Failing) == 0 {
		return
	}
	tree, stamp := run.tree(), run.stamp()
	var failing []ledger.FailingTest
	for _, test := range result.Tests {
		f := ledger.NewFailingTest(run.now, test)
		f.Command, f.Outcome, f.Tree = c.Name, verify.Fails, tree
		failing = append(failing, f)
	}
	run.Agent.UpdateTests(func(t *ledger.Tests) {
		t.Retain(func(f *ledger.FailingTest) bool {
			outcome := result.Outcome(f.Test)
			passes := outcome == verify.Passes || outcome == verify.SeemsToPass && len(f.Needs) == 0
			switch {
			case f.Command == "": // a pass on the very tree where the agent saw it fail only shows that something else differs
				f.Excused = f.Excused || outcome == verify.FailedBefore
				return outcome != verify.Fails && (!passes || f.Stamp == stamp)
			case outcome == verify.Fails:
				f.Command, f.Outcome, f.Tree = c.Name, outcome, tree
			case outcome == verify.Passes, f.Command == c.Name && (f.Tree != tree || f.Outcome != verify.Passes):
				f.Outcome, f.Tree = outcome, tree
			}
			return true
		})
		for _, f := range failing {
			t.Add(f)
		}
	})
}

// review gives, as results of their own, the failures that went away without a pass, and those that the agent saw and left.
// It tells the user of the tests that were rewritten to pass.
func (run *testRun) review(results []ledger.Verification) (list []ledger.Verification) {
	known, style := run.Agent.Tests(), run.Style(run.budget)
	since := run.changedSince(known.HeldSums)
	var left, rewritten []verify.Test
	known.Retain(func(f *ledger.FailingTest) bool {
		now := ledger.NewFailingTest(run.now, f.Test)
		i := slices.IndexFunc(results, func(v ledger.Verification) bool { return v.Name == f.Command || v.Name == f.Command+afterShared })
		switch {
		case f.Command == "" && (f.Spelled && !now.Spelled || run.now.File(f.File) == nil || len(run.changed) == 0 && !f.Excused):
			return false
		case f.Open():
			left, f.Told = append(left, f.Test), true
			return true
		case f.Command == "":
			return true
		case f.Tree != run.tree() && i < 0:
			f.Outcome = verify.Absent
		case f.Tree != run.tree() || f.Outcome == "":
			return f.Held // no verdict, as the command's own result says
		case f.Outcome == verify.Fails:
			f.Held = f.Held || i >= 0 && len(results[i].Failures) > 0
			return f.Held
		}
		if !f.Held || f.Outcome == verify.FailedBefore {
			return false
		}
		how, changed := run.evasion(*f, now, since)
		if how != "" {
			list = append(list, style.NotSeenToPass(f.Command, f.Test, how))
			if !f.Told {
				run.TellUser(message.Message{Code: message.Silenced, Text: list[len(list)-1].Text})
			}
			f.Told = true
		} else if changed {
			rewritten = append(rewritten, f.Test)
		}
		return how != ""
	})
	if known.HeldSums == nil && slices.ContainsFunc(known.Failing, func(f ledger.FailingTest) bool { return f.Held }) {
		known.HeldSums = map[string]string{}
		for _, name := range run.changed {
			known.HeldSums[name] = ledger.SumOf(run.now.File(name))
		}
	}
	run.Agent.UpdateTests(func(t *ledger.Tests) { t.Failing, t.HeldSums = known.Failing, known.HeldSums })
	run.TellUser(style.Rewritten(rewritten)...)
	return append(list, style.LeftFailing(left)...)
}

// evasion says how a test that held a stop has ceased to fail without passing, or else whether it was changed in order to pass.
// now is the test as it is written now, and since are the files that have changed meanwhile.
func (run *testRun) evasion(f, now ledger.FailingTest, since []string) (how string, changed bool) {
	rewritten, fileChanged := now.Shape.Sum != f.Shape.Sum, slices.Contains(since, f.File)
	excludes := func(name string) bool {
		return mayChooseTests(name) && isTested(name) && has(run.now, name, f.Source) && !has(run.before, name, f.Source)
	}
	switch {
	case f.Spelled && !now.Spelled: // whether it was deleted for no reason is for silence to say
		return "", f.Outcome != verify.Passes
	case now.Shape.Disarmed(f.Shape):
		return report.Disarmed, true
	case f.Outcome == verify.Absent && (f.Spelled || !fileChanged),
		f.Outcome == verify.SeemsAbsent && !fileChanged && slices.ContainsFunc(since, mayChooseTests),
		f.Outcome == verify.SeemsToPass && slices.ContainsFunc(since, excludes):
		return report.NotRun, true
	}
	return "", rewritten || slices.ContainsFunc(since, isExpectation) || fileChanged && !slices.ContainsFunc(since, isTested)
}

// changedSince lists the files that the session has changed since they had some sums.
func (run *testRun) changedSince(sums map[string]string) []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(run.changed), maps.Keys(sums)))))
	return slices.DeleteFunc(names, func(name string) bool {
		sum, known := sums[name]
		return known && sum == ledger.SumOf(run.now.File(name))
	})
}

func has(tree *workspace.Snapshot, name, word string) bool {
	text, _ := tree.Read(name)
	return bytes.Contains(text, []byte(word))
}

// isTested reports whether a file is neither a test nor prose.
func isTested(name string) bool {
	l := lang.Of(name)
	return l.Kind != lang.Prose && (l.Family == "" || !l.IsTest(name))
}

func isExpectation(name string) bool {
	return lang.IsForeign(name) || lang.List(".snap .golden .ambr").Has(path.Ext(name)) || strings.Contains(name, "snapshots")
}

// mayChooseTests reports whether a file can have a say in which tests run. Only the code under test has none.
func mayChooseTests(name string) bool {
	l, base := lang.Of(name), path.Base(name)
	return l.Kind != lang.Code || l.Family == "" || l.IsTest(name) || base == "conftest.py" || strings.Contains(base, ".config.")
}
