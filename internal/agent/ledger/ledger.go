// Package ledger decides whose change a change is, and keeps each agent's open squiggles.
//
// Its state is private, behind one lock. Under that lock it reads no file and runs nothing.
package ledger

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"squiggle/internal/workspace"
)

// A Ledger is the record of one workspace. It is safe for concurrent use.
type Ledger struct {
	clock func() time.Time

	mu       sync.Mutex
	sessions map[string]*session
	now      *workspace.Snapshot // as of the last changes that were attributed
	ticks    map[string]int      // by checker, counts the changes that concern it
}

// A session is one conversation in a host.
type session struct {
	// Agents are by id. The main agent's is empty.
	Agents map[string]*agent `json:"agents"`
	// Batches is set once the host has been seen to tell the end of a batch of calls.
	Batches bool      `json:"batches,omitempty"`
	Seen    time.Time `json:"seen"`
	// Hooked is set unless the session is known only from calls of our tools.
	Hooked bool `json:"hooked,omitempty"`
	// Ended sessions are kept for a while, since they can be resumed.
	Ended bool `json:"ended,omitempty"`

	Goal *Goal `json:"goal,omitempty"`
	// Unverified has the files that its agents have changed since their work last passed the gate, as they were.
	Unverified Versions       `json:"unverified,omitempty"`
	Verified   []Verification `json:"verified,omitempty"`
	Tests      Tests          `json:"tests,omitzero"`
	// Shared has those of Unverified that someone else has changed since, with the sum of what the session had left.
	Shared dict[string] `json:"shared,omitempty"`
	// Stashed has the files that it has put in git's stash, and whether they held only its own work.
	// Those that did stay after a pop, which takes them out of Own, until someone else changes them.
	Stashed dict[bool] `json:"stashed,omitempty"`
	// Own has the files in which all that git lacks is its agents' work.
	Own dict[bool] `json:"own,omitempty"`
}

// An agent is the main agent of a session, or a subagent.
type agent struct {
	key Key

	Claims []*Claim `json:"claims,omitempty"`
	// Queues are by checker, so that a slow one holds up no other.
	Queues dict[*queue] `json:"lanes,omitempty"`
	// Faulty comes from a ledger of 0.1.0, which had no dormant squiggles: by path, the sums of the agent's texts that had squiggles.
	Faulty dict[[]string] `json:"faulty,omitempty"`

	// What has not been told yet, besides what is in the queues.
	Fixed int      `json:"fixed,omitempty"`
	Notes []string `json:"notes,omitempty"`
	// Said has the keys of what is told only once.
	Said dict[bool] `json:"said,omitempty"`

	// Steps counts the reports after calls that could change files.
	Steps    int       `json:"steps,omitempty"`
	LastStep string    `json:"lastStep,omitempty"`
	Gate     Gate      `json:"gate,omitzero"`
	Seen     time.Time `json:"seen,omitzero"`

	// ChangedAt is when it last changed a file that is not generated.
	ChangedAt time.Time `json:"changedAt,omitzero"`
	// Touched has when the agent last changed each file, for the most recent ones.
	Touched dict[time.Time] `json:"touched,omitempty"`
	Step
}

// A dict is a map that is made at its first use.
type dict[V any] map[string]V

func (d *dict[V]) set(key string, value V) {
	if *d == nil {
		*d = dict[V]{}
	}
	(*d)[key] = value
}

// A Key names an agent. The main agent of a session has no ID.
type Key struct{ Session, ID string }

// An Agent is a handle on one agent's record. Before Enter, and after the agent has ended, its methods do nothing.
type Agent struct {
	Key
	ledger *Ledger
}

// New makes an empty ledger.
func New(clock func() time.Time) *Ledger {
	return &Ledger{clock: clock, sessions: map[string]*session{}, ticks: map[string]int{}}
}

// Now gives the workspace as of the last changes that were attributed.
func (l *Ledger) Now() *workspace.Snapshot {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.now
}

// Agent gives a handle.
func (l *Ledger) Agent(session, id string) Agent { return Agent{Key{session, id}, l} }

// Ledger gives the one that the agent is in.
func (a Agent) Ledger() *Ledger { return a.ledger }

// Main gives the main agent of the same session.
func (a Agent) Main() Agent { return a.ledger.Agent(a.Session, "") }

// with runs f under the lock, if the agent is there.
func (a Agent) with(f func(*session, *agent)) {
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	if s := a.ledger.sessions[a.Session]; s != nil && s.Agents[a.ID] != nil {
		f(s, s.Agents[a.ID])
	}
}

// Exists reports whether the agent has entered, and has not been forgotten.
func (a Agent) Exists() (exists bool) {
	a.with(func(*session, *agent) { exists = true })
	return exists
}

// Enter adds the agent if it is new, and marks it as active.
func (a Agent) Enter() {
	l := a.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.sessions[a.Session]
	if s == nil {
		s = &session{Agents: map[string]*agent{}}
		l.sessions[a.Session] = s
	}
	s.Seen, s.Ended = l.clock(), false
	s.agent(a.Key).Seen = s.Seen
}

func (s *session) agent(key Key) *agent {
	if s.Agents[key.ID] == nil {
		s.Agents[key.ID] = &agent{key: key}
	}
	return s.Agents[key.ID]
}

// HookRan records that the session has hooks, and reports whether its host is known to tell the end of a batch of calls.
func (a Agent) HookRan(endsBatch bool) (batches bool) {
	a.with(func(s *session, _ *agent) {
		s.Hooked, s.Batches = true, s.Batches || endsBatch
		batches = s.Batches
	})
	return batches
}

func (l *Ledger) agents() iter.Seq[*agent] {
	return func(yield func(*agent) bool) {
		for _, s := range l.sessions {
			for _, a := range s.Agents {
				if !yield(a) {
					return
				}
			}
		}
	}
}

// Agents lists all, in a fixed order.
func (l *Ledger) Agents() []Agent { return l.where(func(*session, *agent) bool { return true }) }

// Subagents lists those of the agent's session.
func (a Agent) Subagents() []Agent {
	return a.ledger.where(func(_ *session, b *agent) bool { return b.key.Session == a.Session && b.key.ID != "" })
}

func (l *Ledger) where(wanted func(*session, *agent) bool) (list []Agent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for a := range l.agents() {
		if wanted(l.sessions[a.key.Session], a) {
			list = append(list, Agent{a.key, l})
		}
	}
	slices.SortFunc(list, func(a, b Agent) int { return cmp.Or(cmp.Compare(a.Session, b.Session), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Prompt starts a turn.
func (a Agent) Prompt() { a.with(func(_ *session, a *agent) { a.prompt() }) }

func (a *agent) prompt() {
	a.endCalls()
	a.Gate.Changed, a.Gate.Holds, a.Gate.HeldUnchecked = false, 0, false
	for _, q := range a.Queues {
		if q.idle() && len(q.Gaps) == 0 { // or else a squiggle that comes back, or is found by Recheck, would pass for old
			q.Origin, q.Generated = nil, nil
		}
	}
}

// Retire ends a subagent. What it left open or unchecked passes to the main agent, as news.
func (a Agent) Retire() { a.with(func(s *session, sub *agent) { s.retire(sub, a.ledger.now) }) }

func (s *session) retire(sub *agent, now *workspace.Snapshot) {
	if sub.key.ID == "" {
		return
	}
	delete(s.Agents, sub.key.ID)
	main := s.agent(Key{Session: sub.key.Session})
	sub.endCalls()
	for checker, q := range sub.Queues {
		q.abandon(q.running, now)
		main.queue(checker).inherit(q)
	}
	main.Claims, main.Gate.Caught = append(main.Claims, sub.Claims...), main.Gate.Caught+sub.Gate.Caught
	if sub.Gate.Changed {
		main.Gate.noteChange()
	}
	for path, at := range sub.Touched {
		main.touch(path, at)
	}
}

// EndSession closes the agent's session. What the note on resuming it needs is kept.
func (a Agent) EndSession() {
	l := a.ledger
	a.with(func(s *session, _ *agent) {
		for _, sub := range slices.Collect(maps.Values(s.Agents)) {
			s.retire(sub, l.now)
		}
		main := s.Agents[""]
		main.prompt()
		main.trimTouched(touchedKept / 5)
		main.Claims, main.Step = nil, Step{}
		maps.DeleteFunc(main.Queues, func(_ string, q *queue) bool { return q.idle() && len(q.Dormant)+len(q.Gaps) == 0 })
		s.Ended, s.Own, s.Stashed = true, nil, nil
		if len(s.Unverified) > touchedKept {
			s.endVerification(true)
		}
		if len(main.Queues) == 0 && len(main.Touched) == 0 && !s.Goal.Open() {
			delete(l.sessions, a.Session)
		}
		l.expire()
	})
}

// How long a silent session is remembered, and how many of those.
const (
	keepFor      = 14 * 24 * time.Hour
	sessionsKept = 20
)

func (l *Ledger) expire() {
	latest := slices.SortedFunc(maps.Keys(l.sessions), func(a, b string) int { return l.sessions[b].Seen.Compare(l.sessions[a].Seen) })
	for i, name := range latest {
		s := l.sessions[name]
		if idle := l.clock().Sub(s.Seen); idle > keepFor || i >= sessionsKept && (s.Ended || idle > 24*time.Hour) {
			delete(l.sessions, name)
		}
	}
}
