package eval

import "regexp"

// These are the phrases of squiggle's own that a replay looks for. Traces outlive the build that wrote
// them, so a phrase that is reworded is added here, and the old one stays. internal/e2e/phrases_test.go
// has the product say each, and fails if one is no longer recognized.
var (
	durations   = regexp.MustCompile(`\b((\d+m)?\d+(\.\d+)?(ms|s)|\d+ (second|minute|hour|day)s?)\b`)
	otherAgents = regexp.MustCompile(`(?m)^squiggle: another agent \([^)]*session .*\n?`)
)

const (
	// lateResult is said of a checker that overran the wait.
	lateResult = "will follow"
	// askInstead starts the line that is added to a question for a host that can only deny.
	askInstead = "\nhelp: if it has to be done"
)
