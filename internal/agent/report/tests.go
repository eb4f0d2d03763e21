package report

import (
	"cmp"
	"fmt"
	"slices"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/message"
	"squiggle/internal/verify"
	"squiggle/internal/words"
)

// The ways in which a test can cease to fail without passing.
const (
	NotRun   = "it is no longer run"
	Disarmed = "it can no longer fail as it did"
)

// NotSeenToPass words a test of some command that held a stop, and has ceased to fail in one of those ways.
func (s Style) NotSeenToPass(command string, test verify.Test, how string) ledger.Verification {
	text := fmt.Sprintf("%s held the stop and was not seen to pass: %s", s.test(test), how)
	return ledger.Verification{Name: command, Failures: []string{text}, Red: true, Text: text}
}

// LeftFailing words the failures that an agent saw in its own runs and has left, if there are any.
func (s Style) LeftFailing(tests []verify.Test) []ledger.Verification {
	if len(tests) == 0 {
		return nil
	}
	v, result := ledger.Verification{Name: "the agent's own test run", Red: true}, verify.Result{}
	for _, test := range tests {
		v.Failures, result.New = append(v.Failures, v.FailureID(test.Test)), append(result.New, test.Failure)
	}
	v.Text = words.Count(len(tests), "test") + " failed in the agent's own run, and no later run has shown a pass"
	v.Details = result.Details(s.Show, s.Hidden, s.Budget-len(v.Text)).Error()
	return []ledger.Verification{v}
}

// Rewritten tells the user of the tests that held a stop and were then changed, if there are any.
func (s Style) Rewritten(tests []verify.Test) message.List {
	var names []string
	for _, test := range tests {
		names = append(names, s.test(test))
	}
	if len(names) == 0 {
		return nil
	}
	return message.List{{Text: "the agent changed a failing test, or what it expects: " + some(names, 300)}}
}

func (s Style) test(test verify.Test) string {
	if test.File == "" {
		return clip(test.Test, 160)
	}
	return fmt.Sprintf("%s (%s)", clip(test.Test, 160), s.Show(test.File))
}

// TestResults are those of the commands that were run for an agent.
type TestResults struct {
	Tests, Criteria []ledger.Verification
	// Questions are the criteria that only the model can vouch for.
	Questions []string
}

// Failures identifies all that newly fails or is not met.
func (t TestResults) Failures() (list []string) {
	for _, v := range slices.Concat(t.Tests, t.Criteria) {
		list = append(list, v.Failures...)
	}
	return list
}

// problems words what failed, and then what else is worth a word.
func (t TestResults) problems() (failed, others []string) {
	for i, v := range slices.Concat(t.Tests, t.Criteria) {
		switch {
		case len(v.Failures) == 0 && v.Text != "":
			others = append(others, join(v.Text, v.Details))
		case len(v.Failures) == 0:
		case i < len(t.Tests):
			failed = append(failed, join(v.Text, v.Details))
		default:
			failed = append(failed, join("not met: "+v.Name, cmp.Or(v.Details, v.Text)))
		}
	}
	return failed, others
}

// Tested words the tests that the model asked for, after changes to a number of files.
func (s Style) Tested(results TestResults, files int) message.Message {
	failed, others := results.problems()
	var passed []string
	for _, v := range slices.Concat(results.Tests, results.Criteria) {
		if v.Passed() {
			passed = append(passed, v.Name)
		}
	}
	text := fit(append(failed, others...), s.Budget-400)
	if len(passed) > 0 {
		text = join(text, "no new failures: "+some(passed, 300))
	}
	switch {
	case len(results.Tests) > 0:
	case files == 0:
		text = join("no tests were run, since nothing has changed; send paths or all to run some anyway", text)
	default:
		none := "no tests were found that " + words.Count(files, "file") + " can affect"
		text = join(none+"; a [[verify]] entry in .squiggle.toml can name some", text)
	}
	return message.Message{Text: text}
}
