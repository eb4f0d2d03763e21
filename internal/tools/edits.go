package tools

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"squiggle/internal/agent/report"
	"squiggle/internal/message"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/symbol"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

// A plan is some writes, and the text that answers the call.
type plan struct {
	writes []atomicwrite.Write
	text   string
}

func (c call) planEdit(in wire.Edit) (plan, error) {
	edits := make([]edit.Edit, len(in.Edits))
	for i, e := range in.Edits {
		edits[i] = edit.Edit(e)
	}
	prepared, err := edit.Prepare(c.files(true), edits)
	if refusal, ok := errors.AsType[*edit.Error](err); ok {
		c.Missed = append(c.Missed, in.Edits[refusal.Index])
		err = refusal.Message
	}
	switch {
	case err != nil:
		return plan{}, err
	case in.DryRun:
		return plan{prepared.Writes, prepared.Diff()}, nil
	}
	return plan{prepared.Writes, prepared.Summary()}, nil
}

func (c call) planRename(in wire.Rename) (p plan, err error) {
	scope, file, err := c.symbolScope(in.Path)
	if err != nil {
		return p, err
	}
	renaming, err := symbol.Rename(c.ctx, scope, in.Name, file, in.NewName)
	if err != nil {
		return p, err
	}
	for _, path := range slices.Sorted(maps.Keys(renaming.Files)) {
		w := atomicwrite.Write{After: renaming.Files[path]}
		if w.Path, err = c.Policy.Write(c.Abs(path)); err == nil {
			w.Before, err = scope.Tree.Read(path)
		}
		if to := renaming.Moves[path]; to != "" && err == nil {
			moved := atomicwrite.Write{After: w.After, Create: true}
			if info, err := os.Stat(w.Path); err == nil { // if it is gone, the write fails
				moved.Mode = info.Mode().Perm()
			}
			moved.Path, err = c.Policy.Write(c.Abs(to))
			p.writes, w.After, w.Delete = append(p.writes, moved), nil, true
		}
		if err != nil {
			return p, err
		}
		p.writes = append(p.writes, w)
	}
	p.text = renaming.Summary
	if !in.DryRun {
		p.text = "renamed " + p.text
	}
	return p, nil
}

// change plans some writes, and makes or previews them. Unless a hook will, the reply then reports their squiggles.
func (c call) change(tool string, dryRun bool, prepare func() (plan, error)) (string, error) {
	if c.Caller.ReadOnly && !dryRun {
		return "", message.New("the host is in a read-only or plan mode; nothing was changed").
			WithHelp("dry_run shows what the change would do")
	}
	p, err := func() (plan, error) {
		c.writing.Lock()
		defer c.writing.Unlock()
		p, err := prepare()
		if err == nil && !dryRun && len(p.writes) > 0 {
			err = c.write(tool, p.writes)
		}
		return p, err
	}()
	switch {
	case err != nil:
		return "", err
	case dryRun:
		c.preview(p.writes)
		p.text = "dry run: nothing was changed\n" + p.text
	case len(p.writes) == 0 || c.Caller.Hooked:
		return p.text, nil
	default:
		c.Reports, c.Step = true, c.Agent.TakeStep(false)
	}
	var elsewhere []lint.Skip
	for _, w := range p.writes {
		if len(c.InWorkspace(w.Path)) == 0 {
			elsewhere = append(elsewhere, lint.Skip{Path: w.Path, Reason: "it is outside the workspace"})
		}
	}
	c.Tell(c.Style(report.HookBudget).Notices(elsewhere, nil)...)
	return p.text, nil
}

func (c call) write(tool string, writes []atomicwrite.Write) error {
	var files []string
	for i, w := range writes {
		// A rename is approved before anyone knows which files it reaches.
		if c.Caller.Approved && !c.Policy.Approves(c.Caller.Mode, true, []string{w.Path}) {
			return message.New("the change reaches %s, and the user must approve edits to that; nothing was changed", c.ShowReal(w.Path)).
				WithHelp("send the edits to edit_file")
		}
		writes[i].Base = c.Policy.Base(w.Path)
		files = append(files, c.InWorkspace(w.Path)...)
	}
	err := c.Tracker.Write(c.Request, tool, files, func() error { return c.Writer.Apply(writes) })
	if errors.Is(err, atomicwrite.ErrChanged) {
		return message.New("%w; nothing was changed", err).WithHelp("read the file again, and resend the edit")
	}
	return err
}

// preview reports the squiggles that some writes would cause.
func (c call) preview(writes []atomicwrite.Write) {
	files := map[string]*workspace.File{}
	for _, w := range writes {
		for _, path := range c.InWorkspace(w.Path) {
			files[path] = workspace.NewFile(path, w.After)
		}
	}
	now, style := c.Tracker.Sync(), c.Style(report.HookBudget)
	style.More = "make the edit to see them"
	change := lint.Change{Before: now, After: now.With(files), Paths: slices.Sorted(maps.Keys(files))}
	out := c.Checkers.Compare(context.WithoutCancel(c.ctx), c.Wait, change) // a cold checker goes on warming up for the edit itself
	result := report.Result{Findings: out.New, Skipped: out.Skipped, Notes: out.Notes, Tree: change.After}
	c.Report(style.Listing(result, "new ", " would follow")...)
}
