package service

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/symbol"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

func (r *request) edit(in wire.Edit) (string, error) {
	edits := make([]edit.Edit, len(in.Edits))
	for i, e := range in.Edits {
		edits[i] = edit.Edit(e)
	}
	return r.change("edit_file", in.DryRun, func() (string, []atomicwrite.Write, error) {
		plan, err := edit.Prepare(r.files(true), edits)
		if refusal, ok := errors.AsType[*edit.Error](err); ok {
			err = errors.New(edit.WithNote(err.Error(), r.misses.Repeat(r.agentKey(), edits[refusal.Index])))
			err = errors.New(report.Join(err.Error(), r.countMiss(r.agent(), edits[refusal.Index])))
		}
		if err != nil {
			return "", nil, err
		}
		var writes []atomicwrite.Write
		for _, c := range plan.Changes {
			writes = append(writes, atomicwrite.Write{Path: c.Path, Before: c.Before, After: c.After, Create: c.Created})
		}
		if in.DryRun {
			return plan.Diff(), writes, nil
		}
		return plan.Summary(), writes, nil
	})
}

func (r *request) rename(in wire.Rename) (string, error) {
	return r.change("rename_symbol", in.DryRun, func() (string, []atomicwrite.Write, error) {
		scope, file, err := r.symbolScope(in.Path)
		if err != nil {
			return "", nil, err
		}
		renaming, err := symbol.Rename(r.ctx, scope, in.Name, file, in.NewName)
		if err != nil {
			return "", nil, err
		}
		var writes []atomicwrite.Write
		for _, path := range slices.Sorted(maps.Keys(renaming.Files)) {
			w := atomicwrite.Write{After: renaming.Files[path]}
			if w.Path, err = r.policy.Write(r.abs(path)); err == nil {
				w.Before, err = scope.Tree.Read(path)
			}
			if err != nil {
				return "", nil, err
			}
			writes = append(writes, w)
		}
		if in.DryRun {
			return renaming.Summary, writes, nil
		}
		return "renamed " + renaming.Summary, writes, nil
	})
}

// change plans some writes, makes or previews them, and adds the squiggles unless a hook will.
func (r *request) change(tool string, dryRun bool, plan func() (string, []atomicwrite.Write, error)) (string, error) {
	if r.Caller.ReadOnly && !dryRun {
		return "", errors.New("the host is in a read-only or plan mode; nothing was changed\nhelp: dry_run shows what the change would do")
	}
	var agent *ledger.Agent
	text, writes, err := func() (string, []atomicwrite.Write, error) {
		r.writing.Lock()
		defer r.writing.Unlock()
		text, writes, err := plan()
		if err == nil && !dryRun && len(writes) > 0 {
			agent, err = r.write(tool, writes)
		}
		return text, writes, err
	}()
	r.deadline = time.Now().Add(r.Wait)
	switch {
	case err != nil:
		return "", err
	case dryRun:
		return report.Join("dry run: nothing was changed", text, r.preview(writes)), nil
	case agent == nil || r.Caller.Hooked:
		return text, nil
	}
	defer r.locked(func() { r.save(true) })
	return report.Join(text, r.news(agent, time.Now().String(), report.HookBudget), r.elsewhere(writes)), nil
}

func (r *request) write(tool string, writes []atomicwrite.Write) (agent *ledger.Agent, err error) {
	claim := ledger.Claim{Call: "write " + r.Caller.Call, Tool: tool, Since: time.Now()}
	for i, w := range writes {
		// A rename is approved before anyone knows which files it reaches.
		if r.Caller.Approved && !r.policy.Approves(r.Caller.Mode, true, []string{w.Path}) {
			return nil, fmt.Errorf("the change reaches %s, and the person must approve edits to that; nothing was changed\nhelp: send the edits to edit_file", r.showReal(w.Path))
		}
		writes[i].Base = r.policy.Base(w.Path)
		claim.Paths = append(claim.Paths, r.inWorkspace([]string{w.Path})...)
	}
	claim.Call += claim.Since.String() // a client may use one id for all its calls
	r.locked(func() {
		for _, path := range claim.Paths {
			r.ws.Track(path)
		}
		r.sync()
		if _, agent = r.ledger.Agent(r.Caller.Session, r.Caller.Agent, time.Now()); len(claim.Paths) > 0 {
			agent.Claim(claim)
		}
	})
	defer r.locked(func() {
		r.sync()
		agent.Release(claim.Call)
	})
	if err = r.writer.Apply(writes); errors.Is(err, atomicwrite.ErrChanged) {
		err = fmt.Errorf("%w; nothing was changed\nhelp: read the file again, and resend the edit", err)
	}
	return agent, err
}

// elsewhere names the written files that are not this workspace's to check.
func (r *request) elsewhere(writes []atomicwrite.Write) string {
	var skipped []lint.Skip
	for _, w := range writes {
		if len(r.inWorkspace([]string{w.Path})) == 0 {
			skipped = append(skipped, lint.Skip{Path: w.Path, Reason: "it is outside the workspace"})
		}
	}
	return r.style(report.HookBudget).Notices(skipped, nil)
}

// preview words the squiggles that some writes would cause.
func (r *request) preview(writes []atomicwrite.Write) string {
	files := map[string]*workspace.File{}
	for _, w := range writes {
		for _, path := range r.inWorkspace([]string{w.Path}) {
			files[path] = workspace.NewFile(path, w.After)
		}
	}
	now, style := r.present(), r.style(report.HookBudget)
	style.More = "make the edit to see them"
	out := r.checkers.Compare(r.Service.ctx, r.Wait, lint.Change{Before: now, After: now.With(files), Paths: slices.Sorted(maps.Keys(files))})
	return report.Join(style.Listing(out.New, "new ", " would follow", out.Skipped, out.Notes), r.elsewhere(writes))
}
