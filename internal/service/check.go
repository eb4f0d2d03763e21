package service

import (
	"context"
	"slices"
	"time"

	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/wire"
	"squiggle/lint"
)

// check does a request's own work. render words what it found, once the observers have had their say.
func (s *Service) check(ctx context.Context, r *request.Request) (render func()) {
	switch r.Kind {
	case "": // not an event
		s.command(ctx, r)
	case wire.SessionStart:
		s.sessionStart(ctx, r)
	case wire.BeforeCall:
		return s.beforeCall(ctx, r)
	case wire.AfterCall:
		s.afterCall(r)
	case wire.AgentStop:
		s.scheduler.Retire(ctx, r.Agent, r.Checkers, r.Began, r.Wait)
	case wire.TurnStop:
		for _, sub := range r.Agent.Subagents() {
			if r.Event.Alone { // so it was interrupted, and never said that it had stopped
				s.scheduler.Retire(ctx, sub, r.Checkers, r.Began, r.Wait)
			}
		}
		return s.gate.Stop(ctx, r)
	}
	if r.Reports {
		return s.news(ctx, r)
	}
	return func() {}
}

// command answers what is no event.
func (s *Service) command(ctx context.Context, r *request.Request) {
	switch {
	case r.Agents:
		r.Reply.Text = s.agents(ctx, r)
	case r.Status:
		r.Reply.Daemon = s.status()
	default:
		if err := s.tools.Call(ctx, r); err != nil {
			r.Reply.Text, r.Reply.Error = "", new(message.From(err))
		}
	}
}

func (s *Service) afterCall(r *request.Request) {
	for _, call := range r.Calls {
		if call.Reach != wire.NoFiles {
			s.scheduler.Invalidate(r.Agent, call.ID)
		}
	}
	if r.Batches && r.StepName() != "" {
		s.scheduler.Speculate(r.Agent, r.Checkers, s.tracker.Ledger.Now())
	}
}

// news waits for the agent's checks. render tells what the agent has not heard, and why its edits missed.
func (s *Service) news(ctx context.Context, r *request.Request) (render func()) {
	step, from := r.StepName(), r.Began
	if r.Event == nil { // one of our tools has written files
		step, from = r.Began.String(), time.Now()
	}
	pending := s.scheduler.Settle(ctx, r.Agent, r.Checkers, scheduler.Wait{From: from, Limit: r.Wait})
	if step != "" {
		r.Agent.Note(slices.Concat(s.problems, s.tracker.Problems(), r.Checkers.Problems())...)
	}
	if why := s.tracker.Workspace.Limited(); why != "" && step != "" {
		r.Agent.Skip(lint.Skip{Path: ".", Reason: "only the files that edit tools name are checked here, and not their users: " + why})
	}
	for _, note := range r.Checkers.Withheld() {
		if len(r.Calls) > 0 && fspath.FirstTime(r.Root+note) {
			r.TellUser(message.Message{Text: note})
		}
	}
	return func() {
		news, retract := r.Agent.Tell(step, pending.Checkers())
		r.OnLost(retract)
		room := max(r.Room(), report.HookBudget/3)
		if len(r.Missed) > 0 {
			room /= 2
		}
		r.Report(r.Style(room).News(news, pending.Skips("its result will follow"))...)
		r.Report(s.tools.ExplainMisses(ctx, r)...)
	}
}
