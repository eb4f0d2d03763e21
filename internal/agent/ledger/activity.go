package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"squiggle/internal/workspace"
)

// A Step is what an agent has changed since its last report.
type Step struct {
	// Earlier has the files as they were, and Marked the lines of those that had squiggles then.
	Earlier Versions    `json:"stepped,omitempty"`
	Marked  dict[[]int] `json:"marked,omitempty"`
}

// TakeStep gives the step so far, or those of all the session's agents as one, and starts the next.
func (a Agent) TakeStep(wholeSession bool) (step Step) {
	a.with(func(s *session, self *agent) {
		step, self.Step = self.Step, Step{}
		if !wholeSession {
			return
		}
		for _, other := range s.Agents {
			for path, file := range other.Earlier {
				step.Earlier.Keep(path, file)
				step.Marked.set(path, other.Marked[path])
			}
			other.Step = Step{}
		}
	})
	return step
}

func (a *agent) step(change workspace.Change) {
	if _, again := a.Earlier[change.Path]; again {
		return
	}
	a.Earlier.Keep(change.Path, change.Before)
	for _, q := range a.Queues {
		for _, s := range q.Open {
			if s.Path == change.Path {
				a.Marked.set(s.Path, append(a.Marked[s.Path], s.Line))
			}
		}
	}
}

// touchedKept bounds what is remembered, since the ledger is written after each step.
const touchedKept = 200

func (a *agent) touch(path string, at time.Time) {
	if at.After(a.Touched[path]) {
		a.Touched.set(path, at)
	}
	if len(a.Touched) > 2*touchedKept {
		a.trimTouched(touchedKept)
	}
}

func (a *agent) trimTouched(most int) {
	for _, path := range a.recent()[min(most, len(a.Touched)):] {
		delete(a.Touched, path)
	}
}

func (a *agent) recent() []string {
	latestFirst := func(x, y string) int { return cmp.Or(a.Touched[y].Compare(a.Touched[x]), cmp.Compare(x, y)) }
	return slices.SortedFunc(maps.Keys(a.Touched), latestFirst)
}

// Owns reports whether all that git lacks of a file is the agent's work, and not that of another in its session.
func (a Agent) Owns(path string) (owns bool) {
	a.with(func(s *session, a *agent) { owns = s.Own[path] && !s.othersTouched(a, path) })
	return owns
}

func (s *session) othersTouched(self *agent, path string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Agents)), func(a *agent) bool { return a != self && !a.Touched[path].IsZero() })
}

// AtRest reports whether the agent has no call in progress, and nothing to check or to follow.
func (a Agent) AtRest() bool {
	return len(a.Claims()) == 0 && !slices.ContainsFunc(a.Queues(), func(q QueueStatus) bool { return !q.Idle })
}

// A Summary is what an agent has done.
type Summary struct {
	Key
	Seen time.Time
	// Changed lists its files, the latest first.
	Changed      []string
	Steps, Holds int
	// These are the session's, and only its main agent has them.
	Goal     *Goal
	Verified []Verification
	Ended    bool
}

// Summary describes the agent.
func (a Agent) Summary() (sum Summary) {
	sum.Key = a.Key
	a.with(func(s *session, a *agent) {
		sum.Seen, sum.Changed, sum.Steps, sum.Holds = a.Seen, a.recent(), a.Steps, a.Gate.Holds
		if a.key.ID == "" {
			sum.Goal, sum.Verified, sum.Ended = s.Goal, slices.Clone(s.Verified), s.Ended
		}
	})
	return sum
}

// How long an agent that has not said goodbye counts as live, and a change as just made.
const (
	liveFor = time.Hour
	justNow = 10 * time.Minute
)

func (l *Ledger) live(s *session, a *agent) bool { return !s.Ended && l.clock().Sub(a.Seen) < liveFor }

// Unfinished lists the agents that are at work, and those that have left a goal open.
func (l *Ledger) Unfinished() []Agent {
	return l.where(func(s *session, a *agent) bool { return l.live(s, a) || a.key.ID == "" && s.Goal.Open() })
}

// Hooked lists the main agents that are at work in sessions with hooks.
func (l *Ledger) Hooked() []Agent {
	return l.where(func(s *session, a *agent) bool { return l.live(s, a) && a.key.ID == "" && s.Hooked })
}

// RecentEditors lists the live agents that have just changed a file, and after this one did, with how long ago.
// A subagent's parent is none, since it was started to go on with that work.
func (a Agent) RecentEditors(path string) (others []Agent, ago map[Key]time.Duration) {
	l, ago := a.ledger, map[Key]time.Duration{}
	var own time.Time
	a.with(func(_ *session, a *agent) { own = a.Touched[path] })
	return l.where(func(s *session, other *agent) bool {
		at := other.Touched[path]
		ago[other.key] = l.clock().Sub(at)
		return other.key != a.Key && other.key != a.Main().Key && l.live(s, other) && ago[other.key] < justNow && at.After(own)
	}), ago
}

// SubagentsBusy reports whether a subagent of the session is in the middle of changing files.
func (a Agent) SubagentsBusy() bool {
	return len(a.ledger.where(func(_ *session, sub *agent) bool {
		return sub.key.Session == a.Session && sub.key.ID != "" && sub.Gate.Changed && a.ledger.clock().Sub(sub.Seen) < justNow
	})) > 0
}
