package ledger

import (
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

// Tell takes the agent's news, which must be current. If it follows a step that could
// change files, a premature squiggle from an earlier step has waited long enough.
// If the news never reaches the model, retract puts it back.
func (a *Agent) Tell(step bool) (news News, retract func()) {
	var told []*Squiggle
	for _, s := range a.Open {
		switch {
		case s.Hidden:
		case s.Told && s.blamed():
			news.Still = append(news.Still, *s)
		case !s.Told && (!s.Premature || step && a.Steps > s.Step):
			s.Told = true
			news.New, told = append(news.New, *s), append(told, s)
		}
	}
	if step {
		a.Steps++
	}
	rest, retractRest := a.TellNotices()
	if len(a.Queue) == 0 { // or else the next check would find them again
		a.Open = slices.DeleteFunc(a.Open, func(s *Squiggle) bool { return s.Told && !s.blamed() })
	}
	news.Fixed, news.Skipped, news.Notes = a.Fixed, rest.Skipped, rest.Notes
	a.Fixed = 0
	return news, func() {
		retractRest()
		a.Fixed += news.Fixed
		for _, s := range told {
			if s.Told = false; !s.blamed() && !slices.Contains(a.Open, s) {
				a.Open = append(a.Open, s)
			}
		}
	}
}

// saidKept bounds the memory of what has been said. Past it, things may be said again.
const saidKept = 5000

// TellNotices takes only the news that cannot be stale: what was not checked, and notes. Each is told once.
func (a *Agent) TellNotices() (news News, retract func()) {
	if a.Said == nil || len(a.Said) > saidKept {
		a.Said = map[string]bool{}
	}
	var keys []string
	first := func(parts ...string) bool {
		key := digest(parts)
		if a.Said[key] {
			return false
		}
		a.Said[key], keys = true, append(keys, key)
		return true
	}
	for _, skip := range a.Skipped {
		// What stands behind the agent's own syntax error needs no word: it is checked when that is mended.
		own := slices.ContainsFunc(a.Open, func(s *Squiggle) bool { return s.Kind == lint.Syntax && s.Path == skip.Behind })
		if why := skip.Reason; !skip.LintOnly && !own {
			if skip.Behind != "" {
				why = skip.Behind
			}
			if first(skip.Path, why) {
				news.Skipped = append(news.Skipped, skip)
			}
		}
	}
	for _, note := range a.Notes {
		if first(note) {
			news.Notes = append(news.Notes, note)
		}
	}
	a.Skipped, a.Notes = nil, nil
	return news, func() {
		for _, key := range keys {
			delete(a.Said, key)
		}
		a.Skipped, a.Notes = append(a.Skipped, news.Skipped...), append(a.Notes, news.Notes...)
	}
}

// Answerable gives the open squiggles that are the agent's own and known to be there.
func (a *Agent) Answerable() (list []Squiggle) {
	for _, s := range a.Open {
		if s.blamed() && !s.Hidden {
			list = append(list, *s)
		}
	}
	return list
}

// TellAnswerable records that all that Answerable gives has gone to the model.
func (a *Agent) TellAnswerable() {
	for _, s := range a.Open {
		s.Told = s.Told || s.blamed() && !s.Hidden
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
