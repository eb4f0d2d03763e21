package ledger

import "squiggle/internal/workspace"

// answerFor enters one of the session's changes in Unverified, unless it brings back from the stash what may be others' work.
func (s *Session) answerFor(change workspace.Change, claim *Claim) {
	switch {
	case claim.Stashes && s.Own[change.Path]:
		if s.Stashed == nil {
			s.Stashed = map[string]bool{}
		}
		s.Stashed[change.Path] = true
	case claim.Pops && !s.Stashed[change.Path]:
		return
	case claim.Pops || claim.Stashes:
		delete(s.Stashed, change.Path)
	}
	s.Unverified.Keep(change.Path, change.Before)
}

// losesTrack reports whether a change goes through the stash with nothing to tell whose errors it has.
// The lane's Origin tells that, unless a prompt or someone else's change has cleared it.
func (a *Agent) losesTrack(lane *Lane, change workspace.Change, claim *Claim) bool {
	if _, followed := lane.Origin[change.Path]; followed {
		return false
	}
	if claim.Stashes { // the text that goes must not become the origin, in which the agent's errors would be old
		return len(lane.Open) > 0 && len(a.Faulty[change.Path]) > 0
	}
	return claim.Pops && !a.wroteFaulty(change)
}
