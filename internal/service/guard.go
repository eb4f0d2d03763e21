package service

import (
	"cmp"
	"context"

	"squiggle/internal/access"
	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Guard judges the calls of a request's event. It needs no Service, and so knows nothing of what the agent has made.
func Guard(ctx context.Context, in wire.Request) wire.Reply {
	if in.Event == nil {
		return wire.Reply{}
	}
	settings := config.Load(in.Root)
	return judge(ctx, guardScope(in, settings, policyOf(in, settings)), in.Event.Calls, nil)
}

// beforeCall decides on calls that are about to run.
func (r *request) beforeCall(agent *ledger.Agent, e wire.Event) (reply wire.Reply) {
	r.warmFor(e.Calls)
	r.readStash(agent, e.Calls)
	if reply = judge(r.ctx, r.guardScope(), e.Calls, r.keep); reply.Decision == "" {
		reply = r.foresee(e.Calls)
	}
	r.locked(func() {
		for _, call := range e.Calls {
			if why := agent.Loops.Halt(call.Command); why != "" && reply.Decision == "" {
				reply.Decision, reply.Reason = wire.AskPerson, why
			}
		}
		if reply.Decision == wire.Deny || reply.Decision != "" && !r.Caller.CanAsk() { // a denied call has no end of its own
			for _, call := range e.Calls {
				agent.Release(call.ID)
			}
		} else {
			for _, call := range e.Calls {
				agent.Loops.Begin(call.Command)
				r.journalCommand(call)
			}
			reply.Text = report.Join(reply.Text, r.rivals(agent, e.Calls))
		}
	})
	reply.Allow = reply.Decision == "" && len(e.Calls) == 1 && r.approves(e.Calls[0])
	return reply
}

// approves reports whether the host would have run its own twin of one of our tools with no prompt.
func (r *request) approves(call wire.Call) bool {
	if !call.Own {
		return false
	}
	paths := call.Paths
	if len(paths) == 0 {
		paths = []string{r.root}
	}
	if !r.policy.Approves(r.Caller.Mode, call.Reach != wire.NoFiles, paths) {
		return false
	}
	return call.Shows == nil || !r.showsAsked(fspath.Real(r.abs(call.Shows.Path)), *call.Shows)
}

func (r *request) guardScope() guard.Scope {
	scope := guardScope(r.Request, r.settings, r.policy)
	scope.Own = func(rel string) (own bool) {
		r.locked(func() {
			session := r.ledger.Sessions[r.Caller.Session]
			own = session != nil && session.Owns(r.Caller.Agent, rel)
		})
		return own
	}
	var now *workspace.Snapshot
	r.locked(func() { now = r.now })
	scope.InGit = now.InGit
	return scope
}

func policyOf(in wire.Request, settings *config.Settings) *access.Policy {
	c := in.Caller
	return access.Load(access.Scope{Root: in.Root, Project: c.Project, Home: c.Home, ConfigDir: c.ConfigDir, Added: c.Added,
		Protect: settings.Guard.Protect, Secret: settings.Guard.Secret})
}

func guardScope(in wire.Request, settings *config.Settings, policy *access.Policy) guard.Scope {
	return guard.Scope{Root: in.Root, Cwd: in.Caller.Cwd, Home: in.Caller.Home, Env: in.Env, Policy: policy,
		Rules: settings.Guard.Commands, RulesOff: settings.Guard.Off}
}

// judge gives the first denial, or else the first question. keep is given the files that a command puts at risk.
func judge(ctx context.Context, scope guard.Scope, calls []wire.Call, keep func(wire.Call, []guard.AtRisk) guard.Verdict) (reply wire.Reply) {
	take := func(v guard.Verdict) {
		if v.Decision != guard.Silent && (reply.Decision == "" || reply.Decision == wire.AskPerson && v.Decision == guard.Deny) {
			reply = wire.Reply{Decision: wire.Decision(v.Decision), Reason: "squiggle: " + v.Reason}
		}
	}
	for _, call := range calls {
		if call.Command != "" {
			at := scope
			at.Cwd = cmp.Or(call.Dir, scope.Cwd)
			judgement := guard.Command(ctx, at, call.Command)
			if take(judgement.Verdict); len(judgement.AtRisk) > 0 {
				take(keep(call, judgement.AtRisk))
			}
		}
		if call.Grep != nil {
			take(guard.Grep(ctx, scope, cmp.Or(call.Dir, scope.Cwd), *call.Grep))
			continue
		}
		for _, path := range call.Paths {
			if !call.Own { // our tools refuse for themselves
				take(guard.File(scope, path, call.Reach != wire.NoFiles))
			}
		}
	}
	return reply
}
