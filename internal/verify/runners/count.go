package runners

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/words"
)

var ranCount = regexp.MustCompile(`(\d+) (?:pass|fail)(?:ed|ing)|(?:pass|fail|Ran|Passed:|Failed:) +(\d+)`)

// count takes from a line what it says of the tests that ran.
func (r *Report) count(line string) {
	for _, runner := range reading {
		if runner.building != nil && line != "" {
			r.Building = runner.building.MatchString(line) || r.Building && !runner.progress.MatchString(line)
		}
		if runner.tally != nil && runner.tally.MatchString(line) {
			r.Tallied = with(r.Tallied, runner.Name)
			for _, m := range ranCount.FindAllStringSubmatch(line, -1) {
				n, _ := strconv.Atoi(m[1] + m[2])
				r.Ran += n
			}
			return
		}
		if runner.passed != nil && runner.passed.MatchString(line) {
			recorder{r, runner}.pass(strings.Join(runner.passed.FindStringSubmatch(line)[1:], ""))
			return
		}
	}
}

func (r recorder) pass(test string) {
	name, _ := r.runner.SplitName(words.Line(test, maxName))
	r.Passed = with(r.Passed, name)
	r.passes++
	r.Uncounted = r.Uncounted || len(r.Passed) == maxUnits
}

// with adds to a set of bounded size.
func with(set map[string]bool, name string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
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
