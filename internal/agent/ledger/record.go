package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/loop"
	"squiggle/internal/workspace"
)

// A Record is what an agent has done, for the limits, for the note after a compaction, and for other agents.
type Record struct {
	// Touched has when the agent last changed each file, for the most recent ones.
	Touched map[string]time.Time `json:"touched,omitempty"`
	// Stepped has the files that it has changed since the last report, as they were.
	// Marked has the lines of those that had squiggles then.
	Stepped Versions         `json:"stepped,omitempty"`
	Marked  map[string][]int `json:"marked,omitempty"`

	Loops loop.Tracker `json:"loops,omitzero"`
	// Stirred is set once the command in progress has changed a file.
	Stirred bool `json:"stirred,omitempty"`
	// Failing is the last command that failed, until it passes.
	Failing *Failing `json:"failing,omitempty"`
}

// Failing is a command, and how often it has failed since it last passed.
type Failing struct {
	Command string   `json:"command"`
	Tests   []string `json:"tests,omitempty"`
	Count   int      `json:"count"`
}

// Ran records the end of a command, whose text holds no secret.
func (r *Record) Ran(command string, failed bool, tests []string) {
	same := r.Failing != nil && r.Failing.Command == command
	// What a command writes as it fails again, such as a log, is no progress.
	if r.Stirred && (!same || !failed) || same && !failed {
		r.Loops.Changed()
	}
	r.Stirred = false
	switch tests = tests[:min(len(tests), 5)]; {
	case failed && same:
		r.Failing.Tests, r.Failing.Count = tests, r.Failing.Count+1
	case failed:
		r.Failing = &Failing{command, tests, 1}
	case same:
		r.Failing = nil
	}
}

// Recent lists the files that the agent has changed, the latest first.
func (r *Record) Recent() []string {
	return slices.SortedFunc(maps.Keys(r.Touched), func(a, b string) int { return cmp.Or(r.Touched[b].Compare(r.Touched[a]), cmp.Compare(a, b)) })
}

// touchedKept bounds what is remembered, since the ledger is written after each step.
const touchedKept = 200

func (r *Record) touch(path string, at time.Time) {
	if r.Touched == nil {
		r.Touched = map[string]time.Time{}
	}
	if at.After(r.Touched[path]) {
		r.Touched[path] = at
	}
	if len(r.Touched) > 2*touchedKept {
		r.trim(touchedKept)
	}
}

func (r *Record) trim(most int) {
	for _, path := range r.Recent()[min(most, len(r.Touched)):] {
		delete(r.Touched, path)
	}
}

// remember enters a change in the records. by has those who may have made it, and certain says that it has just the one who did.
func (l *Ledger) remember(change workspace.Change, by []claimant, certain, foreign bool, moved map[string]*Session, now time.Time) {
	if cmp.Or(change.After, change.Before).Ignored {
		if certain && len(by[0].claim.Paths) > 0 { // and so not a command's output
			by[0].agent.Gate.noteChange()
		}
		if !access.MayBeSecret(change.Path) { // the guard asks about no other
			return
		}
		for _, s := range l.Sessions {
			if certain && s == l.Sessions[by[0].agent.Session] {
				s.own(change, by[0].claim, moved)
			} else {
				delete(s.Own, change.Path)
			}
		}
		return
	}
	for a := range l.Agents() {
		if certain && by[0].agent == a && len(by[0].claim.Paths) == 0 {
			a.Stirred = true
		} else {
			a.Loops.Changed()
		}
	}
	for name, s := range l.Sessions {
		// Which of a session's agents it was does not matter to its tests.
		if change.Mixed || slices.ContainsFunc(by, func(c claimant) bool { return c.agent.Session != name }) ||
			!slices.ContainsFunc(by, func(c claimant) bool { return c.claim.sure() }) {
			s.share(change)
			continue
		}
		s.answerFor(change, by[0].claim, foreign)
		for _, c := range by {
			if c.claim.sure() {
				c.agent.Gate.noteChange()
			}
		}
	}
	if !certain {
		return
	}
	a, s := by[0].agent, l.Sessions[by[0].agent.Session]
	a.touch(change.Path, now)
	a.step(change)
	s.own(change, by[0].claim, moved)
}

// own decides whether a file is the session's after a change that one of its calls made.
func (s *Session) own(change workspace.Change, claim *Claim, moved map[string]*Session) {
	switch owner, renamed := moved[change.Path]; {
	case change.After == nil || owner != s && (renamed || claim.Moves):
		delete(s.Own, change.Path)
	case change.Before != nil && !change.Before.InGit():
	case len(claim.Paths) > 0:
		s.Adopt(change.Path)
	default: // a command may only have been proposed, and the change a person's
		claim.Made = append(claim.Made, change.Path)
	}
}

// moved finds the new files that have the text of one that went. It gives the session whose own that was, or nil.
func (l *Ledger) moved(changes []workspace.Change) map[string]*Session {
	const mostOfASize = 500
	gone := map[int64][]*workspace.File{}
	for _, c := range changes {
		if c.After == nil && !c.Before.Ignored && c.Before.Size > 0 && len(gone[c.Before.Size]) < mostOfASize {
			gone[c.Before.Size] = append(gone[c.Before.Size], c.Before)
		}
	}
	moved := map[string]*Session{}
	for _, c := range changes {
		if c.Before != nil || c.After.Ignored {
			continue
		}
		// What git has is not lost with the file, and is costly to read.
		i := slices.IndexFunc(gone[c.After.Size], func(f *workspace.File) bool { return !f.InGit() && sameText(f, c.After) })
		if i < 0 {
			continue
		}
		moved[c.Path] = nil
		for _, s := range l.Sessions {
			if s.Own[gone[c.After.Size][i].Path] {
				moved[c.Path] = s
			}
		}
	}
	return moved
}

// share records a change that is not known to be the session's.
func (s *Session) share(change workspace.Change) {
	delete(s.Own, change.Path)
	if !change.ByGit {
		defer delete(s.Stashed, change.Path)
	}
	earlier, concerned := s.Unverified[change.Path]
	if !concerned {
		return
	}
	switch left, shared := s.Shared[change.Path]; {
	case !shared && s.Stashed[change.Path] && sameText(earlier, change.Before): // as by a pull between stash and pop
		delete(s.Unverified, change.Path)
	case !shared:
		s.Share(change.Path, SumOf(change.Before))
	case left == SumOf(change.After): // back, as after a visit to another branch
		delete(s.Shared, change.Path)
	}
}

// Share adds a file to Shared.
func (s *Session) Share(path, sum string) {
	if s.Shared == nil {
		s.Shared = map[string]string{}
	}
	s.Shared[path] = sum
}

// SumOf is empty for a file that is absent or cannot be read.
func SumOf(f *workspace.File) (sum string) {
	if f != nil {
		sum, _ = f.Sum()
	}
	return sum
}

// Adopt adds files to Own.
func (s *Session) Adopt(paths ...string) {
	for _, path := range paths {
		if s.Own == nil {
			s.Own = map[string]bool{}
		}
		s.Own[path] = true
	}
}

func (a *Agent) step(change workspace.Change) {
	if _, again := a.Stepped[change.Path]; again {
		return
	}
	a.Stepped.Keep(change.Path, change.Before)
	for _, lane := range a.Lanes {
		for _, s := range lane.Open {
			if s.Path != change.Path {
				continue
			}
			if a.Marked == nil {
				a.Marked = map[string][]int{}
			}
			a.Marked[s.Path] = append(a.Marked[s.Path], s.Line)
		}
	}
}

// How long an agent that has not said goodbye counts as live, and a change as just made.
const (
	liveFor = time.Hour
	justNow = 10 * time.Minute
)

// Live yields the agents that are at work, in a fixed order.
func (l *Ledger) Live(now time.Time) (list []*Agent) {
	for a := range l.Agents() {
		if !l.Sessions[a.Session].Ended && now.Sub(a.Seen) < liveFor {
			list = append(list, a)
		}
	}
	slices.SortFunc(list, func(a, b *Agent) int { return cmp.Or(cmp.Compare(a.Session, b.Session), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Rival gives the live agent that has just changed a file, and after a did, if a has not been told of it.
// A subagent is not told of its parent, whose work it was started to go on with.
func (l *Ledger) Rival(a *Agent, path string, now time.Time) *Agent {
	for _, other := range l.Live(now) {
		at := other.Touched[path]
		parent := other.Session == a.Session && other.ID == ""
		if other != a && !parent && now.Sub(at) < justNow && at.After(a.Touched[path]) && a.FirstTime("rival", path, other.Session, other.ID) {
			return other
		}
	}
	return nil
}

// Busy reports whether a subagent of the session is in the middle of changing files.
func (s *Session) Busy(now time.Time) bool {
	for id, a := range s.Agents {
		if id != "" && a.Gate.Changed && now.Sub(a.Seen) < justNow {
			return true
		}
	}
	return false
}

// Owns reports whether all that git lacks of a file is one agent's work, and not that of another in its session.
func (s *Session) Owns(agent, path string) bool {
	for id, other := range s.Agents {
		if _, touched := other.Touched[path]; touched && id != agent {
			return false
		}
	}
	return s.Own[path]
}
