// Package ledger decides whose change a change is, and keeps each agent's open
// squiggles. It is a state machine: it reads no clock, runs nothing, and leaves
// locking to its caller.
package ledger

import (
	"iter"
	"maps"
	"slices"
	"time"

	"squiggle/internal/agent/loop"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Ledger is the record of one workspace.
type Ledger struct {
	Sessions map[string]*Session `json:"sessions"`
}

// A Session is one conversation in a host.
type Session struct {
	// Agents are by id. The main agent's is empty.
	Agents map[string]*Agent `json:"agents"`
	// Batches is set once the host has been seen to tell the end of a batch of calls.
	Batches bool      `json:"batches,omitempty"`
	Seen    time.Time `json:"seen"`
	// Hooked is set unless the session is known only from calls of our tools.
	Hooked bool `json:"hooked,omitempty"`
	// Ended sessions are kept for a while, since they can be resumed.
	Ended bool `json:"ended,omitempty"`

	Goal *Goal `json:"goal,omitempty"`
	// Unverified has the files that its agents have changed since their work last passed the gate, as they were.
	// Lost has those whose earlier texts did not survive a restart.
	Unverified Versions       `json:"unverified,omitempty"`
	Lost       []string       `json:"-"`
	Verified   []Verification `json:"verified,omitempty"`
	// Shared has those of Unverified that someone else has changed since, with the sum of what the session had left.
	Shared map[string]string `json:"shared,omitempty"`
	// Stashed has the files that it has put in git's stash, and whether they held only its own work.
	// Those that did stay after a pop, which takes them out of Own, until someone else changes them.
	Stashed map[string]bool `json:"stashed,omitempty"`
	// Silenced is what the person has not been told yet.
	Silenced []Silencing `json:"silenced,omitempty"`
	// Own has the files in which all that git lacks is its agents' work.
	Own map[string]bool `json:"own,omitempty"`
}

// An Agent is the main agent of a session, or a subagent.
type Agent struct {
	// Session and ID are the keys under which it is found.
	Session, ID string `json:"-"`

	Claims []*Claim `json:"claims,omitempty"`
	// Lanes are by checker, so that a slow one holds up no other.
	Lanes map[string]*Lane `json:"lanes,omitempty"`
	// Faulty has, by path, the sums of texts that the agent wrote and that had squiggles.
	Faulty map[string][]string `json:"faulty,omitempty"`

	// What has not been told yet, besides what is in the lanes.
	Fixed int      `json:"fixed,omitempty"`
	Notes []string `json:"notes,omitempty"`
	// Said has the keys of what is told only once.
	Said map[string]bool `json:"said,omitempty"`

	// Guided has the guides that have fired, or been named as broken, since the last compaction.
	Guided map[string]bool `json:"guided,omitempty"`

	// Steps counts the reports after calls that could change files.
	Steps    int    `json:"steps,omitempty"`
	LastStep string `json:"lastStep,omitempty"`
	Gate     Gate   `json:"gate,omitzero"`

	Seen time.Time `json:"seen,omitzero"`
	Record
}

// A Lane is an agent's dealings with one checker.
type Lane struct {
	// Queue has the changes that are still to be checked, oldest first.
	Queue []*Work `json:"queue,omitempty"`
	// Origin has the files that the agent has changed since the last prompt with no squiggle open, as they were.
	Origin Versions `json:"origin,omitempty"`

	Open []*Squiggle `json:"open,omitempty"`
	// OpenAt is the version that Open's positions are in. It is nil if that was lost.
	OpenAt *workspace.Snapshot `json:"-"`
	// Adrift tells the next process that Open's positions are not those in the files as this one left them.
	Adrift bool `json:"adrift,omitempty"`

	// Slow is set once an agent has waited for the checker in vain, until a wait succeeds.
	Slow bool `json:"slow,omitempty"`

	// Skipped has not been told yet. Blocked is what the last check could not get to, and will try again.
	Skipped []lint.Skip `json:"skipped,omitempty"`
	Blocked []lint.Skip `json:"-"`
}

// Lane finds or adds a lane.
func (a *Agent) Lane(checker string) *Lane {
	if a.Lanes[checker] == nil {
		if a.Lanes == nil {
			a.Lanes = map[string]*Lane{}
		}
		a.Lanes[checker] = new(Lane)
	}
	return a.Lanes[checker]
}

// lanes gives the agent's lanes in a fixed order.
func (a *Agent) lanes() (list []*Lane) {
	for _, name := range slices.Sorted(maps.Keys(a.Lanes)) {
		list = append(list, a.Lanes[name])
	}
	return list
}

// Idle reports whether the lane has nothing to check or to follow.
func (l *Lane) Idle() bool { return len(l.Queue) == 0 && len(l.Open) == 0 }

// AtRest reports whether the agent has no call in progress, and nothing to check or to follow.
func (a *Agent) AtRest() bool {
	return len(a.Claims) == 0 && !slices.ContainsFunc(a.lanes(), func(l *Lane) bool { return !l.Idle() })
}

// A Squiggle is a diagnostic that an agent's change introduced.
type Squiggle struct {
	lint.Finding
	// Uncertain is set if the change may have been someone else's.
	Uncertain bool `json:"uncertain,omitempty"`
	// Told is set once it has gone to the model.
	Told bool `json:"told,omitempty"`
	// Echo is set if it was passed over, for a syntax error in its file or another checker's word on the same fault.
	Echo bool `json:"echo,omitempty"`
	// Step is the agent's Steps when it was found.
	Step int `json:"step,omitempty"`
}

// blamed reports whether the agent answers for the squiggle. Any other is told once and forgotten.
func (s *Squiggle) blamed() bool { return !s.Uncertain && !s.Doubtful }

// New makes an empty ledger.
func New() *Ledger { return &Ledger{Sessions: map[string]*Session{}} }

// Agent finds or adds an agent.
func (l *Ledger) Agent(session, id string, now time.Time) (*Session, *Agent) {
	s := l.Sessions[session]
	if s == nil {
		s = &Session{Agents: map[string]*Agent{}}
		l.Sessions[session] = s
	}
	if s.Seen, s.Ended = now, false; s.Agents[id] == nil {
		s.Agents[id] = &Agent{Session: session, ID: id}
	}
	s.Agents[id].Seen = now
	return s, s.Agents[id]
}

// Agents yields every agent of every session.
func (l *Ledger) Agents() iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) {
		for _, s := range l.Sessions {
			for _, a := range s.Agents {
				if !yield(a) {
					return
				}
			}
		}
	}
}

// Prompt starts a turn.
func (a *Agent) Prompt() {
	a.EndCalls()
	a.Gate.Changed, a.Gate.Holds, a.Gate.HeldUnchecked = false, 0, false
	a.Loops = loop.Tracker{} // the person has had their say
	for _, lane := range a.Lanes {
		if lane.Idle() { // or else a squiggle that is fixed and then comes back would pass for old
			lane.Origin = nil
		}
	}
}

// Retire ends a subagent. What it left open or unchecked passes to the main agent, as news.
func (s *Session) Retire(id string) {
	sub := s.Agents[id]
	if id == "" || sub == nil {
		return
	}
	delete(s.Agents, id)
	if s.Agents[""] == nil {
		s.Agents[""] = &Agent{Session: sub.Session}
	}
	main := s.Agents[""]
	sub.EndCalls()
	for name, lane := range sub.Lanes {
		main.Lane(name).inherit(lane)
	}
	main.Claims = append(main.Claims, sub.Claims...)
	if sub.Gate.Changed {
		main.Gate.noteChange()
	}
	for path, sums := range sub.Faulty {
		main.noteFaulty(path, sums...)
	}
	for path, at := range sub.Touched {
		main.touch(path, at)
	}
}

func (l *Lane) inherit(from *Lane) {
	if len(l.Open) == 0 {
		l.OpenAt = from.OpenAt
	} else if len(from.Open) > 0 && l.OpenAt != from.OpenAt {
		l.OpenAt = nil
	}
	for _, s := range from.Open {
		s.Told, s.Premature = false, false
	}
	l.Open, l.Queue = append(l.Open, from.Open...), append(from.Queue, l.Queue...)
}

// End closes a session. What the note on resuming it needs is kept.
func (l *Ledger) End(session string) {
	s := l.Sessions[session]
	if s == nil {
		return
	}
	for _, id := range slices.Collect(maps.Keys(s.Agents)) {
		s.Retire(id)
	}
	main := s.Agents[""]
	if main == nil {
		main = new(Agent)
	}
	main.Prompt()
	main.trim(touchedKept / 5)
	main.Claims, main.Stepped, main.Marked = nil, nil, nil
	maps.DeleteFunc(main.Lanes, func(_ string, l *Lane) bool { return l.Idle() })
	s.Ended, s.Own, s.Stashed = true, nil, nil
	if len(s.Unverified) > touchedKept {
		s.Settle(true)
	}
	if len(main.Lanes) == 0 && len(main.Touched) == 0 && !s.Goal.Open() {
		delete(l.Sessions, session)
	}
	l.Expire(s.Seen)
}

// How long a silent session is remembered, and how many of those.
const (
	keepFor      = 14 * 24 * time.Hour
	sessionsKept = 20
)

// Expire forgets old sessions.
func (l *Ledger) Expire(now time.Time) {
	latest := slices.SortedFunc(maps.Keys(l.Sessions), func(a, b string) int { return l.Sessions[b].Seen.Compare(l.Sessions[a].Seen) })
	for i, name := range latest {
		s := l.Sessions[name]
		if idle := now.Sub(s.Seen); idle > keepFor || i >= sessionsKept && (s.Ended || idle > 24*time.Hour) {
			delete(l.Sessions, name)
		}
	}
}
