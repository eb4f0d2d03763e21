package service

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/tools/undo"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// journalChanges gives the undo journal the changes since a snapshot. It needs mu.
func (s *Service) journalChanges(before *workspace.Snapshot, changes []workspace.Change) {
	sure, unsure := s.ledger.Authors(changes, time.Now())
	byCall(sure, func(call undo.Call, changes []workspace.Change) { s.journal.Record(call, before, s.now, changes) })
	byCall(unsure, s.journal.Unsure)
}

func byCall(owned []ledger.Owned, visit func(undo.Call, []workspace.Change)) {
	var calls []undo.Call
	changes := map[undo.Call][]workspace.Change{}
	for _, o := range owned {
		call := undo.Call{ID: o.Claim.Call, Tool: o.Claim.Tool, Session: o.Agent.Session, Command: len(o.Claim.Paths) == 0}
		if changes[call] == nil {
			calls = append(calls, call)
		}
		changes[call] = append(changes[call], o.Change)
	}
	for _, call := range calls {
		visit(call, changes[call])
	}
}

// journalEvent follows an event that the ledger has entered.
func (r *request) journalEvent(e wire.Event) {
	r.settleKept()
	if e.Kind == wire.Prompt {
		r.locked(func() { r.journal.Prompted(r.Caller.Session, r.screened(e.Prompt, "")) })
	}
}

func (r *request) settleKept() {
	r.journal.Settle(func(call string) (running bool) {
		r.locked(func() {
			running = slices.ContainsFunc(slices.Collect(r.ledger.Agents()), func(a *ledger.Agent) bool { return a.ClaimOf(call) != nil })
		})
		return running
	})
}

// journalCommand records that a command which may write is about to run. It needs mu.
func (r *request) journalCommand(call wire.Call) {
	if call.Command != "" && call.Reach == wire.AnyFiles {
		r.journal.Began(r.undoCall(call), r.screened(call.Command, cmp.Or(call.Dir, r.Caller.Cwd)))
	}
}

func (r *request) undoCall(call wire.Call) undo.Call {
	return undo.Call{ID: call.ID, Tool: call.Tool, Session: r.Caller.Session, Command: true}
}

// screened gives what makes a prompt, or a command in a folder, fit to store. Where traces are off, that is nothing. It needs mu.
func (r *request) screened(text, dir string) func() string {
	now := r.now
	return func() string {
		if r.settings.NoTrace {
			return ""
		}
		return r.screen.Text(now, r.policy, text, dir)
	}
}

// keep has the journal keep the files that a command puts at risk, and asks if it cannot.
func (r *request) keep(call wire.Call, risks []guard.AtRisk) guard.Verdict {
	files := make([]undo.AtRisk, len(risks))
	for i, risk := range risks {
		files[i] = undo.AtRisk(risk)
	}
	if err := r.journal.Keep(r.undoCall(call), files); err != nil {
		return guard.Verdict{Decision: guard.Ask, Reason: fmt.Sprintf("this command would destroy what git does not have and undo cannot keep: %v"+
			"\nhelp: move it aside instead, or have the user do it", err)}
	}
	return guard.Verdict{}
}

func (r *request) undo(in wire.Undo) (string, error) {
	request := undo.Request{Step: in.Step, Prompt: in.Prompt, Redo: in.Redo, Force: in.Force, DryRun: in.DryRun}
	for _, path := range in.Paths {
		rel, inside := r.rel(string(path))
		if !inside {
			return "", fmt.Errorf("%s is outside the workspace %s", path, r.root)
		}
		request.Paths = append(request.Paths, rel)
	}
	r.writing.Lock()
	defer r.writing.Unlock()
	r.present()
	r.settleKept()
	if err := r.journal.Flush(); err != nil {
		return "", fmt.Errorf("a recent change could not be recorded, so nothing was undone: %w\nhelp: see `squiggle undo --list`, and then run it again", err)
	}
	if in.List {
		return r.journal.List()
	}
	// With the ledger locked, no sync can take the restored files for a new step.
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.advance()
	return r.journal.Undo(r.writer, request)
}
