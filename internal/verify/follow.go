package verify

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/redact"
	"squiggle/internal/verify/runners"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// This file follows single tests from the run in which they failed to later ones.

// A Test is one that failed, with what it takes to know it in another run. It is stored.
type Test struct {
	Failure
	Runner string `json:"runner"`
	Suite  string `json:"suite,omitempty"`
	// Source is the part of its name that its source spells out, and File the file that is taken to hold it.
	Source string `json:"source"`
	File   string `json:"file,omitempty"`
	// Among counts the tests that ran with it.
	Among int `json:"among,omitempty"`
}

// maxFollowed is the most tests of one run that are followed.
const maxFollowed = 30

func (t *verification) follow(failures []runners.Failure, among int) (tests []Test) {
	for _, f := range failures {
		if f.Runner == nil || f.Test == "" || len(tests) == maxFollowed {
			continue
		}
		test := Test{Failure: t.places.describe([]runners.Failure{f})[0], Runner: f.Runner.Name, Suite: f.Suite, Among: among}
		test.Test, test.Source, test.Message = redact.Text(f.Test), redact.Text(f.SourceName()), redact.Text(test.Message)
		sources := t.sources(t.present, f)
		i := slices.IndexFunc(sources, func(file string) bool { return t.mentions(t.present, []string{file}, f) })
		if len(sources) > 0 {
			test.File = sources[max(i, 0)]
		}
		tests = append(tests, test)
	}
	return tests
}

// An Outcome is what a run shows of a test that failed in an earlier one. The values are stored.
type Outcome string

// The outcomes. The zero value is for a run that says nothing of the test.
const (
	Passes Outcome = "passes"
	// Fails is for a new failure, and FailedBefore for one that the tree before the changes has too.
	Fails        Outcome = "fails"
	FailedBefore Outcome = "old"
	// Absent is for a run that came to its end without the test. Where the output does not name
	// the tests that pass, a run that has as many as before gives SeemsToPass, and any other SeemsAbsent.
	Absent      Outcome = "absent"
	SeemsToPass Outcome = "seems to pass"
	SeemsAbsent Outcome = "seems absent"
)

// Outcome says what the run showed of a test.
func (r Result) Outcome(test Test) Outcome {
	report := r.first
	if report == nil {
		return ""
	}
	i := slices.IndexFunc(report.Failures, func(f runners.Failure) bool { return redact.Text(f.Test) == test.Test })
	brokeOff := slices.ContainsFunc(report.Failures, func(f runners.Failure) bool {
		return f.Test == "" && (f.Suite == "" || f.Suite == test.Suite) || f.Suite == test.Suite && !report.Finished[f.Unit]
	})
	switch {
	case slices.ContainsFunc(r.New, func(f Failure) bool { return redact.Text(f.Test) == test.Test }):
		return Fails
	case i >= 0 && slices.Contains(r.Flaky, report.Failures[i].Test):
		return Passes
	case i >= 0 && slices.Contains(r.Old, report.Failures[i].Test) && test.failsAs(report.Failures[i]):
		return FailedBefore
	case i >= 0:
		return ""
	case report.Passed[test.Source]:
		return Passes
	case brokeOff || r.Halted != "":
		return ""
	case report.NamesAll() || report.Uncounted && test.Runner == runners.Go.Name && !report.Finished[test.Suite]:
		return Absent
	case report.Finished[test.Suite] || report.Tallied[test.Runner] && report.Ran >= test.Among:
		return SeemsToPass
	}
	return SeemsAbsent
}

// failsAs tells an old failure from one that only the sandbox causes, behind which the test may fail in another way.
func (t Test) failsAs(f runners.Failure) bool {
	start := func(message string) string {
		message = volatile().ReplaceAllString(anyPath().ReplaceAllString(redact.Text(message), ""), "")
		return strings.TrimSuffix(words.Clip(message, 40), "…")
	}
	was, is := start(t.Message), start(f.Message)
	return strings.HasPrefix(was, is) || strings.HasPrefix(is, was)
}

// A Sighting is what the output of someone else's command shows. It may be clipped.
type Sighting struct {
	runners.Invocation
	// Failed are those of its failures that are in the workspace.
	Failed []Test
	// Clean is set if tests ran, and nothing shows a failure.
	Clean  bool
	built  bool
	report *runners.Report
}

var (
	// failureMark matches what the end of a failed run has, even if it was cut from the names.
	failureMark = lazy.Regexp(`(?m)^ ?FAIL|^error|\b[1-9]\d* (?:fail(?:ed|ing|ures?)|errors?)\b|^[ℹ#] (?:fail|cancelled) [1-9]|` +
		`\b(?:Failed|Failures|Errors): +[1-9]|\bBUILD FAIL|^Test Run Failed`)
	// successMark stands in for the exit status of Maven and Gradle, which a pipe hides.
	successMark = lazy.Regexp(`(?m)^(?:\[INFO\] )?BUILD SUCCESS`)
	anyPath     = lazy.Regexp(`\S*/\S*`)
)

// Sight reads the output of a command that ran on a tree.
func Sight(tree *workspace.Snapshot, in runners.Invocation, output string) Sighting {
	s := Sighting{Invocation: in, report: runners.Read(output), built: successMark().MatchString(output)}
	// A quiet build that passes prints nothing.
	s.built = s.built || (in.Runner == runners.Gradle.Name || in.Runner == runners.Maven.Name) && !in.Partial && strings.TrimSpace(output) == ""
	nameFailures(s.report, tree.Root())
	t := newVerification(Command{Dir: in.Dir}, nil, tree)
	s.Failed = slices.DeleteFunc(t.follow(s.report.Failures, s.report.Ran), func(test Test) bool { return test.File == "" })
	s.Clean = s.report.Tested() && len(s.report.Failures) == 0 && !failureMark().MatchString(output)
	return s
}

// Clears reports whether a test that failed earlier is not failing in this run. succeeded says that its exit status is known to be 0.
// When in doubt it says yes, since the other answer holds a stop.
func (s Sighting) Clears(test Test, needs []string, succeeded bool) bool {
	failed := func(f runners.Failure) bool {
		return redact.Text(f.Test) == test.Test || f.Test == "" && f.Suite == test.Suite
	}
	lacks := func(need string) bool { return !slices.Contains(s.Needs, need) }
	// An operand may be a part of a path, or a dotted module.
	slashed := strings.NewReplacer(".", "/").Replace
	names := func(operand string) bool {
		return strings.Contains(slashed("/"+test.File), strings.TrimLeft(slashed(operand), "/"))
	}
	switch {
	case slices.ContainsFunc(s.report.Failures, failed):
		return false
	case s.report.Passed[test.Source]:
		return true
	case slices.ContainsFunc(needs, lacks) || !s.MaySelect(test.Suite+" "+test.Test) || s.report.Empty():
		return false
	case test.Runner == runners.Go.Name && len(s.report.Finished) > 0:
		return s.report.Finished[test.Suite]
	case test.Runner != runners.Cargo.Name && len(s.Operands) > 0 && !slices.ContainsFunc(s.Operands, names):
		return false
	}
	return s.report.Tallied[test.Runner] && (len(s.report.Failures) > 0 || s.Clean) || (succeeded || s.built) && len(s.report.Tallied) == 0
}
