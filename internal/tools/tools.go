// Package tools answers the calls of squiggle's MCP tools and of `squiggle undo`, and explains the hosts' own edits.
// It applies the caller's path rules, and leaves the work to the packages below it.
package tools

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"squiggle/internal/agent/gate"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/message"
	"squiggle/internal/tools/search"
	"squiggle/internal/tools/undo"
	"squiggle/internal/wire"
	"squiggle/internal/workspace/atomicwrite"
)

// Tools are those of one workspace. They are safe for concurrent use.
type Tools struct {
	Tracker   *tracker.Tracker
	Scheduler *scheduler.Scheduler
	Journal   *undo.Journal
	Writer    *atomicwrite.Writer
	Index     *search.Index

	// writing is held from reading the files of an edit to writing them.
	writing sync.Mutex
}

// A call is one request to the tools.
type call struct {
	*Tools
	*request.Request
	ctx context.Context
}

// Call runs the tool that a request names, and puts its result in the reply.
func (t *Tools) Call(ctx context.Context, r *request.Request) (err error) {
	c := call{t, r, ctx}
	switch {
	case r.Edit != nil:
		r.Reply.Text, err = c.change("edit_file", r.Edit.DryRun, func() (plan, error) { return c.planEdit(*r.Edit) })
	case r.Search != nil:
		r.Reply.Text, err = c.search(*r.Search)
	case r.Read != nil:
		r.Reply.Text, err = c.read(*r.Read)
	case r.Find != nil:
		r.Reply.Text, err = c.find(*r.Find)
	case r.Rename != nil:
		r.Reply.Text, err = c.change("rename_symbol", r.Rename.DryRun, func() (plan, error) { return c.planRename(*r.Rename) })
	case r.Checks != nil:
		err = c.checks(*r.Checks)
	case r.Goal != nil:
		r.Reply.Text, err = c.gate().SetGoal(ctx, r, *r.Goal)
	case r.Undo != nil:
		r.Reply.Text, err = c.undo(*r.Undo)
	case r.Mend != nil:
		c.fixWhitespace(*r.Mend)
	default:
		err = errors.New("this squiggle does not know that request")
	}
	return err
}

func (t *Tools) gate() gate.Gate { return gate.Gate{Tracker: t.Tracker, Scheduler: t.Scheduler} }

func (c call) undo(in wire.Undo) (text string, err error) {
	request := undo.Request{Step: in.Step, Prompt: in.Prompt, Redo: in.Redo, Force: in.Force, DryRun: in.DryRun}
	for _, path := range in.Paths {
		rel, inside := c.Rel(string(path))
		if !inside {
			return "", fmt.Errorf("%s is outside the workspace %s", path, c.Root)
		}
		request.Paths = append(request.Paths, rel)
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	c.Tracker.Sync()
	c.Journal.Sweep(c.Tracker.Ledger.Running)
	if err := c.Journal.Flush(); err != nil {
		return "", message.New("a recent change could not be recorded, so nothing was undone: %w", err).
			WithHelp("see `squiggle undo --list`, and then run it again")
	}
	if in.List {
		return c.Journal.List()
	}
	c.Tracker.Restore(func() { text, err = c.Journal.Undo(c.Writer, request) })
	return text, err
}
