package golang

import (
	"context"
	"go/ast"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"squiggle/lint"
)

var embedPattern = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")

func importsEmbed(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return importOf(spec).path == "embed" })
}

func patternsIn(arguments string) []string {
	patterns := embedPattern.FindAllString(arguments, -1)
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
	if _, there := lint.Lookup(p.tree, name); there {
		return
	}
	for _, file := range p.engine.embedders.of(name) {
		if s := p.source(p.abs(file)); s != nil {
			p.want(s).whole = true
		}
	}
}

func (a *assembly) checkEmbeds(parsed *syntax, add func(token.Pos, string, string)) {
	imported := importsEmbed(parsed.file)
	for _, group := range parsed.file.Comments {
		for _, comment := range group.List {
			rest, ok := strings.CutPrefix(comment.Text, "//go:embed ")
			if !ok {
				continue
			}
			if !imported {
				add(comment.Pos(), "Embed", `go:embed requires import "embed" (or import _ "embed", if the package is not used)`)
				continue
			}
			if fault := targetFault(parsed.file, comment.Pos()); fault != "" {
				add(comment.Pos(), "Embed", fault)
			}
			for _, pattern := range patternsIn(rest) {
				if fault := a.embedFault(pattern); fault != "" {
					add(comment.Pos(), "Embed", "pattern "+pattern+": "+fault)
				}
			}
		}
	}
}

// embedFault says why a pattern embeds nothing, from the tree or from the disk, where build outputs may be.
func (a *assembly) embedFault(pattern string) string {
	pattern, all := strings.CutPrefix(pattern, "all:")
	if _, err := path.Match(pattern, ""); err != nil || pattern == "." || !fs.ValidPath(pattern) {
		return `invalid pattern syntax; it must be a glob within the package's folder, with no "." or ".." in its path`
	}
	dir, _ := a.view.rel(a.pkg.dir)
	if _, ok := lint.Lookup(a.view.tree, path.Join(dir, pattern)); ok {
		return ""
	}
	disk := os.DirFS(a.pkg.dir)
	matches, _ := fs.Glob(disk, pattern)
	switch {
	case slices.ContainsFunc(matches, func(name string) bool { return embeddable(disk, name, all) }), treeEmbeds(a.view.tree, dir, pattern, all):
		return ""
	case len(matches) == 0:
		return "no matching files found"
	}
	return `the folder has no file to embed; names that start with "." or "_" count only after "all:"`
}

// treeEmbeds reports whether a pattern takes a file of the project, which an earlier version may have and the disk not.
func treeEmbeds(tree lint.Tree, dir, pattern string, all bool) bool {
	depth := strings.Count(pattern, "/") + 1
	return slices.ContainsFunc(tree.Folders(), func(folder string) bool {
		return (dir == "." || strings.HasPrefix(folder+"/", dir+"/")) && slices.ContainsFunc(tree.List(folder), func(f lint.File) bool {
			name := strings.TrimPrefix(f.Path, dir+"/")
			return takes(pattern, name) && (all || !slices.ContainsFunc(strings.Split(name, "/")[depth:], unembedded))
		})
	})
}

// unembedded holds for a name that embedding its folder leaves out.
func unembedded(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
}

// embeddable holds for a file, and for a folder with a file that embedding it takes.
func embeddable(disk fs.FS, name string, all bool) bool {
	entries, err := fs.ReadDir(disk, name)
	return err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return (all || !unembedded(e.Name())) && (!e.IsDir() || embeddable(disk, path.Join(name, e.Name()), all))
	})
}
