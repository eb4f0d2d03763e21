package service

import (
	"squiggle/internal/tools/search"
	"squiggle/internal/wire"
)

// showsAsked reports whether a search of a real path finds a file that the host would ask about before a read.
func (r *request) showsAsked(real string, in wire.Search) bool {
	if !r.policy.MayAsk(real) || !isDir(real) {
		return false
	}
	query := search.Query(in)
	rel, inside := r.rel(real)
	if !inside || r.ws.Limited() != "" {
		return true
	}
	query.Path = rel
	scope := search.Scope{Snapshot: r.present(), Hidden: r.policy.Hidden}
	return r.index.FindsAmong(r.ctx, scope, query, func(rel string) bool { return r.policy.Asks(r.abs(rel)) })
}

// unasked reports whether the call has to leave a file out because our approval kept the host from asking about it.
func (r *request) unasked(path string) bool { return r.Caller.Approved && r.policy.Asks(path) }
