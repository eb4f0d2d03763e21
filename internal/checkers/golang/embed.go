package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"squiggle/lint"
)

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
	if lint.Has(a.view.tree, path.Join(dir, pattern)) {
		return ""
	}
	disk := os.DirFS(a.pkg.dir)
	matches, _ := fs.Glob(disk, pattern)
	switch {
	case slices.ContainsFunc(matches, func(name string) bool { return embeddable(disk, name, all) }),
		treeEmbeds(a.view.tree, dir, pattern, all):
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

// targetFault says why the compiler would refuse a go:embed directive at a position, whatever its patterns match.
func targetFault(file *ast.File, at token.Pos) string {
	spec := variableAfter(file, at)
	switch {
	case spec == nil:
		return "misplaced go:embed directive; it must stand just above a variable outside any function"
	case len(spec.Names) > 1:
		return "go:embed cannot apply to multiple vars"
	case len(spec.Values) > 0:
		return "go:embed cannot apply to var with initializer"
	case holdsNoFiles(file, spec.Type):
		return "go:embed cannot apply to var of type " + types.ExprString(spec.Type) + "; it needs string, []byte or embed.FS"
	}
	return ""
}

// variableAfter gives the package-level variable whose declaration is the next thing after a position, or nil.
func variableAfter(file *ast.File, at token.Pos) *ast.ValueSpec {
	i := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { return d.End() > at })
	if i < 0 {
		return nil
	}
	group, ok := file.Decls[i].(*ast.GenDecl)
	if !ok || group.Tok != token.VAR || at < group.Lparen {
		return nil
	}
	i = slices.IndexFunc(group.Specs, func(s ast.Spec) bool { return s.End() > at })
	if i < 0 || group.Specs[i].Pos() < at {
		return nil
	}
	return group.Specs[i].(*ast.ValueSpec)
}

// holdsNoFiles is true for the types that are wrong by their spelling alone.
func holdsNoFiles(file *ast.File, typ ast.Expr) bool {
	switch typ := typ.(type) {
	case *ast.StarExpr, *ast.MapType:
		return true
	case *ast.SelectorExpr:
		return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			imp := importOf(spec)
			return imp.path == "io/fs" && imp.localName(nil) == baseName(typ.X)
		})
	}
	return false
}
