package ledger

import (
	"maps"
	"slices"
	"time"
)

// A Gate is the record from which an agent's stop is decided.
type Gate struct {
	// Changed is set if the agent has changed a file since the last prompt.
	Changed bool `json:"changed,omitempty"`
	// Due is set if there is a change or a goal that no stop has looked at, which may be from before that prompt.
	Due bool `json:"due,omitempty"`
	// Late is set if the last stop let the agent go while some results were still to come.
	Late bool `json:"late,omitempty"`
	// Caught counts the squiggles that the model has fixed since the user was last told.
	Caught int `json:"caught,omitempty"`
	Holding
}

// Holding is what stops have been held for.
type Holding struct {
	// Holds counts them since the last prompt.
	Holds int `json:"holds,omitempty"`
	// Held has a digest of each set of squiggles, and HeldFailures of each set of failures.
	Held         []string `json:"held,omitempty"`
	HeldFailures []string `json:"heldFailures,omitempty"`
	// HeldUnchecked is set once one has been held, since the last prompt, for files that were not checked.
	HeldUnchecked bool `json:"heldUnchecked,omitempty"`
}

func (g *Gate) noteChange() { g.Changed, g.Due = true, true }

// Gate gives the agent's.
func (a Agent) Gate() (gate Gate) {
	a.with(func(_ *session, a *agent) { gate = a.Gate })
	return gate
}

// SetHolding records the decision on a stop.
func (a Agent) SetHolding(h Holding) { a.with(func(_ *session, a *agent) { a.Gate.Holding = h }) }

// SetDue says whether the next stop has something to look at even if nothing changes, and whether it may be held for that.
func (a Agent) SetDue(due, late bool) {
	a.with(func(_ *session, a *agent) { a.Gate.Due, a.Gate.Late = due || late, late })
}

// A Goal is what a session has set out to do. It is immutable once the ledger has it.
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

// Goal gives the session's, or nil.
func (a Agent) Goal() (goal *Goal) {
	a.with(func(s *session, _ *agent) { goal = s.Goal })
	return goal
}

// SetGoal gives the session a goal, or none. Either way, the goals that earlier sessions left unfinished are dropped.
func (a Agent) SetGoal(goal *Goal) {
	a.with(func(s *session, b *agent) {
		for _, other := range a.ledger.sessions {
			if other.Goal.Open() && (other.Ended || a.ledger.clock().Sub(other.Seen) > liveFor) {
				other.Goal = nil
			}
		}
		s.Goal, b.Gate.HeldFailures, b.Gate.Due = goal, nil, true
	})
}

// UpdateGoal replaces the session's open goal with a changed copy.
func (a Agent) UpdateGoal(change func(*Goal)) {
	a.with(func(s *session, _ *agent) {
		if s.Goal.Open() {
			s.Goal = &Goal{Text: s.Goal.Text, Criteria: slices.Clone(s.Goal.Criteria)}
			change(s.Goal)
		}
	})
}

// LeftOver gives the unfinished goal of the session, other than the one named, that was seen last.
func (l *Ledger) LeftOver(but string) (goal *Goal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var last time.Time
	for name, s := range l.sessions {
		if name != but && s.Goal.Open() && s.Seen.After(last) {
			goal, last = s.Goal, s.Seen
		}
	}
	return goal
}

// A Verification is the last result of one command.
type Verification struct {
	Name string `json:"name"`
	// Key identifies the command, and Tree the files that it ran on.
	Key  string    `json:"key"`
	Tree string    `json:"tree"`
	At   time.Time `json:"at"`
	// Step is the agent's Steps at the time. A later one may have fixed a failure outside the tree.
	Step int `json:"step,omitempty"`
	// Failures identify what newly fails. Unchecked is set if there is no verdict.
	Failures  []string `json:"failures,omitempty"`
	Unchecked bool     `json:"unchecked,omitempty"`
	// Red is set if the command fails, though perhaps only as it did before.
	Red bool `json:"red,omitempty"`
	// Ran counts the tests that ran, if the output says. Tested is set if it shows that any did.
	Ran    int  `json:"ran,omitempty"`
	Tested bool `json:"tested,omitempty"`
	// Text sums up the result, unless it is a plain pass, and Details lists the new failures.
	// In a record with failures and no Details, Text has both.
	Text    string `json:"text,omitempty"`
	Details string `json:"details,omitempty"`
}

// FailureID is the entry in Failures for a test, whose name is empty if the output gives none.
func (v Verification) FailureID(test string) string { return v.Name + ": " + test }

// Passed reports whether the command ran, and nothing newly fails.
func (v Verification) Passed() bool { return !v.Unchecked && len(v.Failures) == 0 }

// Recall gives a command's last result, if that still stands.
func (a Agent) Recall(key, tree string) (last Verification, ok bool) {
	a.with(func(s *session, a *agent) {
		for _, v := range s.Verified {
			if v.Key == key && v.Tree == tree && (v.Passed() || v.Step == a.Steps) {
				last, ok = v, true
			}
		}
	})
	return last, ok
}

// Verify records a result, with its time and step.
func (a Agent) Verify(v Verification) {
	const kept = 30
	a.with(func(s *session, b *agent) {
		v.At, v.Step = a.ledger.clock(), b.Steps
		others := slices.DeleteFunc(s.Verified, func(old Verification) bool { return old.Key == v.Key || old.Name == v.Name })
		s.Verified = append(others[max(0, len(others)-kept):], v)
	})
}

// Unverified gives the files that the session has changed since its work last passed the gate, as they were.
// shared has the names of those that someone else has changed too.
func (a Agent) Unverified() (earlier Versions, shared []string) {
	a.with(func(s *session, _ *agent) {
		earlier, shared = maps.Clone(s.Unverified), slices.Collect(maps.Keys(s.Shared))
	})
	return earlier, shared
}

// EndVerification ends a stop at which the session's work was tested. Changes that failed stay to be tested again.
func (a Agent) EndVerification(passed bool) {
	a.with(func(s *session, _ *agent) { s.endVerification(passed) })
}

func (s *session) endVerification(passed bool) {
	if passed {
		s.Unverified = nil
	}
	for path := range s.Shared {
		delete(s.Unverified, path)
	}
	s.Shared = nil
}
