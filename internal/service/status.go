package service

import (
	"context"
	"strings"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/wire"
)

// sessionStart names a goal that was left over to an agent that starts, and gives the note to one that has lost its context.
func (s *Service) sessionStart(ctx context.Context, r *request.Request) {
	if r.Event.Start == wire.Fresh {
		r.Tell(report.LeftOver(s.tracker.Ledger.LeftOver(r.Caller.Session))...)
		return
	}
	status, pending := s.statusOf(ctx, r, r.Agent)
	r.Report(r.Style(report.NoteBudget).Note(status)...)
	r.OnLost(r.Agent.TellOpen(pending.Checkers()))
}

func (s *Service) statusOf(ctx context.Context, r *request.Request, a ledger.Agent) (report.AgentStatus, scheduler.Pending) {
	pending := s.scheduler.Confirm(ctx, a, r.Checkers, r.Began, r.Wait)
	return report.AgentStatus{Summary: a.Summary(), Coverage: pending.Coverage(a), Failing: s.loops.Failing(a.Key)}, pending
}

// agents is `squiggle status` for this workspace.
func (s *Service) agents(ctx context.Context, r *request.Request) string {
	s.tracker.Sync()
	var texts []string
	for _, a := range s.tracker.Ledger.Unfinished() {
		status, _ := s.statusOf(ctx, r, a)
		texts = append(texts, r.Style(report.ToolBudget).Status(status, time.Now()))
	}
	return strings.Join(texts, "\n")
}

// status is the service's part of `squiggle daemon status`.
func (s *Service) status() *wire.DaemonStatus {
	status := &wire.DaemonStatus{Files: len(s.tracker.Sync().Files()), StateDir: s.options.StateDir}
	for _, a := range s.tracker.Ledger.Agents() {
		status.Agents++
		status.Squiggles += len(a.Open(nil))
	}
	return status
}
