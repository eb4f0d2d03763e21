package tools

import (
	"fmt"

	"squiggle/internal/message"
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
func (c call) folder(real string, in wire.Read) (string, error) {
	if in.Symbol != "" {
		return "", message.New("%s is a folder, and symbol needs a file", c.ShowReal(real)).
			WithHelp("find_symbol or search_code finds the file")
	}
	rel, inside := c.Rel(real)
	if !inside || c.Tracker.Workspace.Limited() != "" {
		return c.searchFolder(real, search.Query{Glob: "**"})
	}
	scope := repomap.Scope{
		Snapshot: c.Tracker.Sync(), Hidden: c.Policy.Hidden, Show: c.Show,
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
	return repomap.Draw(c.ctx, scope, rel, budget)
}
