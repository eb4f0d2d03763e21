package service

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"squiggle/internal/agent/report"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/read"
	"squiggle/internal/tools/search"
	"squiggle/internal/tools/symbol"
	"squiggle/internal/wire"
)

// hintContext bounds the search for something that only improves a message.
func (r *request) hintContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(r.ctx, time.Second)
}

func (r *request) search(in wire.Search) (string, error) {
	query := search.Query(in)
	real, err := r.policy.Read(r.abs(in.Path))
	if err != nil {
		return "", err
	}
	if names := r.inWorkspace([]string{real}); real == r.root || len(names) > 0 {
		if query.Path, _ = r.rel(real); r.ws.Limited() == "" {
			text, err := r.index.Search(r.ctx, r.searchScope(), query)
			if err == nil && r.Caller.Approved && r.showsAsked(real, in) {
				text = report.Join(text, "note: files under an ask rule match too, and are left out")
			}
			return text, err
		}
	}
	return r.searchFolder(real, query)
}

// searchFolder searches where the workspace does not follow the files.
func (r *request) searchFolder(real string, query search.Query) (string, error) {
	dir := real
	if query.Path = "."; !isDir(real) {
		dir, query.Path = filepath.Split(real)
	}
	hidden := func(rel string, kind fs.FileMode) bool {
		return r.policy.HiddenAt(filepath.Join(dir, rel), kind) || r.unasked(filepath.Join(dir, rel))
	}
	return search.Folder(r.ctx, dir, hidden, func(rel string) string { return r.showReal(filepath.Join(dir, rel)) }, query)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *request) read(in wire.Read) (string, error) {
	real, err := r.policy.Read(r.abs(in.Path))
	if err != nil {
		return "", err
	}
	if isDir(real) {
		return r.folder(real, in)
	}
	text, err := read.File(real, r.showReal(real), read.Query{Offset: in.Offset, Limit: in.Limit, Symbol: in.Symbol, Outline: in.Outline, Server: r.outliner(real)})
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New(edit.Missing(r.files(false), real))
	}
	return text, err
}

// symbolScope also resolves the file that narrows a name, if there is one.
func (r *request) symbolScope(path string) (scope symbol.Scope, rel string, err error) {
	if path != "" {
		real, err := r.policy.Read(r.abs(path))
		if err != nil {
			return scope, "", err
		}
		var inside bool
		if rel, inside = r.rel(real); !inside {
			return scope, "", errors.New(real + " is outside the workspace, whose symbols alone are known")
		}
	}
	scope = symbol.Scope{Tree: r.present(), Source: r.checkers.Navigator(), Hidden: r.policy.Hidden, Show: r.show}
	scope.Containing = func(ctx context.Context, literal string) []string {
		return r.index.Containing(ctx, r.searchScope(), literal, math.MaxInt)
	}
	return scope, rel, nil
}

func (r *request) find(in wire.Find) (string, error) {
	scope, file, err := r.symbolScope(in.Path)
	if err != nil {
		return "", err
	}
	return symbol.Find(r.ctx, scope, in.Name, file, in.References)
}
