package golang

import (
	"context"
	"go/ast"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

var embedPattern = lazy.Regexp("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")

func importsEmbed(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return importOf(spec).path == "embed" })
}

func patternsIn(arguments string) []string {
	patterns := embedPattern().FindAllString(arguments, -1)
	for i, pattern := range patterns {
		if plain, err := strconv.Unquote(pattern); err == nil {
			patterns[i] = plain
		}
	}
	return patterns
}

// takes reports whether a pattern matches a file or a folder above it. Both are from the embedding file's folder.
func takes(pattern, name string) bool {
	parts, depth := strings.Split(name, "/"), strings.Count(pattern, "/")+1
	if depth > len(parts) {
		return false
	}
	ok, _ := path.Match(strings.TrimPrefix(pattern, "all:"), path.Join(parts[:depth]...))
	return ok
}

// embedders remembers the patterns of each Go file that has been read, in any of its versions.
type embedders struct {
	mu       sync.RWMutex
	byFolder map[string]map[embedding]bool
}

type embedding struct{ file, pattern string }

// note reads the directives of a file in the workspace.
func (e *embedders) note(file string, text []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	dir := path.Dir(file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "//go:embed "); ok {
			if e.byFolder[dir] == nil {
				e.byFolder[dir] = map[embedding]bool{}
			}
			for _, pattern := range patternsIn(rest) {
				e.byFolder[dir][embedding{file, pattern}] = true
			}
		}
	}
}

// of gives the Go files that may embed a file.
func (e *embedders) of(name string) (files []string) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	for dir := name; dir != "." && len(e.byFolder) > 0; {
		dir = path.Dir(dir)
		for by := range e.byFolder[dir] {
			if takes(by.pattern, strings.TrimPrefix(name, dir+"/")) {
				files = append(files, by.file)
			}
		}
	}
	return files
}

// NoteDeleted reads the Go files that could embed some deleted files, so that Concerns holds for those that they do.
func (e *Engine) NoteDeleted(ctx context.Context, tree lint.Tree, names []string) {
	r := e.newRun(ctx, tree, nil)
	for _, name := range names {
		for dir := name; dir != "." && !e.Concerns(name); {
			dir = path.Dir(dir)
			r.importsOf(r.folder(r.abs(dir)))
		}
	}
}

// wantEmbedders wants the files that embedded one which is gone.
func (p *plan) wantEmbedders(name string) {
	if lint.Has(p.tree, name) {
		return
	}
	for _, file := range p.engine.embedders.of(name) {
		if s := p.source(p.abs(file)); s != nil {
			p.wantWhole(s)
		}
	}
}
