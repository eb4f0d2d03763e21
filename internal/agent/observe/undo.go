package observe

import (
	"cmp"
	"slices"

	"squiggle/internal/agent/request"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/message"
	"squiggle/internal/tools/undo"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Undo feeds the undo journal.
type Undo struct {
	Journal *undo.Journal
	Screen  *trace.Screen
}

// Changed implements Observer.
func (u *Undo) Changed(update tracker.Update) {
	if update.Restored {
		return
	}
	type group struct {
		call    undo.Call
		watched bool
	}
	var order []group
	changes := map[group][]workspace.Change{}
	for _, c := range slices.Concat(update.Changes, update.Chmods) {
		if c.Claim == nil {
			continue
		}
		g := group{undo.Call{ID: c.Claim.Call, Tool: c.Claim.Tool, Session: c.Agent.Session, Command: c.Claim.Command()}, c.Watched}
		if changes[g] == nil {
			order = append(order, g)
		}
		changes[g] = append(changes[g], c.Change)
	}
	for _, g := range order {
		if g.watched {
			u.Journal.Record(g.call, update.Before, update.Now, changes[g])
		} else {
			u.Journal.Unsure(g.call, changes[g])
		}
	}
}

// Observe keeps the files that a command puts at risk, and asks if it cannot. now is nil until the files are listed.
func (u *Undo) Observe(r *request.Request, now *workspace.Snapshot) {
	running := func(call string) bool { return now == nil || r.Agent.Ledger().Running(call) }
	for _, call := range r.Calls {
		if r.Kind == wire.AfterCall && !call.Background || r.Kind != wire.BeforeCall && !running(call.ID) {
			u.Journal.Settle(call.ID)
		}
	}
	if r.Kind == wire.Prompt || r.Kind == wire.TurnStop {
		u.Journal.Sweep(running)
	}
	if r.Kind == wire.Prompt {
		u.Journal.Prompted(r.Caller.Session, u.screened(r, now, r.Event.Prompt, ""))
	}
	for _, call := range r.Calls {
		if len(call.AtRisk) == 0 || r.Denied() {
			continue
		}
		files := make([]undo.AtRisk, len(call.AtRisk))
		for i, risk := range call.AtRisk {
			files[i] = undo.AtRisk(risk)
		}
		if err := u.Journal.Keep(commandOf(r, call), files); err != nil {
			r.Hold(wire.AskUser, message.New("this command would destroy what git does not have and undo cannot keep: %v", err).
				WithHelp("move it aside instead, or have the user do it"))
		}
	}
}

// Finish records the commands that are about to run and may write.
func (u *Undo) Finish(r *request.Request, now *workspace.Snapshot) {
	for _, call := range r.Calls {
		if r.Kind == wire.BeforeCall && !r.Denied() && call.Command != "" && call.Reach == wire.AnyFiles {
			u.Journal.Began(commandOf(r, call), u.screened(r, now, call.Command, cmp.Or(call.Dir, r.Caller.Cwd)))
		}
	}
}

// Close implements Observer.
func (u *Undo) Close() error {
	_ = u.Journal.Flush() // there is nobody to tell
	return nil
}

func commandOf(r *request.Request, call request.Call) undo.Call {
	return undo.Call{ID: call.ID, Tool: call.Tool, Session: r.Caller.Session, Command: true}
}

// screened gives what makes a prompt, or a command in a folder, fit to store. Where traces are off, that is nothing.
func (u *Undo) screened(r *request.Request, now *workspace.Snapshot, text, dir string) func() string {
	return func() string {
		if r.Settings.NoTrace || now == nil {
			return ""
		}
		return u.Screen.Text(now, r.Policy, text, dir)
	}
}
