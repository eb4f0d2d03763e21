package ledger

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"squiggle/lint"
)

// News is what an agent has not been told yet.
type News struct {
	New []Squiggle
	// Fixed counts the squiggles that were told and are gone. Still has those that were told and are not.
	Fixed   int
	Still   []Squiggle
	Skipped []lint.Skip
	Notes   []string
}

// Tell takes the agent's news. It leaves out the squiggles of the late lanes, which may be stale.
// step, if not empty, names the calls that have just ended and could change files. After a
// new one, a premature squiggle has waited long enough. One step can be heard of twice.
// If the news never reaches the model, retract puts it back.
func (a *Agent) Tell(step string, late []*Lane) (news News, retract func()) {
	advanced := step != "" && step != a.LastStep
	var undo []func()
	for _, s := range a.current(late) {
		switch {
		case s.Echo:
		case s.Told && s.blamed():
			news.Still = append(news.Still, *s)
		case !s.Told && (!s.Premature || advanced && a.Steps > s.Step):
			s.Told = true
			news.New, undo = append(news.New, *s), append(undo, func() { s.Told = false })
		}
	}
	if advanced {
		a.Steps, a.LastStep = a.Steps+1, step
	}
	if len(a.current(nil)) == 0 {
		a.Gate.Held = nil
	}
	news.Fixed, a.Fixed = a.Fixed, 0
	var retractSkipped func()
	news.Skipped, retractSkipped = a.TellSkipped()
	undo = append(undo, retractSkipped)
	for _, note := range a.Notes {
		if a.FirstTime(note) {
			news.Notes = append(news.Notes, note)
			undo = append(undo, func() { a.Notes = append(a.Notes, note); a.forget(note) })
		}
	}
	a.Notes = nil
	return news, func() {
		a.Fixed += news.Fixed
		for _, f := range undo {
			f()
		}
	}
}

// current gives the open squiggles that are known to be there, and marks the echoes among them.
func (a *Agent) current(late []*Lane) (list []*Squiggle) {
	type entry struct {
		*Squiggle
		lane int
	}
	byPath := map[string][]entry{}
	for i, lane := range a.lanes() {
		for _, s := range lane.Open {
			if !s.Hidden && !slices.Contains(late, lane) {
				list, byPath[s.Path] = append(list, s), append(byPath[s.Path], entry{s, i})
			}
		}
	}
	for _, entries := range byPath {
		mixed := entries[0].lane != entries[len(entries)-1].lane
		for _, s := range entries {
			// Of two that echo each other, the one that has been told stays, or else the first.
			s.Echo = mixed && !s.Told && slices.ContainsFunc(entries, func(o entry) bool {
				return o.lane != s.lane && s.Echoes(o.Diagnostic) && (!o.Echoes(s.Diagnostic) || o.Told || o.lane < s.lane)
			})
		}
	}
	return list
}

// saidKept bounds the memory of what has been said. Past it, things may be said again.
const saidKept = 5000

// FirstTime reports whether something that is told only once has not been, and records that it has.
func (a *Agent) FirstTime(parts ...string) bool {
	if a.Said == nil || len(a.Said) > saidKept {
		a.Said = map[string]bool{}
	}
	key := digest(parts)
	first := !a.Said[key]
	a.Said[key] = true
	return first
}

func (a *Agent) forget(parts ...string) { delete(a.Said, digest(parts)) }

// TellSkipped takes what was not checked. Each is told once.
func (a *Agent) TellSkipped() (skipped []lint.Skip, retract func()) {
	var undo []func()
	open := a.current(nil)
	for _, lane := range a.lanes() {
		for _, skip := range lane.Skipped {
			// What stands behind the agent's own syntax error needs no word: it is checked when that is mended.
			own := slices.ContainsFunc(open, func(s *Squiggle) bool { return s.Kind == lint.Syntax && s.Path == skip.Behind })
			key := []string{skip.Path, cmp.Or(skip.Behind, skip.Reason)}
			if skip.General {
				key = key[1:]
			}
			if !skip.LintOnly && !own && a.FirstTime(key...) {
				skipped = append(skipped, skip)
				undo = append(undo, func() { lane.Skipped = append(lane.Skipped, skip); a.forget(key...) })
			}
		}
		lane.Skipped = nil
	}
	return skipped, func() {
		for _, f := range undo {
			f()
		}
	}
}

// Answerable gives the open squiggles, outside the late lanes, that are the agent's own and known to be there.
func (a *Agent) Answerable(late []*Lane) (list []Squiggle) {
	for _, s := range a.current(late) {
		if s.blamed() && !s.Echo {
			list = append(list, *s)
		}
	}
	return list
}

// TellAnswerable records that all that Answerable gives has gone to the model.
func (a *Agent) TellAnswerable(late []*Lane) {
	for _, s := range a.current(late) {
		s.Told = s.Told || s.blamed() && !s.Echo
	}
	a.Fixed = 0
}

func digest(parts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
