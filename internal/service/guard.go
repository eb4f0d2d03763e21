package service

import (
	"cmp"
	"context"

	"squiggle/internal/access"
	"squiggle/internal/config"
	"squiggle/internal/guard"
	"squiggle/internal/wire"
)

// Guard judges the calls of a request's event. It needs no Service, and so knows nothing of what the agent has made.
func Guard(ctx context.Context, in wire.Request) wire.Reply {
	if in.Event == nil {
		return wire.Reply{}
	}
	settings := config.Load(in.Root)
	return judge(ctx, guardScope(in, settings, policyOf(in, settings)), in.Event.Calls)
}

func (r *request) guard() wire.Reply {
	return judge(r.ctx, guardScope(r.Request, r.settings, r.policy), r.Event.Calls)
}

func policyOf(in wire.Request, settings *config.Settings) *access.Policy {
	c := in.Caller
	return access.Load(access.Scope{Root: in.Root, Project: c.Project, Home: c.Home, ConfigDir: c.ConfigDir, Added: c.Added,
		Protect: settings.Guard.Protect, Secret: settings.Guard.Secret})
}

func guardScope(in wire.Request, settings *config.Settings, policy *access.Policy) guard.Scope {
	return guard.Scope{Root: in.Root, Cwd: in.Caller.Cwd, Home: in.Caller.Home, Env: in.Env, Policy: policy, Rules: settings.Guard.Commands}
}

// judge gives the first denial, or else the first question.
func judge(ctx context.Context, scope guard.Scope, calls []wire.Call) (reply wire.Reply) {
	take := func(v guard.Verdict) {
		if v.Decision != guard.Silent && (reply.Decision == "" || reply.Decision == wire.AskPerson && v.Decision == guard.Deny) {
			reply = wire.Reply{Decision: wire.Decision(v.Decision), Reason: "squiggle: " + v.Reason}
		}
	}
	for _, call := range calls {
		if call.Command != "" {
			at := scope
			at.Cwd = cmp.Or(call.Dir, scope.Cwd)
			take(guard.Command(ctx, at, call.Command))
		}
		for _, path := range call.Paths {
			if !call.Own { // our tools refuse for themselves
				take(guard.File(scope, path, call.Reach != wire.NoFiles))
			}
		}
	}
	return reply
}
