package runners

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

var ranCount = lazy.Regexp(`(\d+) (?:pass|fail)(?:ed|ing)|(?:pass|fail|Ran|Passed:|Failed:) +(\d+)`)

// count takes from a line what it says of the tests that ran, and reports whether it says anything.
func (r *recorder) count(line string) bool {
	runner := r.runner
	if runner.building != nil && line != "" {
		r.Building = runner.building().MatchString(line) || r.Building && !runner.progress().MatchString(line)
	}
	switch {
	case runner.tally != nil && runner.tally().MatchString(line):
		ran := 0
		for _, m := range ranCount().FindAllStringSubmatch(line, -1) {
			ran += number(m[1] + m[2])
		}
		r.tally(ran)
	case runner.passed != nil && runner.passed().MatchString(line):
		r.pass(strings.Join(runner.passed().FindStringSubmatch(line)[1:], ""))
	default:
		return false
	}
	return true
}

func (r *recorder) tally(ran int) { r.Ran, r.Tallied = r.Ran+ran, with(r.Tallied, r.runner.Name) }

func (r *recorder) pass(test string) {
	name, _ := r.runner.SplitName(words.Line(test, maxName))
	r.Passed = with(r.Passed, name)
	r.passes++
	r.Uncounted = r.Uncounted || len(r.Passed) == maxUnits
}

// with adds to a set of bounded size.
func with[K comparable](set map[K]bool, name K) map[K]bool {
	if set == nil {
		set = map[K]bool{}
	}
	if len(set) < maxUnits {
		set[name] = true
	}
	return set
}

// named counts the failures of single tests.
func (r *Report) named() int {
	return len(slices.DeleteFunc(slices.Clone(r.Failures), func(f Failure) bool { return f.Test == "" }))
}

// Tested reports whether the output shows that any test ran, and AnyPassed that any passed.
func (r *Report) Tested() bool    { return r.Ran > 0 || r.Uncounted }
func (r *Report) AnyPassed() bool { return r.Ran > r.named() || r.passes > 0 || r.Uncounted }

// Empty reports whether a runner came to its end, and no test had run.
func (r *Report) Empty() bool { return !r.Tested() && len(r.Finished)+len(r.Tallied) > 0 }

// NamesAll reports whether the output names every test that ran.
func (r *Report) NamesAll() bool {
	return r.Empty() || r.Ran > 0 && !r.Uncounted && !r.hidesPasses && r.passes+r.named() >= r.Ran
}
