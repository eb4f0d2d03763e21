package ledger

import (
	"slices"

	"squiggle/lint"
)

// A dormant squiggle is one of the agent's that is gone. If it comes back, as with a pop or a branch, it is the agent's again.
type dormant struct {
	lint.Mark
	// WokenBy is byGit if the agent fixed it. Those are common, and seeking them after each of the user's edits would slow steps.
	WokenBy disturbance `json:"wokenBy"`
}

// A disturbance is a kind of change that is not the agent's own writing. The values are stored.
type disturbance int

const (
	undisturbed disturbance = iota
	byOthers
	byGit
)

// disturbs classifies the change for an agent, which may have a claim on it.
func (c *change) disturbs(claimed bool) disturbance {
	switch {
	case c.ByGit || c.Mixed || slices.ContainsFunc(c.by, func(by claimant) bool { return by.claim.Stashes || by.claim.Pops }):
		return byGit
	case !claimed || !c.certain():
		return byOthers
	}
	return undisturbed
}

// wokenBy lists the dormant squiggles that a kind of change may bring back.
func (q *queue) wokenBy(kind disturbance) []*dormant {
	return slices.DeleteFunc(slices.Clone(q.Dormant), func(d *dormant) bool { return d.WokenBy > kind })
}

// dormantKept bounds a queue's, since the ledger is written after each step.
const dormantKept = 200

// addDormant makes room by forgetting the oldest, and first those that the agent fixed.
func (q *queue) addDormant(more []*dormant) {
	q.Dormant = append(q.Dormant, more...)
	slices.SortStableFunc(q.Dormant, func(a, b *dormant) int { return int(b.WokenBy - a.WokenBy) })
	q.Dormant = q.Dormant[max(0, len(q.Dormant)-dormantKept):]
}
