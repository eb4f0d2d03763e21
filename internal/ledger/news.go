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
	undo = append(undo, a.tellNotices(&news))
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

// tellNotices adds what was not checked, and notes. Each is told once.
func (a *Agent) tellNotices(news *News) (retract func()) {
	if a.Said == nil || len(a.Said) > saidKept {
		a.Said = map[string]bool{}
	}
	var undo []func()
	first := func(again func(), parts ...string) bool {
		key := digest(parts)
		if a.Said[key] {
			return false
		}
		a.Said[key], undo = true, append(undo, again, func() { delete(a.Said, key) })
		return true
	}
	open := a.current(nil)
	for _, lane := range a.lanes() {
		for _, skip := range lane.Skipped {
			// What stands behind the agent's own syntax error needs no word: it is checked when that is mended.
			own := slices.ContainsFunc(open, func(s *Squiggle) bool { return s.Kind == lint.Syntax && s.Path == skip.Behind })
			key := []string{skip.Path, cmp.Or(skip.Behind, skip.Reason)}
			if skip.General {
				key = key[1:]
			}
			if !skip.LintOnly && !own && first(func() { lane.Skipped = append(lane.Skipped, skip) }, key...) {
				news.Skipped = append(news.Skipped, skip)
			}
		}
		lane.Skipped = nil
	}
	for _, note := range a.Notes {
		if first(func() { a.Notes = append(a.Notes, note) }, note) {
			news.Notes = append(news.Notes, note)
		}
	}
	a.Notes = nil
	return func() {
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

// A Gate is what decides whether an agent may say that it is done.
type Gate struct {
	// Changed is set if the agent has changed a file since the last prompt.
	Changed bool `json:"changed,omitempty"`
	// Holds counts the stops held since the last prompt.
	Holds int `json:"holds,omitempty"`
	// Held has a digest of each set of squiggles that a stop was held for.
	Held []string `json:"held,omitempty"`
}

const holdsPerPrompt = 3

// Hold decides on a stop, given the agent's current squiggles. It holds once for each set, however that moves about.
func (g *Gate) Hold(open []Squiggle) bool {
	var parts []string
	for _, s := range open {
		parts = append(parts, s.Path+"\x00"+s.Code+"\x00"+s.Message)
	}
	slices.Sort(parts)
	set := digest(parts)
	if len(open) == 0 || !g.Changed || g.Holds >= holdsPerPrompt || slices.Contains(g.Held, set) {
		return false
	}
	g.Holds++
	g.Held = append(g.Held[max(0, len(g.Held)-4*holdsPerPrompt):], set)
	return true
}

func digest(parts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
