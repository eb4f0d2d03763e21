package tracker

import (
	"slices"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

// Enter syncs for an event, attributes the changes, and then starts and ends the claims of its calls.
// Any other request syncs for itself, if it needs to.
func (t *Tracker) Enter(r *request.Request) {
	if r.Event == nil {
		return
	}
	r.Agent.Enter()
	r.Batches = r.Agent.HookRan(r.Kind == wire.AfterBatch)
	interrupts := r.Kind == wire.Prompt || r.Kind == wire.SessionEnd || r.Kind == wire.SessionStart && r.Event.Start != wire.Compacted
	if interrupts {
		r.Agent.Interrupt()
	}
	for i, call := range r.Calls {
		call.Files = append(call.Files, t.followed(r, call)...)
		r.Calls[i] = call
		t.prepare(r, call)
	}
	// Reads start and end no claim, and an agent at rest has no news, so a costly sync can wait.
	onlyReads := len(r.Calls) > 0 && r.StepName() == "" && r.Kind != wire.TaskDone
	if !onlyReads || !r.Agent.AtRest() || !t.Workspace.Costly() {
		t.Sync()
	}
	t.HaveBaseline()
	if interrupts {
		for _, a := range append(r.Agent.Subagents(), r.Agent.Main()) {
			a.EndCalls()
		}
	}
	for _, call := range r.Calls {
		t.updateClaim(r, call)
	}
	switch r.Kind {
	case wire.Prompt:
		r.Agent.Prompt()
	case wire.AfterBatch, wire.TurnStop, wire.AgentStop:
		r.Agent.EndCalls()
	}
	r.Reports = r.Kind == wire.AfterBatch || r.Kind == wire.Prompt || r.Kind == wire.TaskDone || r.Kind == wire.AfterCall && !r.Batches
	if r.Reports || r.Kind == wire.TurnStop || r.Kind == wire.AgentStop {
		r.Step = r.Agent.TakeStep(r.Event.Alone) // subagents that were interrupted will take none of their own
	}
}

// followed gives the files of nested repositories that a call edits and that this workspace uses, so that their users are checked.
func (t *Tracker) followed(r *request.Request, call request.Call) (names []string) {
	if call.Reach != wire.NamedFiles || len(call.Files) == len(call.Paths) {
		return nil
	}
	for _, path := range call.Paths {
		if name, ok := r.Rel(fspath.Real(path)); ok && !slices.Contains(call.Files, name) && t.Ledger.Now().Listed(name) != nil {
			names = append(names, name)
		}
	}
	return names
}

// HaveBaseline says that calls which start from now on are seen whole.
func (t *Tracker) HaveBaseline() { t.noBaseline.Store(false) }

// prepare comes before the sync.
func (t *Tracker) prepare(r *request.Request, call request.Call) {
	if r.Kind == wire.BeforeCall && call.Reach == wire.NamedFiles {
		for _, path := range call.Files {
			t.Workspace.Track(path)
		}
	}
	claim, claims := claimOf(call, r.Began)
	sameCall := func(c ledger.Claim) bool { return c.Call == call.ID }
	if r.Kind != wire.AfterCall || !claims || slices.ContainsFunc(r.Agent.Claims(), sameCall) {
		return
	}
	// The call's start was not seen: that hook is not wired, or failed.
	claim.StartMissed = claim.Command()
	if t.noBaseline.Load() {
		claim.Since = claim.Since.Add(-call.Took)
		t.queueUnseenCall(r.Agent, claim)
	}
	r.Agent.Claim(claim)
}

func (t *Tracker) updateClaim(r *request.Request, call request.Call) {
	switch r.Kind {
	case wire.BeforeCall:
		claim, claims := claimOf(call, time.Now())
		if claim.Pops { // while the stash still holds it
			claim.Stash = t.Workspace.Stash()
		}
		if claims {
			r.Agent.Claim(claim)
		}
	case wire.AfterCall:
		r.Agent.EndCall(call.ID, call.Background)
	case wire.TaskDone:
		for _, a := range t.Ledger.Agents() { // a subagent's task is announced to its parent
			a.Release(call.ID)
		}
	}
}

// claimOf reports false for a call that can change none of the workspace's files.
func claimOf(call request.Call, since time.Time) (ledger.Claim, bool) {
	claim := ledger.Claim{Call: call.ID, Tool: call.Tool, Since: since, Background: call.Background}
	claim.Stashes, claim.Pops = call.Line.Stash()
	checksOut, only := call.Line.ChecksOut()
	claim.ChecksOut, claim.Writes = checksOut, checksOut && !only
	moved, copied := call.Line.Relocated()
	// The copy of a secret may become the only one, and undo does not keep it.
	claim.Moves = claim.Stashes || claim.Pops || len(moved) > 0 || slices.ContainsFunc(copied, access.MayBeSecret)
	if call.Reach == wire.NamedFiles {
		claim.Paths = call.Files
	}
	return claim, call.Reach == wire.AnyFiles || len(claim.Paths) > 0
}

// EnterLate is Enter for an event that was answered before the files were listed. The listing
// may have seen what its calls wrote, so those files are compared with the last commit.
func (t *Tracker) EnterLate(r *request.Request) {
	t.Enter(r)
	for _, call := range r.Calls {
		claim, claims := claimOf(call, r.Began.Add(-call.Took))
		if !claims || r.Kind == wire.AfterBatch {
			continue
		}
		t.queueUnseenCall(r.Agent, claim)
		if r.Kind == wire.BeforeCall {
			claim.StartMissed = claim.Command()
			r.Agent.Claim(claim)
		}
	}
}

// Leave records how a request was answered.
func (t *Tracker) Leave(r *request.Request) {
	if r.Event == nil && !r.Reports {
		return
	}
	if r.Denied() { // such calls have no end of their own
		for _, call := range r.Calls {
			r.Agent.Release(call.ID)
		}
	}
	if r.Kind == wire.SessionEnd {
		r.Agent.EndSession()
	}
	t.Save(len(r.Reply.Model) > 0)
}

// Write has one of our own tools write some of the workspace's files, as a call of the agent's.
func (t *Tracker) Write(r *request.Request, tool string, paths []string, write func() error) error {
	// The time is part of the id, since a client may use one id for all its calls.
	claim := ledger.Claim{Call: "write " + r.Caller.Call + time.Now().String(), Tool: tool, Since: time.Now(), Paths: paths}
	for _, path := range paths {
		t.Workspace.Track(path)
	}
	t.Sync()
	r.Agent.Enter()
	if len(paths) > 0 {
		r.Agent.Claim(claim)
	}
	defer r.Agent.Release(claim.Call)
	defer t.Sync()
	return write()
}
