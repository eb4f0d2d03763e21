package tools

import (
	"context"

	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/tools/search"
	"squiggle/internal/wire"
)

// Approves reports whether the host would have run its own twin of the event's call, of one of our tools, with no prompt.
func (t *Tools) Approves(ctx context.Context, r *request.Request) bool {
	if len(r.Calls) != 1 || !r.Calls[0].Own {
		return false
	}
	own, paths := r.Calls[0], r.Calls[0].Paths
	if len(paths) == 0 {
		paths = []string{r.Root}
	}
	if !r.Policy.Approves(r.Caller.Mode, own.Reach != wire.NoFiles, paths) {
		return false
	}
	return own.Shows == nil || !call{t, r, ctx}.showsAsked(fspath.Real(r.Abs(own.Shows.Path)), *own.Shows)
}

// showsAsked reports whether a search of a real path finds a file that the host would ask about before a read.
func (c call) showsAsked(real string, in wire.Search) bool {
	if !c.Policy.MayAsk(real) || !fspath.IsDir(real) {
		return false
	}
	query := search.Query(in)
	rel, inside := c.Rel(real)
	if !inside || c.Tracker.Workspace.Limited() != "" {
		return true
	}
	query.Path = rel
	scope := search.Scope{Snapshot: c.Tracker.Sync(), Hidden: c.Policy.Hidden, Show: c.Show}
	return c.Index.FindsAmong(c.ctx, scope, query, func(rel string) bool { return c.Policy.Asks(c.Abs(rel)) })
}

// unasked reports whether the call has to leave a file out because our approval kept the host from asking about it.
func (c call) unasked(path string) bool { return c.Caller.Approved && c.Policy.Asks(path) }
