package ledger

// foreign reports whether a change only brings back from git's stash what may be others' work.
// Whatever else a command that pops does is the agent's writing, and so is a conflict.
func (s *session) foreign(c *change) bool {
	own, away := s.Stashed[c.Path]
	by := c.by[0]
	if own || len(by.claim.Stash[c.Path]) == 0 {
		return false
	}
	// What the session put away may come back merged, as after a pull.
	return c.asStashed || away && len(by.agent.Faulty[c.Path]) == 0 && !c.conflicted
}

// answerFor enters one of the session's changes in Unverified, unless it is foreign.
func (s *session) answerFor(c *change, foreign bool) {
	switch claim, own := c.by[0].claim, s.Stashed[c.Path]; {
	case claim.Stashes:
		s.Stashed.set(c.Path, own || s.Own[c.Path])
	case claim.Pops && !own:
		delete(s.Stashed, c.Path)
	}
	if !foreign {
		s.Unverified.Keep(c.Path, c.Before)
	}
	for _, by := range c.by {
		if by.claim.sure() {
			by.agent.Gate.noteChange()
		}
	}
}

// losesTrack reports whether a change goes through the stash with nothing to tell whose errors it has.
// The queue's Origin tells that, unless a prompt or someone else's change has cleared it.
func (a *agent) losesTrack(q *queue, c *change, claim *Claim, foreign bool) bool {
	if _, followed := q.Origin[c.Path]; followed {
		return false
	}
	if claim.Stashes { // the text that goes must not become the origin, in which the agent's errors would be old
		return len(q.Open) > 0 && len(a.Faulty[c.Path]) > 0
	}
	return foreign && !a.wroteFaulty(c)
}
