package ledger

import (
	"bytes"
	"slices"

	"squiggle/internal/workspace"
)

// onlyPopped reports whether a pop is all that happened to a file, which it reads. A conflict counts as the agent's writing.
func onlyPopped(c workspace.Change, stash workspace.Stash, sameSession bool) bool {
	if stash.Holds(c) {
		return true
	}
	if !sameSession || c.After == nil {
		return false
	}
	text, err := c.After.Text() // it may come back merged, as after a pull
	return err == nil && !bytes.Contains(text, []byte("\n>>>>>>> Stashed changes"))
}

// markSharedPops treats a pop as one piece of work, since code may have moved among its files.
// It is the agent's writing only if the agent stashed all of it, and nobody else had a hand in it.
func (l *Ledger) markSharedPops(changes []*change) {
	shared := slices.ContainsFunc(changes, func(c *change) bool {
		if !c.popped || len(c.by) == 0 {
			return false
		}
		s := l.sessions[c.by[0].agent.key.Session]
		return !s.Stashed[c.Path] || s.othersTouched(c.by[0].agent, c.Path)
	})
	for _, c := range changes {
		c.shared = c.popped && shared
	}
}

// markUnverified enters one of the session's changes in Unverified, unless it only pops what may be others' work.
func (s *session) markUnverified(c *change) {
	claim, own := c.by[0].claim, s.Stashed[c.Path]
	switch {
	case claim.Stashes:
		s.Stashed.set(c.Path, own || s.Own[c.Path])
	case claim.Pops && !own:
		delete(s.Stashed, c.Path)
	}
	if own || !c.popped {
		s.Unverified.Keep(c.Path, c.Before)
	}
	for _, by := range c.by {
		if by.claim.sure() {
			by.agent.Gate.noteChange()
		}
	}
}
