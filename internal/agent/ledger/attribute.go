package ledger

import (
	"cmp"
	"path"
	"slices"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// Concerned names the checkers whose results a change to a file can alter.
type Concerned func(path string, generated bool) []string

// An Attributed change has the call that was open when it happened. Of several, that is the one begun last.
type Attributed struct {
	workspace.Change
	Agent Key
	Claim *Claim // a copy; nil if no call was open but in the background
	// Watched says that the change came wholly within that call, and not by git. Certain says that no other call can have made it.
	Watched, Certain bool
}

// A change is a workspace.Change with all that attribution needs of the disk, which is read before the lock is taken.
type change struct {
	workspace.Change
	checkers []string
	// generated says that it is in an ignored folder, and that no edit tool made it.
	generated bool
	// open are the calls that claim it, and by those that may have made it: none, if git did.
	open, by []claimant
	// movedFrom is the uncommitted file with the same text that went as this one came.
	movedFrom string
	// wasCommitted says that the earlier version held no uncommitted work, staged or not.
	wasCommitted bool
	// popped says that it only brings the file back from git's stash, and shared that the pop has work that may be another's.
	popped, shared bool
}

func (c *change) certain() bool { return len(c.by) == 1 && c.by[0].claim.sure() && !c.Mixed }

// madeBy reports whether one of a session's agents surely made the change. Which one does not matter to its tests.
func (c *change) madeBy(session string) bool {
	return !c.Mixed && slices.ContainsFunc(c.by, func(by claimant) bool { return by.claim.sure() }) &&
		!slices.ContainsFunc(c.by, func(by claimant) bool { return by.agent.key.Session != session })
}

// uncertaintyFor says how sure it is that the change is that of an agent with a claim on it.
func (c *change) uncertaintyFor(agent Key) uncertainty {
	switch {
	case c.shared || !c.madeBy(agent.Session):
		return unknownAuthor
	case c.certain() || agent.ID == "":
		return uncertainty{}
	}
	return uncertainty{Uncertain: true, InSession: true}
}

// Attribute gives each change up to a snapshot to the agents that may have made it. A change that is nobody's just moves
// the baseline. Those of modes alone are only looked up. Calls must come one at a time, in the order of the snapshots.
func (l *Ledger) Attribute(now *workspace.Snapshot, texts, modes []workspace.Change, checkers Concerned) (edits, chmods []Attributed) {
	changes := l.inspect(now, texts, checkers)
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.now
	l.now = now
	agents := l.findClaimants(changes)
	l.markSharedPops(changes)
	movers := map[string]*session{}
	for _, c := range changes {
		for _, s := range l.sessions {
			if s.Own[c.movedFrom] {
				movers[c.Path] = s
			}
		}
	}
	var deferred []func() // run last, since sealing goes by the workspace as it was before all of these changes
	for _, c := range changes {
		for _, checker := range c.checkers {
			l.ticks[checker]++
		}
		edits = append(edits, c.attributed())
		l.recordInSessions(c, movers[c.Path])
	}
	for _, c := range changes {
		for _, a := range agents {
			deferred = append(deferred, a.enqueue(c, before)...)
		}
	}
	for _, f := range deferred {
		f()
	}
	for _, mode := range modes {
		chmods = append(chmods, (&change{Change: mode, open: claimantsOf(agents, mode.Path)}).attributed())
	}
	return edits, chmods
}

func (l *Ledger) findClaimants(changes []*change) []*agent {
	agents, now := slices.Collect(l.agents()), l.clock()
	for _, a := range agents {
		a.Claims = slices.DeleteFunc(a.Claims, func(c *Claim) bool { return c.lapsed(now) })
	}
	for _, c := range changes {
		c.open = claimantsOf(agents, c.Path)
		for _, open := range c.open {
			if open.claim.ChecksOut && !open.claim.Background && !c.ByGit {
				c.Mixed = open.claim.Writes || len(c.open) > 1
				c.ByGit = !c.Mixed
			}
		}
		c.by = c.open
		if c.ByGit {
			c.by = nil
		}
	}
	return agents
}

func (c *change) attributed() Attributed {
	out := Attributed{Change: c.Change, Certain: c.certain()}
	for _, open := range c.open {
		if !open.claim.Background && (out.Claim == nil || open.claim.Since.After(out.Claim.Since)) {
			out.Agent, out.Claim, out.Watched = open.agent.key, new(*open.claim), open.claim.sure() && !c.ByGit && !c.Mixed
		}
	}
	return out
}

// inspect reads what attribution will ask of the files. Sums are taken only where the record has one to compare.
func (l *Ledger) inspect(now *workspace.Snapshot, contents []workspace.Change, checkers Concerned) []*change {
	changes := make([]*change, len(contents))
	for i, c := range contents {
		changes[i] = &change{Change: c, generated: c.Ignored() && !lint.HasFolder(now, path.Dir(c.Path)) && !now.Nested(c.Path)}
	}
	findMoves(changes)
	var reads []func()
	l.mu.Lock()
	agents := l.findClaimants(changes)
	for _, c := range changes {
		c.generated = c.generated && !slices.ContainsFunc(c.open, func(open claimant) bool { return !open.claim.Command() })
		reads = append(reads, func() { c.checkers = checkers(c.Path, c.generated) })
		if slices.ContainsFunc(agents, func(a *agent) bool { return len(a.Faulty[c.Path]) > 0 }) {
			reads = append(reads, func() { SumOf(c.After) })
		}
		for name, s := range l.sessions {
			if earlier, unverified := s.Unverified[c.Path]; unverified && !c.madeBy(name) {
				reads = append(reads, func() { SumOf(earlier); SumOf(c.Before); SumOf(c.After) })
			}
		}
		if c.certain() && c.Before != nil && !l.sessions[c.by[0].agent.key.Session].Own[c.Path] {
			reads = append(reads, func() { c.wasCommitted = now.Committed(c.Before) })
		}
		if len(c.by) > 0 && len(c.by[0].claim.Stash[c.Path]) > 0 {
			stash := c.by[0].claim.Stash
			_, sameSession := l.sessions[c.by[0].agent.key.Session].Stashed[c.Path]
			reads = append(reads, func() { c.popped = onlyPopped(c.Change, stash, sameSession) })
		}
	}
	l.mu.Unlock()
	for _, read := range reads {
		read()
	}
	return changes
}

// findMoves pairs the new files with those that went and had the same text.
func findMoves(changes []*change) {
	const mostOfASize = 500
	gone := map[int64][]*workspace.File{}
	for _, c := range changes {
		// What git has is not lost with the file, and is costly to read.
		if c.After == nil && !c.Before.Ignored && !c.Before.InGit() && c.Before.Size > 0 && len(gone[c.Before.Size]) < mostOfASize {
			gone[c.Before.Size] = append(gone[c.Before.Size], c.Before)
		}
	}
	for _, c := range changes {
		if c.Before != nil || c.After.Ignored {
			continue
		}
		if i := slices.IndexFunc(gone[c.After.Size], func(f *workspace.File) bool { return sameText(f, c.After) }); i >= 0 {
			c.movedFrom = gone[c.After.Size][i].Path
		}
	}
}

// enqueue gives an agent's queues a change. What it returns must run once all changes of the sync have had their turn.
func (a *agent) enqueue(c *change, before *workspace.Snapshot) (deferred []func()) {
	var claim *Claim
	if i := slices.IndexFunc(c.by, func(by claimant) bool { return by.agent == a }); i >= 0 {
		claim = c.by[i].claim
	}
	mine, author := claim != nil, c.uncertaintyFor(a.key)
	if slices.Contains(a.Faulty[c.Path], c.After.KnownSum()) && (mine || len(c.by) == 0) {
		mine, author = true, uncertainty{}
	}
	if c.generated && (a.ChangedAt.IsZero() || !mine) {
		mine, author = mine || a.mayHaveSetOff(c), unknownAuthor
	}
	if c.generated && len(c.checkers) > 0 && mine && !author.Uncertain {
		a.Gate.noteChange()
	}
	for _, checker := range c.checkers {
		mine := mine && (!c.generated || c.alters(a.Queues[checker]))
		if a.Queues[checker] == nil && !mine {
			continue
		}
		q := a.queue(checker)
		q.Disturbed = max(q.Disturbed, c.disturbs(mine))
		q.seal(before, c.Path, func(b *batch) bool { return !mine || b.uncertainty != author })
		if mine {
			if delete(q.Generated, c.Path); c.generated {
				q.Generated.set(c.Path, true)
			}
			deferred = append(deferred, func() { q.enqueue(c.Change, author, claim) })
			continue
		}
		delete(q.Origin, c.Path)
		if c.ByGit || c.After == nil || c.After.InGit() { // so the agent's change to it is gone
			q.Gaps = slices.DeleteFunc(q.Gaps, func(g *gap) bool { return g.Path == c.Path })
		}
	}
	return deferred
}

// alters reports whether a generated file takes the place of another text, be it one that the agent has cleaned away.
// What is generated for the first time only brings out errors that were there.
func (c *change) alters(q *queue) bool {
	return c.Before != nil || q != nil && q.Origin[c.Path] != nil && q.Origin[c.Path].KnownSum() != c.After.KnownSum()
}

// mayHaveSetOff reports whether a file that no call claims was generated just after a change of the agent's, as by a development server.
func (a *agent) mayHaveSetOff(c *change) bool {
	const soon = 30 * time.Second
	return len(c.open) == 0 && c.After != nil && c.After.ModTime.Sub(a.ChangedAt).Abs() < soon
}

// recordInSessions enters a change in the sessions' records. mover is the session whose own file it was moved from, or nil.
func (l *Ledger) recordInSessions(c *change, mover *session) {
	ignored := cmp.Or(c.After, c.Before).Ignored
	for name, s := range l.sessions {
		author := c.certain() && c.by[0].agent.key.Session == name
		switch {
		case ignored && author && !c.by[0].claim.Command(): // and so not a command's output
			c.by[0].agent.Gate.noteChange()
		case ignored:
		case !c.madeBy(name):
			s.markShared(c)
		default:
			s.markUnverified(c)
		}
		switch {
		case ignored && !access.MayBeSecret(c.Path): // the guard asks about no other
		case author:
			s.updateOwner(c, mover)
		case ignored:
			delete(s.Own, c.Path)
		}
		if author && !c.generated {
			c.by[0].agent.ChangedAt = l.clock()
		}
		if author && !ignored {
			c.by[0].agent.touch(c.Path, l.clock())
			c.by[0].agent.step(c.Change)
		}
	}
}

// updateOwner decides whether a file is the session's after a change that one of its calls made.
func (s *session) updateOwner(c *change, mover *session) {
	switch claim := c.by[0].claim; {
	case c.After == nil || mover != s && (c.movedFrom != "" || claim.Moves):
		delete(s.Own, c.Path)
	case c.Before != nil && !c.wasCommitted: // so it stays whose it was
	case !claim.Command():
		s.Own.set(c.Path, true)
	default: // a command may only have been proposed, and the change the user's
		claim.Made = append(claim.Made, c.Path)
	}
}

// markShared records a change that is not known to be the session's.
func (s *session) markShared(c *change) {
	delete(s.Own, c.Path)
	earlier, unverified := s.Unverified[c.Path]
	switch left, shared := s.Shared[c.Path]; {
	case !unverified:
	case !shared && s.Stashed[c.Path] && earlier.KnownSum() != "" && earlier.KnownSum() == c.Before.KnownSum():
		delete(s.Unverified, c.Path) // as by a pull between stash and pop
	case !shared:
		s.Shared.set(c.Path, c.Before.KnownSum())
	case left == c.After.KnownSum(): // back, as after a visit to another branch
		delete(s.Shared, c.Path)
	}
	if !c.ByGit {
		delete(s.Stashed, c.Path)
	}
}

// SumOf is empty for a file that is absent or cannot be read.
func SumOf(f *workspace.File) (sum string) {
	if f != nil {
		sum, _ = f.Sum()
	}
	return sum
}

func sameText(a, b *workspace.File) bool {
	return a != nil && b != nil && a.Size == b.Size && SumOf(a) != "" && SumOf(a) == SumOf(b)
}
