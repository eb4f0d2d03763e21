package report

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/message"
	"squiggle/internal/words"
)

// Turn is the one line that ends a turn for the user: caught and fixed, still open, tests run, and not checked. With no news there is none.
func (s Style) Turn(turn ledger.Turn, coverage ledger.Coverage, results TestResults) message.List {
	var parts []string
	add := func(label string, names []string) {
		if len(names) > 0 {
			parts = append(parts, label+words.Line(some(names, 200), 300))
		}
	}
	if turn.Caught > 0 {
		parts = append(parts, words.Count(turn.Caught, "error")+" caught and fixed")
	}
	if len(coverage.Open) > 0 {
		parts = append(parts, fmt.Sprintf("the agent stopped with %s: %s", tally(coverage.Open, ""), s.places(coverage.Open)))
	}
	var failed, unmet, passed, notRun []string
	for i, v := range slices.Concat(results.Tests, results.Criteria) {
		switch isTest := i < len(results.Tests); {
		case v.Unchecked:
			notRun = append(notRun, v.Name)
		case v.Passed() && isTest && v.Ran > 0:
			passed = append(passed, fmt.Sprintf("%s (%d ran)", v.Name, v.Ran))
		case v.Passed() && isTest:
			passed = append(passed, v.Name)
		case isTest && len(v.Failures) == 1 && strings.HasSuffix(v.Failures[0], ": "): // a command that names no tests
			failed = append(failed, v.Failures[0]+strings.TrimSpace(v.Details))
		case isTest:
			failed = append(failed, v.Failures...)
		case !v.Passed():
			unmet = append(unmet, v.Name)
		}
	}
	add("the agent stopped with checks failing: ", failed)
	add("not met: ", unmet)
	add("no new test failures in ", passed)
	add("no result from ", notRun)
	if unchecked := slices.Concat(turn.Skipped, coverage.Pending); len(unchecked) > 0 {
		parts = append(parts, "not checked: "+s.gaps(unchecked, 400))
	}
	if len(parts) == 0 {
		return nil
	}
	if turn.Earlier > 0 {
		parts = append(parts, words.Count(turn.Earlier, "file")+" from earlier turns still not checked")
	}
	return message.List{{Code: message.TurnSummary, Text: strings.Join(parts, "; ")}}
}
