package service

import (
	"cmp"
	"context"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/observe"
	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/tools/undo"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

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
