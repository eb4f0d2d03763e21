package ledger

import (
	"cmp"
	"maps"
	"slices"

	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A queue is an agent's dealings with one checker.
type queue struct {
	// Batches has the changes that are still to be checked, oldest first.
	Batches []*batch `json:"queue,omitempty"`
	running *Job
	// Origin has the files that the agent has changed since the last prompt with no squiggle open, as they were.
	Origin Versions `json:"origin,omitempty"`
	// Generated has those that a generator wrote last.
	Generated dict[bool] `json:"generated,omitempty"`

	Open []*Squiggle `json:"open,omitempty"`
	// openAt is the version that Open's positions are in. It is nil if that was lost.
	openAt *workspace.Snapshot
	// Between processes, OpenAt has the files in which openAt differs from the present, and PositionsStale says that it was lost.
	OpenAt         Versions `json:"openAt,omitempty"`
	PositionsStale bool     `json:"adrift,omitempty"`

	Dormant []*dormant `json:"dormant,omitempty"`
	// Displaced has a digest of each told squiggle that is gone, but may be back once a move of code is complete.
	Displaced []string `json:"displaced,omitempty"`
	// Disturbed is the strongest kind of change since a check last covered the present.
	Disturbed disturbance `json:"disturbed,omitempty"`

	// Slow is set once a wait for the checker has timed out, until one succeeds.
	Slow bool `json:"slow,omitempty"`

	Gaps gaps `json:"skipped,omitempty"`
	// Setup is that of the last outcome which had one.
	Setup lint.Setup `json:"setup,omitzero"`
}

// A batch is a set of an agent's changes that is checked as one: the workspace is compared with itself as it would be without them.
type batch struct {
	Earlier Versions `json:"earlier"`
	uncertainty
	// whole is set if it has all of the queue's Origin.
	whole bool
	// Shell is set if a command, and not an edit tool, made the last change.
	Shell bool `json:"shell,omitempty"`
	// Stash is set if one of the changes went to or came from git's stash, which writes nothing anew.
	Stash bool `json:"stash,omitempty"`
	// OpenBefore has the squiggles that were open at its start, once it has outlasted a check that may have found them fixed.
	// It is nil only until then.
	OpenBefore []lint.Finding `json:"owed,omitzero"`
	// until is the workspace just before someone else changed one of the files.
	// While it is nil, the batch runs up to the present and can grow.
	until *workspace.Snapshot
}

// An uncertainty is what is not known of a change's author.
type uncertainty struct {
	// Uncertain is set if it may be someone else.
	Uncertain bool `json:"uncertain,omitempty"`
	// InSession is set if that can only be another of the session's agents, so that their parent answers for it.
	InSession bool `json:"inSession,omitempty"`
}

var unknownAuthor = uncertainty{Uncertain: true}

// forParent is the uncertainty that is left once a subagent has ended.
func (d uncertainty) forParent() uncertainty {
	return uncertainty{Uncertain: d.Uncertain && !d.InSession}
}

func (a *agent) queue(checker string) *queue {
	if a.Queues[checker] == nil {
		a.Queues.set(checker, new(queue))
	}
	return a.Queues[checker]
}

func (a *agent) checkers() []string { return slices.Sorted(maps.Keys(a.Queues)) }

// idle reports whether the queue has nothing to check or to follow.
func (q *queue) idle() bool {
	return len(q.Batches) == 0 && len(q.Open) == 0 && q.running == nil && len(q.wokenBy(q.Disturbed)) == 0
}

// A QueueStatus is the state of an agent's dealings with one checker.
type QueueStatus struct {
	Checker string
	// Tick counts the changes, anyone's, that concern the checker.
	Tick int
	// Idle says that there is nothing to check or to follow, and Slow that the last wait for the checker timed out.
	Idle, Slow bool
}

// Queues describes the agent's, in a fixed order.
func (a Agent) Queues() (list []QueueStatus) {
	a.with(func(_ *session, b *agent) {
		for _, checker := range b.checkers() {
			q := b.Queues[checker]
			list = append(list, QueueStatus{checker, a.ledger.ticks[checker], q.idle(), q.Slow})
		}
	})
	return list
}

func (a Agent) withQueue(checker string, f func(*agent, *queue)) {
	a.with(func(_ *session, a *agent) {
		if q := a.Queues[checker]; q != nil {
			f(a, q)
		}
	})
}

// SetSlow records how a wait for a checker has ended.
func (a Agent) SetSlow(checker string, slow bool) {
	a.withQueue(checker, func(_ *agent, q *queue) { q.Slow = slow })
}

// DropQueue forgets a checker that the settings no longer have.
func (a Agent) DropQueue(checker string) {
	a.withQueue(checker, func(a *agent, _ *queue) { delete(a.Queues, checker) })
}

// Unchecked lists the changed files that wait for a checker or that it is checking, or else those whose squiggles it is to confirm.
func (a Agent) Unchecked(checker string) (paths []string) {
	a.withQueue(checker, func(_ *agent, q *queue) {
		if q.running != nil {
			paths = q.running.Paths()
		}
		for _, b := range q.Batches {
			paths = slices.AppendSeq(paths, maps.Keys(b.Earlier))
		}
		if len(paths) > 0 {
			return
		}
		for _, s := range q.Open {
			paths = append(paths, s.Path)
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// QueueUncertain queues changes whose start was not seen, so that they are reported once and held against nobody.
func (a Agent) QueueUncertain(changes []workspace.Change, checkers Concerned) {
	for _, c := range changes {
		for _, checker := range checkers(c.Path, false) {
			a.with(func(_ *session, b *agent) {
				b.queue(checker).enqueue(c, unknownAuthor, nil)
				a.ledger.ticks[checker]++
			})
		}
	}
}

// batchesKept bounds a queue. Past it, batches are merged and become uncertain.
const batchesKept = 8

// enqueue adds a change of the agent's. by is the call that made it, or nil.
func (q *queue) enqueue(change workspace.Change, author uncertainty, by *Claim) {
	i := slices.IndexFunc(q.Batches, func(b *batch) bool { return b.until == nil && b.uncertainty == author })
	if i < 0 {
		i, q.Batches = len(q.Batches), append(q.Batches, &batch{uncertainty: author})
	}
	b := q.Batches[i]
	b.Earlier.Keep(change.Path, change.Before)
	b.Shell = by != nil && by.Command()
	b.Stash = b.Stash || b.Shell && (by.Stashes || by.Pops)
	q.Origin.Keep(change.Path, change.Before)
	if len(q.Batches) > batchesKept {
		q.Batches[1].absorb(q.Batches[0], true)
		q.Batches = q.Batches[1:]
	}
}

// seal ends the growing batches at before, if a change to a file would get mixed into one that apart says it is no part of.
func (q *queue) seal(before *workspace.Snapshot, path string, apart func(*batch) bool) {
	mixes := func(b *batch) bool {
		_, has := b.Earlier[path]
		return has && b.until == nil && apart(b)
	}
	if slices.ContainsFunc(q.Batches, mixes) {
		for _, b := range q.Batches {
			b.until = cmp.Or(b.until, before)
		}
	}
}

// absorb makes b start where an earlier batch did.
func (b *batch) absorb(earlier *batch, uncertain bool) {
	if b.Earlier == nil {
		b.Earlier = Versions{}
	}
	maps.Copy(b.Earlier, earlier.Earlier)
	b.OpenBefore, b.Stash, b.whole = earlier.OpenBefore, b.Stash || earlier.Stash, earlier.whole
	uncertain = uncertain || b.forParent().Uncertain || earlier.forParent().Uncertain
	b.uncertainty = uncertainty{uncertain || b.Uncertain || earlier.Uncertain, !uncertain && (b.InSession || earlier.InSession)}
}

// inherit takes over a subagent's queue.
func (q *queue) inherit(from *queue) {
	if len(q.Open) == 0 {
		q.openAt = from.openAt
	} else if len(from.Open) > 0 && q.openAt != from.openAt {
		q.openAt = nil
	}
	for _, s := range from.Open {
		s.Told, s.Premature, s.uncertainty = false, false, s.forParent()
	}
	for _, b := range from.Batches {
		b.uncertainty, b.whole = b.forParent(), false
	}
	for _, g := range from.Gaps {
		g.Told = false
		if !slices.ContainsFunc(q.Gaps, func(own *gap) bool { return own.Skip == g.Skip && !own.Shown }) {
			q.Gaps = append(q.Gaps, g)
		}
	}
	for path, file := range from.Origin {
		if len(from.Gaps) > 0 { // for Recheck
			q.Origin.Keep(path, file)
		}
	}
	for path := range from.Generated {
		q.Generated.set(path, true)
	}
	q.Open, q.Batches = append(q.Open, from.Open...), append(from.Batches, q.Batches...)
	q.Disturbed = max(q.Disturbed, from.Disturbed)
	q.addDormant(from.Dormant)
}
