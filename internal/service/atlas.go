package service

import (
	"squiggle/internal/read"
	"squiggle/internal/search"
	"squiggle/internal/wire"
)

// folder answers a read of the folder at the real path.
func (r *request) folder(real string, _ wire.Read) (string, error) {
	if rel, inside := r.rel(real); inside && r.ws.Limited() == "" {
		return read.Folder(r.present(), rel, r.policy.Hidden, r.show)
	}
	return r.searchFolder(real, search.Query{Glob: "**"})
}
