package ledger

import (
	"bytes"

	"squiggle/internal/workspace"
)

// foreign reports whether a change only brings back from git's stash what may be others' work.
// Whatever else a command that pops does is the agent's writing, and so is a conflict.
func (s *Session) foreign(change workspace.Change, by claimant) bool {
	own, away := s.Stashed[change.Path]
	if own || len(by.claim.Stash[change.Path]) == 0 {
		return false
	}
	if by.claim.Stash.Holds(change) {
		return true
	}
	// What the session put away may come back merged, as after a pull.
	if !away || len(by.agent.Faulty[change.Path]) > 0 || change.After == nil {
		return false
	}
	text, err := change.After.Text()
	return err == nil && !bytes.Contains(text, []byte("\n>>>>>>> Stashed changes"))
}

// answerFor enters one of the session's changes in Unverified, unless it is foreign.
func (s *Session) answerFor(change workspace.Change, claim *Claim, foreign bool) {
	switch own := s.Stashed[change.Path]; {
	case claim.Stashes:
		if s.Stashed == nil {
			s.Stashed = map[string]bool{}
		}
		s.Stashed[change.Path] = own || s.Own[change.Path]
	case claim.Pops && !own:
		delete(s.Stashed, change.Path)
	}
	if !foreign {
		s.Unverified.Keep(change.Path, change.Before)
	}
}

// losesTrack reports whether a change goes through the stash with nothing to tell whose errors it has.
// The lane's Origin tells that, unless a prompt or someone else's change has cleared it.
func (a *Agent) losesTrack(lane *Lane, change workspace.Change, claim *Claim, foreign bool) bool {
	if _, followed := lane.Origin[change.Path]; followed {
		return false
	}
	if claim.Stashes { // the text that goes must not become the origin, in which the agent's errors would be old
		return len(lane.Open) > 0 && len(a.Faulty[change.Path]) > 0
	}
	return foreign && !a.wroteFaulty(change)
}
