package golang

import (
	"go/ast"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/lint"
)

var embedPattern = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")

func (a *assembly) checkEmbeds(parsed *syntax, add func(token.Pos, string, string)) {
	imported := slices.ContainsFunc(parsed.file.Imports, func(spec *ast.ImportSpec) bool { return importOf(spec).path == "embed" })
	for _, group := range parsed.file.Comments {
		for _, comment := range group.List {
			rest, ok := strings.CutPrefix(comment.Text, "//go:embed ")
			if ok && !imported {
				add(comment.Pos(), "Embed", `go:embed requires import "embed" (or import _ "embed", if the package is not used)`)
			} else if ok {
				for _, pattern := range embedPattern.FindAllString(rest, -1) {
					if plain, err := strconv.Unquote(pattern); err == nil {
						pattern = plain
					}
					if fault := a.embedFault(pattern); fault != "" {
						add(comment.Pos(), "Embed", "pattern "+pattern+": "+fault)
					}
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
	case len(matches) == 0:
		return "no matching files found"
	case !slices.ContainsFunc(matches, func(name string) bool { return embeddable(disk, name, all) }):
		return `the folder has no file to embed; names that start with "." or "_" count only after "all:"`
	}
	return ""
}

// embeddable holds for a file, and for a folder with a file that embedding it takes.
func embeddable(disk fs.FS, name string, all bool) bool {
	entries, err := fs.ReadDir(disk, name)
	return err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		hidden := strings.HasPrefix(e.Name(), ".") || strings.HasPrefix(e.Name(), "_")
		return (all || !hidden) && (!e.IsDir() || embeddable(disk, path.Join(name, e.Name()), all))
	})
}
