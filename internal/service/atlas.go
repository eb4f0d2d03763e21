package service

import (
	"context"
	"errors"
	"fmt"

	"squiggle/internal/tools/repomap"
	"squiggle/internal/tools/search"
	"squiggle/internal/wire"
)

// The limit of read_file is in lines, and a map's budget in bytes.
const (
	mapLineBytes = 100
	mostMapLines = 300
)

// folder answers a read of the folder at the real path.
func (r *request) folder(real string, in wire.Read) (string, error) {
	if in.Symbol != "" {
		return "", errors.New(r.showReal(real) + " is a folder, and symbol needs a file\nhelp: find_symbol or search_code finds the file")
	}
	rel, inside := r.rel(real)
	if !inside || r.ws.Limited() != "" {
		return r.searchFolder(real, search.Query{Glob: "**"})
	}
	scope := repomap.Scope{
		Snapshot: r.present(), Hidden: r.policy.Hidden, Show: r.show,
		More:    fmt.Sprintf("read_file on a subfolder goes deeper, and limit: %d gives a longer map", mostMapLines),
		Ignored: `search_code with this path and glob: "*" lists ignored files too`,
	}
	budget := repomap.DefaultBudget
	if in.Limit > 0 {
		budget = min(in.Limit, mostMapLines) * mapLineBytes
	}
	if in.Limit >= mostMapLines {
		scope.More = "read_file on a subfolder goes deeper, and search_code with a glob lists all files"
	}
	return repomap.Draw(r.ctx, scope, rel, budget)
}

// Map draws the map of the folder at a real path, for a person.
func (s *Survey) Map(ctx context.Context, real string, budget int, show func(string) string) (string, error) {
	at := Service{root: s.Now.Root()}
	rel, inside := at.rel(real)
	switch {
	case !isDir(real) || !inside:
		return "", fmt.Errorf("%s is not a folder of the workspace %s", real, at.root)
	case s.ws.Limited() != "":
		return "", fmt.Errorf("there is no map here, since %s\nhelp: run it in a project", s.ws.Limited())
	}
	return repomap.Draw(ctx, repomap.Scope{
		Snapshot: s.Now, Hidden: s.policy.Hidden, Show: show,
		More: "`squiggle map FOLDER` goes deeper, and --budget gives a longer map", Ignored: "a map leaves out what git ignores, and other repositories",
	}, rel, budget)
}
