package ledger

import (
	"slices"
	"time"

	"squiggle/lint"
)

// A Gate is what decides whether an agent may say that it is done.
type Gate struct {
	// Changed is set if the agent has changed a file since the last prompt.
	Changed bool `json:"changed,omitempty"`
	// Due is set if there is a change or a goal that no stop has looked at, which may be from before that prompt.
	Due bool `json:"due,omitempty"`
	// Holds counts the stops held since the last prompt.
	Holds int `json:"holds,omitempty"`
	// Held has a digest of each set of squiggles that a stop was held for, and HeldFailures of each set of failures.
	Held         []string `json:"held,omitempty"`
	HeldFailures []string `json:"heldFailures,omitempty"`
	// HeldUnchecked is set once a stop has been held, since the last prompt, for a check that did not end.
	HeldUnchecked bool `json:"heldUnchecked,omitempty"`
}

func (g *Gate) noteChange() { g.Changed, g.Due = true, true }

// Findings are what stands between an agent and "done".
type Findings struct {
	Squiggles []Squiggle
	// Failures identify the tests that newly fail and the criteria that are not met.
	Failures []string
	// Questions is set if there are criteria that have not been put to the model.
	Questions bool
	// Unchecked has the files whose checks outlasted the wait. A hold is the only way for the model to hear of them.
	Unchecked []lint.Skip
}

// Hold decides on a stop. It holds once for each set of findings, however that moves about, and at most so often a prompt.
func (g *Gate) Hold(f Findings, most int) bool {
	if !g.Changed || g.Holds >= most {
		return false
	}
	var squiggles []string
	for _, s := range f.Squiggles {
		squiggles = append(squiggles, s.Path+"\x00"+s.Code+"\x00"+s.Message)
	}
	newSquiggles, newFailures := addSet(&g.Held, squiggles), addSet(&g.HeldFailures, f.Failures)
	newUnchecked := len(f.Unchecked) > 0 && !g.HeldUnchecked
	if !newSquiggles && !newFailures && !newUnchecked && !f.Questions {
		return false
	}
	g.Holds++
	g.HeldUnchecked = g.HeldUnchecked || newUnchecked
	return true
}

// addSet reports whether a set is neither empty nor among the last few that were added.
func addSet(held *[]string, set []string) bool {
	const kept = 12
	sum := digest(slices.Sorted(slices.Values(set)))
	if len(set) == 0 || slices.Contains(*held, sum) {
		return false
	}
	*held = append((*held)[max(0, len(*held)-kept):], sum)
	return true
}

// A Goal is what a session has set out to do.
type Goal struct {
	Text     string      `json:"text"`
	Criteria []Criterion `json:"criteria,omitempty"`
	// Done is set once the agent has stopped with all criteria met.
	Done bool `json:"done,omitempty"`
}

// A Criterion with no Command counts as met once it has been put to the model.
type Criterion struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
	Met     bool   `json:"met,omitempty"`
}

// Open reports whether there is a goal that is not done.
func (g *Goal) Open() bool { return g != nil && !g.Done }

// Unmet lists the criteria that are not known to be met.
func (g *Goal) Unmet() []Criterion {
	return slices.DeleteFunc(slices.Clone(g.Criteria), func(c Criterion) bool { return c.Met })
}

// SetGoal gives a session a goal, or none. Either way, the goals that earlier sessions left unfinished are dropped.
func (l *Ledger) SetGoal(s *Session, goal *Goal, now time.Time) {
	for _, other := range l.Sessions {
		if other.Goal.Open() && (other.Ended || now.Sub(other.Seen) > liveFor) {
			other.Goal = nil
		}
	}
	s.Goal = goal
	if main := s.Agents[""]; main != nil {
		main.Gate.HeldFailures, main.Gate.Due = nil, true
	}
}

// LeftOver gives the unfinished goal of the session, other than the one named, that was seen last.
func (l *Ledger) LeftOver(but string) *Goal {
	var last *Session
	for name, s := range l.Sessions {
		if name != but && s.Goal.Open() && (last == nil || s.Seen.After(last.Seen)) {
			last = s
		}
	}
	if last == nil {
		return nil
	}
	return last.Goal
}

// A Verification is the last result of one command.
type Verification struct {
	Name string `json:"name"`
	// Key identifies the command, and Tree the files that it ran on.
	Key  string    `json:"key"`
	Tree string    `json:"tree"`
	At   time.Time `json:"at"`
	// Step is the agent's Steps at the time. A later one may have mended a failure outside the tree.
	Step int `json:"step,omitempty"`
	// Failures identify what newly fails. Unchecked is set if there is no verdict.
	Failures  []string `json:"failures,omitempty"`
	Unchecked bool     `json:"unchecked,omitempty"`
	// Red is set if the command fails, though perhaps only as it did before.
	Red bool `json:"red,omitempty"`
	// Text words the result, unless it is a plain pass.
	Text string `json:"text,omitempty"`
}

// Passed reports whether the command ran, and nothing newly fails.
func (v Verification) Passed() bool { return !v.Unchecked && len(v.Failures) == 0 }

// Recall gives a command's last result, if that still stands.
func (s *Session) Recall(key, tree string, step int) (Verification, bool) {
	for _, v := range s.Verified {
		if v.Key == key && v.Tree == tree && (v.Passed() || v.Step == step) {
			return v, true
		}
	}
	return Verification{}, false
}

// Verify records a result, as the last of Verified.
func (s *Session) Verify(v Verification) {
	const kept = 30
	others := slices.DeleteFunc(s.Verified, func(old Verification) bool { return old.Key == v.Key })
	s.Verified = append(others[max(0, len(others)-kept):], v)
}

// Settle ends a stop at which the session's work was tried. Changes that failed stay to be tried again.
func (s *Session) Settle(passed bool) {
	if passed {
		s.Unverified = nil
	}
	for path := range s.Shared {
		delete(s.Unverified, path)
	}
	s.Shared = nil
}

// A Silencing is an error that was hidden and not fixed.
type Silencing struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	What string `json:"what"`
	// Sum, for a directive in a comment, is that of its line without the blanks around it.
	Sum string `json:"sum,omitempty"`
}
