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
	// StartMissed is set when the call's start was not seen, so that earlier changes may be mixed in.
	StartMissed bool `json:"blind,omitempty"`
	// Moves is set for a command whose new files may be old work under another name.
	Moves bool `json:"moves,omitempty"`
	// Stashes is set for a command that starts by putting changes in git's stash, and Pops for one that starts by bringing some back.
	Stashes bool `json:"stashes,omitempty"`
	Pops    bool `json:"pops,omitempty"`
	// ChecksOut is set for a command that brings in existing work without git, and Writes if it may also write new work.
	ChecksOut bool `json:"checksOut,omitempty"`
	Writes    bool `json:"writes,omitempty"`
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

// Command reports whether the call names no files.
func (c *Claim) Command() bool { return len(c.Paths) == 0 }

func (c *Claim) sure() bool { return !c.Background && !c.StartMissed }

// Claim starts a call.
func (a Agent) Claim(c Claim) {
	a.with(func(_ *session, a *agent) {
		a.release(c.Call)
		a.Claims = append(a.Claims, &c)
	})
}

// Claims gives those that the agent has.
func (a Agent) Claims() (list []Claim) {
	a.with(func(_ *session, a *agent) {
		for _, c := range a.Claims {
			list = append(list, *c)
		}
	})
	return list
}

// Running reports whether a call of any agent has a claim, and has not ended.
func (l *Ledger) Running(call string) bool {
	return len(l.where(func(_ *session, a *agent) bool {
		return slices.ContainsFunc(a.Claims, func(c *Claim) bool { return c.Call == call && !c.Ended && !c.lapsed(l.clock()) })
	})) > 0
}

// EndCall records that a call has returned, perhaps to go on in the background.
func (a Agent) EndCall(call string, background bool) {
	a.with(func(s *session, a *agent) {
		i := slices.IndexFunc(a.Claims, func(c *Claim) bool { return c.Call == call })
		switch {
		case i < 0:
		case background:
			a.Claims[i].Background = true
		case !a.Claims[i].Command() && s.Batches:
			a.Claims[i].Ended = true
		default:
			for _, path := range a.Claims[i].Made {
				s.Own.set(path, true)
			}
			a.release(call)
		}
	})
}

// Release ends a call's claim, in the background or not.
func (a Agent) Release(call string) { a.with(func(_ *session, a *agent) { a.release(call) }) }

func (a *agent) release(call string) {
	a.Claims = slices.DeleteFunc(a.Claims, func(c *Claim) bool { return c.Call == call })
}

// EndCalls ends all claims but those in the background. Calls that were denied or failed often have no end of their own.
func (a Agent) EndCalls() { a.with(func(_ *session, a *agent) { a.endCalls() }) }

func (a *agent) endCalls() {
	a.Claims = slices.DeleteFunc(a.Claims, func(c *Claim) bool { return !c.Background })
}

// Interrupt says that the user has broken in. What an open call of the session has changed since the last sync may be their work.
func (a Agent) Interrupt() {
	a.with(func(s *session, _ *agent) {
		for _, a := range s.Agents {
			for _, c := range a.Claims {
				c.StartMissed = true
			}
		}
	})
}

type claimant struct {
	agent *agent
	claim *Claim
}

// claimantsOf gives the agents with the strongest kind of claim on a file, each with its best claim.
func claimantsOf(agents []*agent, path string) []claimant {
	for _, holds := range []func(*Claim) bool{
		func(c *Claim) bool { return !c.Ended && slices.Contains(c.Paths, path) },
		(*Claim).Command,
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
