package ledger

import (
	"slices"
	"strings"

	"squiggle/internal/workspace/blob"
	"squiggle/lint"
)

// A Squiggle is a diagnostic that an agent's change introduced.
type Squiggle struct {
	lint.Finding
	uncertainty
	// Told is set once it has gone to the model.
	Told bool `json:"told,omitempty"`
	// Echo is set if it was passed over, for a syntax error in its file or another checker's word on the same fault.
	Echo bool `json:"echo,omitempty"`
	// Step is the agent's Steps when it was found.
	Step int `json:"step,omitempty"`
}

// blamed reports whether the agent answers for the squiggle. Any other is told once and forgotten.
func (s *Squiggle) blamed() bool { return !s.Uncertain && !s.Doubtful }

// News is what an agent has not been told yet.
type News struct {
	// New are from its own changes, and Uncertain from changes that may not be.
	New, Uncertain []lint.Finding
	// Fixed counts the squiggles that were told and are gone. Still has those that were told and are not.
	Fixed   int
	Still   []lint.Finding
	Skipped []lint.Skip
	Notes   []string
	// Incomplete is set if any of the agent's changes has no result, whether or not that is news.
	Incomplete bool
}

// A retraction collects what takes back the record of one telling.
type retraction []func()

func (r *retraction) add(f func()) { *r = append(*r, f) }

// tell runs a telling under the lock. If what it told never reaches the model, retract makes it news again.
func (a Agent) tell(f func(*agent, *retraction)) (retract func()) {
	var undo retraction
	a.with(func(_ *session, a *agent) { f(a, &undo) })
	return func() {
		a.with(func(*session, *agent) {
			for _, f := range undo {
				f()
			}
		})
	}
}

// Tell takes the agent's news. It leaves out the squiggles of the pending checkers, which may be stale.
// step, if not empty, names the calls that have just ended and could change files. After a
// new one, a premature squiggle has waited long enough. One step can be heard of twice.
func (a Agent) Tell(step string, pending []string) (news News, retract func()) {
	retract = a.tell(func(a *agent, undo *retraction) {
		advanced := step != "" && step != a.LastStep
		for _, s := range a.current(pending) {
			switch {
			case s.Echo:
			case s.Told && s.blamed():
				news.Still = append(news.Still, s.Finding)
			case s.Told, s.Premature && (!advanced || a.Steps <= s.Step):
			case s.Uncertain:
				news.Uncertain = append(news.Uncertain, s.markTold(undo))
			default:
				news.New = append(news.New, s.markTold(undo))
			}
		}
		if advanced {
			a.Steps, a.LastStep = a.Steps+1, step
		}
		if len(a.current(nil)) == 0 {
			a.Gate.Held = nil
		}
		news.Fixed, news.Skipped, news.Incomplete = a.takeFixed(undo), a.takeSkipped(undo, pending), len(pending)+len(a.gaps(nil)) > 0
		for _, note := range a.Notes {
			if a.firstTime(undo, note) {
				news.Notes = append(news.Notes, note)
				undo.add(func() { a.Notes = append(a.Notes, note) })
			}
		}
		a.Notes = nil
	})
	return news, retract
}

// TellOpen records that all that Open gives has gone to the model.
func (a Agent) TellOpen(pending []string) (retract func()) {
	return a.tell(func(a *agent, undo *retraction) {
		for _, s := range a.current(pending) {
			if !s.Told && s.blamed() && !s.Echo {
				s.markTold(undo)
			}
		}
		a.takeFixed(undo)
	})
}

// FirstTime reports whether something that is told only once has not been, and records that it has.
func (a Agent) FirstTime(parts ...string) (first bool) {
	a.tell(func(a *agent, undo *retraction) { first = a.firstTime(undo, parts...) })
	return first
}

// Note adds to the agent's next news. Each text is told once.
func (a Agent) Note(notes ...string) {
	a.with(func(_ *session, a *agent) {
		for _, note := range notes {
			if !slices.Contains(a.Notes, note) {
				a.Notes = append(a.Notes, note)
			}
		}
	})
}

// Open gives the squiggles that are the agent's own and known to be there, but for those of the pending checkers.
func (a Agent) Open(pending []string) (list []lint.Finding) {
	a.with(func(_ *session, a *agent) {
		for _, s := range a.current(pending) {
			if s.blamed() && !s.Echo {
				list = append(list, s.Finding)
			}
		}
	})
	return list
}

// SessionSquiggles gives, by agent, those that the session answers for, hidden or not.
func (a Agent) SessionSquiggles() map[string][]Squiggle {
	byAgent := map[string][]Squiggle{}
	a.ledger.where(func(_ *session, b *agent) bool {
		for _, q := range b.Queues {
			for _, s := range q.Open {
				if b.key.Session == a.Session && s.blamed() && !s.Echo {
					byAgent[b.key.ID] = append(byAgent[b.key.ID], *s)
				}
			}
		}
		return false
	})
	return byAgent
}

func (s *Squiggle) markTold(undo *retraction) lint.Finding {
	s.Told = true
	undo.add(func() { s.Told = false })
	return s.Finding
}

func (a *agent) takeFixed(undo *retraction) (fixed int) {
	fixed, a.Fixed = a.Fixed, 0
	undo.add(func() { a.Fixed += fixed })
	return fixed
}

// saidKept bounds the memory of what has been said. Past it, things may be said again.
const saidKept = 5000

func (a *agent) firstTime(undo *retraction, parts ...string) bool {
	key := Digest(parts...)
	if a.Said[key] {
		return false
	}
	if len(a.Said) > saidKept {
		a.Said = nil
	}
	a.Said.set(key, true)
	undo.add(func() { delete(a.Said, key) })
	return true
}

// current gives the open squiggles that are known to be there, and marks the echoes among them.
func (a *agent) current(pending []string) (list []*Squiggle) {
	type entry struct {
		*Squiggle
		checker string
	}
	byPath := map[string][]entry{}
	for _, checker := range a.checkers() {
		for _, s := range a.Queues[checker].Open {
			if !s.Hidden && !slices.Contains(pending, checker) {
				list, byPath[s.Path] = append(list, s), append(byPath[s.Path], entry{s, checker})
			}
		}
	}
	for _, entries := range byPath {
		mixed := entries[0].checker != entries[len(entries)-1].checker
		for _, s := range entries {
			// Of two that echo each other, the one that has been told stays, or else the first.
			s.Echo = mixed && !s.Told && slices.ContainsFunc(entries, func(o entry) bool {
				return o.checker != s.checker && s.Echoes(o.Diagnostic) && (!o.Echoes(s.Diagnostic) || o.Told || o.checker < s.checker)
			})
		}
	}
	return list
}

// Digest is a short name for some texts. The record stores it, so it never changes.
func Digest(parts ...string) string { return blob.Sum([]byte(strings.Join(parts, "\x00")))[:16] }
