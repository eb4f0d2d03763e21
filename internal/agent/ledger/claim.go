package ledger

import (
	"slices"
	"time"

	"squiggle/internal/workspace"
)

// A Claim is a tool call's hold on the changes that happen while it runs.
type Claim struct {
	Call string `json:"call"`
	Tool string `json:"tool"`
	// Paths are the files that an edit tool names. A claim with none takes any change.
	Paths []string  `json:"paths,omitempty"`
	Since time.Time `json:"since"`
	// Background claims outlast their call, and are never certain.
	Background bool `json:"background,omitempty"`
	// Blind is set when the call's start was not seen, so that earlier changes may be mixed in.
	Blind bool `json:"blind,omitempty"`
	// Moves is set for a command whose new files may be old work under another name.
	Moves bool `json:"moves,omitempty"`
	// Stashes is set for a command that starts by putting changes in git's stash, and Pops for one that starts by bringing some back.
	Stashes bool `json:"stashes,omitempty"`
	Pops    bool `json:"pops,omitempty"`
	// Stash has what a command that pops could bring back.
	Stash workspace.Stash `json:"stash,omitempty"`
	// Made has the files that become the session's own once the call is known to have run.
	Made []string `json:"made,omitempty"`
	// Ended claims on named files last until the end of the batch, for what a formatting hook does to them.
	Ended bool `json:"ended,omitempty"`
}

// A host can be killed in the middle of a call, so claims lapse.
const (
	claimLasts           = 20 * time.Minute
	backgroundClaimLasts = 2 * time.Hour
)

func (c *Claim) lapsed(now time.Time) bool {
	if c.Background {
		return now.Sub(c.Since) > backgroundClaimLasts
	}
	return now.Sub(c.Since) > claimLasts
}

func (c *Claim) sure() bool { return !c.Background && !c.Blind }

// Claim starts a call.
func (a *Agent) Claim(c Claim) {
	a.Release(c.Call)
	a.Claims = append(a.Claims, &c)
}

// ClaimOf finds a call's claim, or nil.
func (a *Agent) ClaimOf(call string) *Claim {
	if i := slices.IndexFunc(a.Claims, func(c *Claim) bool { return c.Call == call }); i >= 0 {
		return a.Claims[i]
	}
	return nil
}

// Release ends a call's claim, in the background or not.
func (a *Agent) Release(call string) {
	a.Claims = slices.DeleteFunc(a.Claims, func(c *Claim) bool { return c.Call == call })
}

// EndCalls ends all claims but those in the background. Calls that were denied or failed often have no end of their own.
func (a *Agent) EndCalls() {
	a.Claims = slices.DeleteFunc(a.Claims, func(c *Claim) bool { return !c.Background })
}

// Interrupt says that the person has broken in. What an open call has changed since the last look may be their work.
func (s *Session) Interrupt() {
	for _, a := range s.Agents {
		for _, c := range a.Claims {
			c.Blind = true
		}
	}
}

// An Owned change is one that a single call is known to have made.
type Owned struct {
	workspace.Change
	Claim Claim
	Agent *Agent
}

type claimant struct {
	agent *Agent
	claim *Claim
}

// Concerned names the checkers whose results a change to a file can alter.
type Concerned func(path string) []string

// Attribute gives each change since the snapshot before to the agents that may have made it.
// A change that is nobody's just moves the baseline.
func (l *Ledger) Attribute(before *workspace.Snapshot, changes []workspace.Change, now time.Time, checkers Concerned) (owned []Owned) {
	agents := slices.Collect(l.Agents())
	for _, a := range agents {
		a.Claims = slices.DeleteFunc(a.Claims, func(c *Claim) bool { return c.lapsed(now) })
	}
	moved := l.moved(changes)
	var debts []func() // paid last, since sealing goes by the workspace as it was before all of these changes
	for _, change := range changes {
		concerned := checkers(change.Path)
		var claimants []claimant
		if !change.ByGit {
			claimants = claimantsOf(agents, change.Path)
		}
		certain := len(claimants) == 1 && claimants[0].claim.sure() && !change.Mixed
		foreign := len(claimants) > 0 && l.Sessions[claimants[0].agent.Session].foreign(change, claimants[0])
		l.remember(change, claimants, certain, foreign, moved, now)
		if certain {
			owned = append(owned, Owned{change, *claimants[0].claim, claimants[0].agent})
		}
		for _, a := range agents {
			i := slices.IndexFunc(claimants, func(c claimant) bool { return c.agent == a })
			back := len(claimants) == 0 && a.wroteFaulty(change) // a stash that is popped, or a branch switched to again
			mine := i >= 0 || back
			var claim *Claim
			if i >= 0 {
				claim = claimants[i].claim
			}
			for _, name := range concerned {
				if a.Lanes[name] == nil && !mine {
					continue
				}
				lane := a.Lane(name)
				lost := claim != nil && a.losesTrack(lane, change, claim, foreign)
				uncertain := !certain && !back || lost
				lane.seal(before, change.Path, func(w *Work) bool { return !mine || w.Uncertain != uncertain })
				if mine {
					debts = append(debts, func() { lane.owe(change, uncertain, claim) })
				}
				if !mine || lost {
					debts = append(debts, func() { delete(lane.Origin, change.Path) })
				}
			}
		}
	}
	for _, pay := range debts {
		pay()
	}
	return owned
}

// Authors gives the changes that a call is sure to have seen made, and apart from them those that git or anybody may have made
// while a call was open. Where two agents' calls overlap, a change goes to the later. It records nothing.
func (l *Ledger) Authors(changes []workspace.Change, now time.Time) (sure, unsure []Owned) {
	agents := slices.Collect(l.Agents())
	for _, change := range changes {
		open := slices.DeleteFunc(claimantsOf(agents, change.Path), func(c claimant) bool { return c.claim.lapsed(now) || c.claim.Background })
		if len(open) == 0 {
			continue
		}
		last := slices.MaxFunc(open, func(a, b claimant) int { return a.claim.Since.Compare(b.claim.Since) })
		owned := Owned{change, *last.claim, last.agent}
		if last.claim.Blind || change.ByGit || change.Mixed {
			unsure = append(unsure, owned)
		} else {
			sure = append(sure, owned)
		}
	}
	return sure, unsure
}

// claimantsOf gives the agents with the strongest kind of claim on a file, each with its best claim.
func claimantsOf(agents []*Agent, path string) []claimant {
	for _, holds := range []func(*Claim) bool{
		func(c *Claim) bool { return !c.Ended && slices.Contains(c.Paths, path) },
		func(c *Claim) bool { return len(c.Paths) == 0 },
		func(c *Claim) bool { return slices.Contains(c.Paths, path) },
	} {
		var list []claimant
		for _, a := range agents {
			var best *Claim
			for _, c := range a.Claims {
				if holds(c) && (best == nil || !c.Background) {
					best = c
				}
			}
			if best != nil {
				list = append(list, claimant{a, best})
			}
		}
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// faultyKept bounds the sums kept for one file.
const faultyKept = 8

func (a *Agent) noteFaulty(path string, sums ...string) {
	if a.Faulty == nil {
		a.Faulty = map[string][]string{}
	}
	all := append(a.Faulty[path], sums...)
	a.Faulty[path] = all[max(0, len(all)-faultyKept):]
}

func (a *Agent) wroteFaulty(change workspace.Change) bool {
	if len(a.Faulty[change.Path]) == 0 || change.After == nil {
		return false
	}
	sum, err := change.After.Sum()
	return err == nil && slices.Contains(a.Faulty[change.Path], sum)
}
