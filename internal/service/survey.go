package service

import (
	"context"
	"path/filepath"

	"squiggle/internal/access"
	"squiggle/internal/agent/guide"
	"squiggle/internal/config"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A Survey is one look at a workspace, for a command that runs in its own process and keeps nothing.
type Survey struct {
	Now    *workspace.Snapshot
	ws     *workspace.Workspace
	policy *access.Policy
}

// OpenSurvey lists the files of a request's workspace, to be read under its caller's rules.
func OpenSurvey(in wire.Request) (*Survey, error) {
	ws, err := workspace.Open(in.Root, workspace.Options{Sweep: true})
	if err != nil {
		return nil, err
	}
	now, _ := ws.Sync()
	return &Survey{now, ws, policyOf(in, config.Load(in.Root))}, nil
}

// Close ends the survey.
func (s *Survey) Close() error { return s.ws.Close() }

func (s *Survey) abs(path string) string {
	return filepath.Join(s.Now.Root(), filepath.FromSlash(path))
}

// Guides reads all guides.
func (s *Survey) Guides(ctx context.Context) (*guide.Library, error) {
	l := guide.Open(s.Now)
	l.Load(ctx, hiddenBy(s.policy, s.abs))
	return l, ctx.Err()
}
