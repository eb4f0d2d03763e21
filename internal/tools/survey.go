package tools

import (
	"context"
	"fmt"

	"squiggle/internal/agent/guide"
	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/tools/repomap"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A Survey is one look at a workspace, for a command that runs in its own process and keeps nothing.
type Survey struct {
	Now     *workspace.Snapshot
	ws      *workspace.Workspace
	request *request.Request
}

// OpenSurvey lists the files of a request's workspace, to be read under its caller's rules.
func OpenSurvey(in wire.Request) (*Survey, error) {
	ws, err := workspace.Open(in.Root, workspace.Options{Sweep: true})
	if err != nil {
		return nil, err
	}
	now, _ := ws.Sync()
	return &Survey{now, ws, request.Parse(in)}, nil
}

// Close ends the survey.
func (s *Survey) Close() error { return s.ws.Close() }

// Guides reads all guides.
func (s *Survey) Guides(ctx context.Context) (*guide.Library, error) {
	l := guide.Open(s.Now)
	l.Load(ctx, s.request.Hides)
	return l, ctx.Err()
}

// Map draws the map of the folder at a real path, for the user.
func (s *Survey) Map(ctx context.Context, real string, budget int, show func(string) string) (string, error) {
	rel, inside := s.request.Rel(real)
	switch {
	case !fspath.IsDir(real) || !inside:
		return "", fmt.Errorf("%s is not a folder of the workspace %s", real, s.Now.Root())
	case s.ws.Limited() != "":
		return "", message.New("there is no map here, since %s", s.ws.Limited()).WithHelp("run it in a project")
	}
	return repomap.Draw(ctx, repomap.Scope{
		Snapshot: s.Now, Hidden: s.request.Policy.Hidden, Show: show,
		More:    "`squiggle map FOLDER` goes deeper, and --budget gives a longer map",
		Ignored: "a map leaves out what git ignores, and other repositories",
	}, rel, budget)
}
