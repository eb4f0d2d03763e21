// Package ledger decides whose change a change is, and keeps each agent's open
// squiggles. It is a state machine: it reads no clock, runs nothing, and leaves
// locking to its caller.
package ledger

import (
	"iter"
	"maps"
	"slices"
	"time"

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
}

// An Agent is the main agent of a session, or a subagent.
type Agent struct {
	Claims []*Claim `json:"claims,omitempty"`
	// Queue has the changes that are still to be checked, oldest first.
	Queue []*Work `json:"queue,omitempty"`
	// Origin has the files that the agent has changed since the last prompt, as they were.
	Origin Versions `json:"origin,omitempty"`
	// Faulty has, by path, the sums of texts that the agent wrote and that had squiggles.
	Faulty map[string][]string `json:"faulty,omitempty"`

	Open []*Squiggle `json:"open,omitempty"`
	// OpenAt is the version that Open's positions are in. It is nil if that was lost.
	OpenAt *workspace.Snapshot `json:"-"`

	// Blocked is what the last check could not get to, and will try again.
	Blocked []lint.Skip `json:"-"`

	// What has not been told yet, besides squiggles.
	Fixed   int         `json:"fixed,omitempty"`
	Skipped []lint.Skip `json:"skipped,omitempty"`
	Notes   []string    `json:"notes,omitempty"`
	// Said has the keys of what is told only once.
	Said map[string]bool `json:"said,omitempty"`

	// Steps counts the reports after calls that could change files.
	Steps int  `json:"steps,omitempty"`
	Gate  Gate `json:"gate,omitzero"`
}

// A Squiggle is a diagnostic that an agent's change introduced.
type Squiggle struct {
	lint.Finding
	// Uncertain is set if the change may have been someone else's.
	Uncertain bool `json:"uncertain,omitempty"`
	// Told is set once it has gone to the model.
	Told bool `json:"told,omitempty"`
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
	if s.Seen = now; s.Agents[id] == nil {
		s.Agents[id] = new(Agent)
	}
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
	a.Origin, a.Gate.Changed, a.Gate.Holds = nil, false, 0
}

// Retire ends a subagent. What it left open or unchecked passes to the main agent, as news.
// The two lists of squiggles must be at one version, or they are matched by message alone.
func (s *Session) Retire(id string) {
	sub := s.Agents[id]
	if id == "" || sub == nil {
		return
	}
	delete(s.Agents, id)
	if s.Agents[""] == nil {
		s.Agents[""] = new(Agent)
	}
	main := s.Agents[""]
	sub.EndCalls()
	if len(main.Open) == 0 {
		main.OpenAt = sub.OpenAt
	} else if len(sub.Open) > 0 && main.OpenAt != sub.OpenAt {
		main.OpenAt = nil
	}
	for _, squiggle := range sub.Open {
		squiggle.Told, squiggle.Premature = false, false
		main.Open = append(main.Open, squiggle)
	}
	main.Claims, main.Queue = append(main.Claims, sub.Claims...), append(sub.Queue, main.Queue...)
	main.Gate.Changed = main.Gate.Changed || sub.Gate.Changed
	for path, sums := range sub.Faulty {
		main.noteFaulty(path, sums...)
	}
}

// End closes a session. Its open squiggles stay, in case it is resumed.
func (l *Ledger) End(session string) {
	s := l.Sessions[session]
	if s == nil {
		return
	}
	for _, id := range slices.Collect(maps.Keys(s.Agents)) {
		s.Retire(id)
	}
	main := s.Agents[""]
	if main == nil || len(main.Open) == 0 && len(main.Queue) == 0 {
		delete(l.Sessions, session)
		return
	}
	main.Claims, main.Origin = nil, nil
}

// keepFor is how long a silent session is remembered.
const keepFor = 14 * 24 * time.Hour

// Expire forgets old sessions.
func (l *Ledger) Expire(now time.Time) {
	maps.DeleteFunc(l.Sessions, func(_ string, s *Session) bool { return now.Sub(s.Seen) > keepFor })
}
