package report

import (
	"fmt"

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
		v.Failures, result.New = append(v.Failures, v.Name+": "+test.Test), append(result.New, test.Failure)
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
