package gate

import (
	"slices"

	"squiggle/internal/agent/ledger"
	"squiggle/lint"
)

// findings are what stands between an agent and "done".
type findings struct {
	squiggles []lint.Finding
	// failures identify the tests that newly fail and the criteria that are not met. tested says that they were run.
	failures []string
	tested   bool
	// questions is set if there are criteria that have not been put to the model.
	questions bool
	// unchecked is set if the model has yet to hear of files with no result. A hold is the only way to tell it.
	unchecked bool
}

// decide holds a stop once for each set of findings, however that moves about, and at most so often a prompt.
func decide(g ledger.Gate, f findings, most int) (next ledger.Holding, hold bool) {
	next = g.Holding
	if f.tested && len(f.failures) == 0 {
		next.HeldFailures = nil
	}
	if !g.Changed && !g.Late || g.Holds >= most {
		return next, false
	}
	var squiggles []string
	for _, s := range f.squiggles {
		squiggles = append(squiggles, s.Path+"\x00"+s.Code+"\x00"+s.Message)
	}
	newSquiggles, newFailures := addSet(&next.Held, squiggles), addSet(&next.HeldFailures, f.failures)
	if !newSquiggles && !newFailures && !f.questions && (!f.unchecked || g.HeldUnchecked || !g.Changed) {
		return next, false
	}
	next.Holds++
	next.HeldUnchecked = g.HeldUnchecked || f.unchecked
	return next, true
}

// addSet reports whether a set is neither empty nor among the last few that were added.
func addSet(held *[]string, set []string) bool {
	const kept = 12
	sum := ledger.Digest(slices.Sorted(slices.Values(set))...)
	if len(set) == 0 || slices.Contains(*held, sum) {
		return false
	}
	*held = slices.Concat((*held)[max(0, len(*held)-kept):], []string{sum})
	return true
}
