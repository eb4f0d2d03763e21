package service

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/observe"
	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/tools/undo"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// beforeCall decides on calls that are about to run, and gives their checkers a head start.
func (s *Service) beforeCall(ctx context.Context, r *request.Request) (render func()) {
	now := s.tracker.Ledger.Now()
	for _, call := range r.Calls {
		if call.Reach == wire.NamedFiles && !call.Own && len(call.Files) > 0 && len(call.Files) == len(call.Paths) {
			s.scheduler.SpeculateOnWrite(r.Agent, r.Checkers, s.tracker.Workspace, call.ID, call.Files)
		}
		for _, path := range call.Files {
			if s.options.Resident {
				s.background.Go(func(ctx context.Context) { r.Checkers.Warm(ctx, now, path) })
			}
		}
	}
	judge(ctx, r, now)
	if !r.Denied() {
		r.Reply.Nested = nestedRoots(r, now)
	}
	if r.Reply.Decision != "" {
		return func() {}
	}
	explain := s.tools.ValidatePatches(ctx, r)
	return func() {
		explain()
		r.Reply.Allow = r.Reply.Decision == "" && s.tools.Approves(ctx, r)
	}
}

// Guard judges the calls of a request's event. It needs no Service, and so knows nothing of what the agent has made.
func Guard(ctx context.Context, in wire.Request) wire.Reply {
	r := request.Parse(in)
	judge(ctx, r, nil)
	if in.GuardOnly { // for a hook, so the calls are about to run
		observer := &observe.Undo{Journal: undo.Open(undoDir(fspath.StateOf(in.Root)), in.Root, r.Policy.HiddenWith)}
		observer.Observe(r, nil)
	}
	return r.Reply
}

// judge asks the guard about each call. now is nil where there is no ledger.
func judge(ctx context.Context, r *request.Request, now *workspace.Snapshot) {
	scope := r.GuardScope(now)
	hold := func(v guard.Verdict) { r.Hold(wire.Decision(v.Decision), v.Reason...) }
	for i, call := range r.Calls {
		dir := cmp.Or(call.Dir, scope.Cwd)
		if call.Command != "" && !r.Away {
			at := scope
			at.Cwd = dir
			judgement := guard.Command(ctx, at, call.Line)
			r.Calls[i].AtRisk = judgement.AtRisk
			hold(judgement.Verdict)
		}
		if call.Grep != nil {
			hold(guard.Grep(ctx, scope, dir, *call.Grep))
			continue
		}
		for _, path := range call.Paths {
			if !call.Own { // our tools refuse for themselves
				hold(guard.File(scope, path, call.Reach != wire.NoFiles))
			}
		}
	}
}

// mostNested is how many repositories under a workspace are followed through every command. Each takes a daemon.
const mostNested = 8

// nestedRoots gives the repositories under the workspace that must also hear of some calls, since those may write there:
// the ones whose name is in a call and, if they are few, all others. A linked worktree is some other agent's unless it is named.
func nestedRoots(r *request.Request, now *workspace.Snapshot) (roots []string) {
	var text string
	for _, call := range r.Calls {
		if call.Reach == wire.AnyFiles {
			text += "\n" + call.Command + "\n" + call.Dir + "\n" + strings.Join(call.Paths, "\n")
		}
	}
	if text == "" {
		return nil
	}
	var others []string
	all := now.Repositories()
	for _, dir := range all {
		root := r.Abs(dir)
		if strings.Contains(text, path.Base(dir)) {
			roots = append(roots, root)
		} else if len(all) > mostNested || !fspath.SameRepository(root, r.Root) {
			others = append(others, root)
		}
	}
	if len(all) <= mostNested {
		return append(roots, others...)
	}
	if slices.ContainsFunc(others, func(root string) bool { return !fspath.SameRepository(root, r.Root) }) {
		reason := fmt.Sprintf("it has over %d repositories, so a command's changes are seen only in those that it names", mostNested)
		r.Agent.Skip(lint.Skip{Path: ".", Reason: reason})
	}
	return roots
}
