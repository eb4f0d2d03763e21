package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/read"
	"squiggle/internal/tools/repomap"
	"squiggle/internal/tools/search"
	"squiggle/internal/tools/symbol"
	"squiggle/internal/wire"
	"squiggle/lint"
)

func (c call) search(in wire.Search) (string, error) {
	query := search.Query(in)
	real, err := c.Policy.Read(c.Abs(in.Path))
	if err != nil {
		return "", err
	}
	if real != c.Root && len(c.InWorkspace(real)) == 0 || c.Tracker.Workspace.Limited() != "" {
		return c.searchFolder(real, query)
	}
	query.Path, _ = c.Rel(real)
	text, err := c.Index.Search(c.ctx, c.searchScope(), query)
	if err == nil && c.Caller.Approved && c.showsAsked(real, in) {
		text += "\nnote: files under an ask rule match too, and are left out"
	}
	return text, err
}

// searchFolder searches where the workspace does not follow the files.
func (c call) searchFolder(real string, query search.Query) (string, error) {
	dir := real
	query.Path = "."
	if !fspath.IsDir(real) {
		dir, query.Path = filepath.Split(real)
	}
	hidden := func(rel string, kind fs.FileMode) bool {
		return c.Policy.HiddenAt(filepath.Join(dir, rel), kind) || c.unasked(filepath.Join(dir, rel))
	}
	return search.Folder(c.ctx, dir, hidden, func(rel string) string { return c.ShowReal(filepath.Join(dir, rel)) }, query)
}

func (c call) read(in wire.Read) (string, error) {
	real, err := c.Policy.Read(c.Abs(in.Path))
	if err != nil {
		return "", err
	}
	if fspath.IsDir(real) {
		return c.folder(real, in)
	}
	query := read.Query{Offset: in.Offset, Limit: in.Limit, Symbol: in.Symbol, Outline: in.Outline}
	query.Server = func() ([]lint.Declaration, error) { return c.outline(real) }
	text, err := read.File(real, c.ShowReal(real), query)
	if errors.Is(err, fs.ErrNotExist) {
		err = edit.Missing(c.files(false), real)
	}
	return text, err
}

// outline asks a language server for a file's.
func (c call) outline(real string) ([]lint.Declaration, error) {
	rel, inside := c.Rel(real)
	if !inside {
		return nil, errors.New("language servers know only the workspace's files")
	}
	tree := c.Tracker.Sync()
	if _, ok := lint.Lookup(tree, rel); !ok {
		return nil, errors.New("the workspace does not follow this file")
	}
	return c.Checkers.Outliner().Outline(c.ctx, tree, rel)
}

// symbolScope also resolves the file that narrows a name, if there is one.
func (c call) symbolScope(path string) (scope symbol.Scope, rel string, err error) {
	if path != "" {
		real, err := c.Policy.Read(c.Abs(path))
		if err != nil {
			return scope, "", err
		}
		var inside bool
		rel, inside = c.Rel(real)
		if !inside {
			return scope, "", errors.New(real + " is outside the workspace, whose symbols alone are known")
		}
	}
	scope = symbol.Scope{Tree: c.Tracker.Sync(), Source: c.Checkers.Navigator(), Hidden: c.Policy.Hidden, Show: c.Show}
	scope.Containing = func(ctx context.Context, literal string) []string {
		return c.Index.Containing(ctx, c.searchScope(), literal)
	}
	return scope, rel, nil
}

func (c call) find(in wire.Find) (string, error) {
	scope, file, err := c.symbolScope(in.Path)
	if err != nil {
		return "", err
	}
	return symbol.Find(c.ctx, scope, in.Name, file, in.References)
}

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
