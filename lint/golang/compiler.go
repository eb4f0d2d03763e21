package golang

import (
	"bytes"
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

// buildErrors finds what the go command or the compiler would reject, and go/types accepts.
// They depend on more than the assembly's digest, so they are never cached.
func (a *assembly) buildErrors() (list []finding) {
	add := func(pos token.Pos, code, message string) {
		if f, ok := a.finding(pos, lint.Diagnostic{Kind: lint.Type, Checker: typesChecker, Code: code, Message: message}); ok {
			list = append(list, f)
		}
	}
	for _, part := range a.parts {
		if part.want == nil || part.generated != nil {
			continue
		}
		for _, imp := range part.imports {
			if to := a.imports[imp.path].to; to != nil && a.pkg.forbidden(imp.importSpec, to) != "" {
				add(imp.spec.Path.Pos(), "BrokenImport", a.pkg.forbidden(imp.importSpec, to))
			}
		}
		if !part.want.whole && !slices.ContainsFunc(part.outline.decls, func(d declaration) bool { return d.traits&bodiless != 0 && part.want.has(&d) }) {
			continue
		}
		if parsed := a.view.syntax(part.source); parsed.file != nil {
			a.checkBodies(parsed, add)
			a.checkEmbeds(parsed, add)
		}
	}
	return list
}

func (a *assembly) checkBodies(parsed *syntax, add func(token.Pos, string, string)) {
	for _, decl := range parsed.file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body != nil || f.Type.TypeParams != nil {
			continue
		}
		foreign := slices.ContainsFunc(a.view.folder(a.pkg.dir).others, func(s *source) bool { return isCFile(s.name) })
		if !foreign && !a.pkg.cgo && !bytes.Contains(parsed.text, []byte("//go:linkname")) && !bytes.Contains(parsed.text, []byte("//go:wasmimport")) {
			add(f.Name.Pos(), "MissingBody", "missing function body")
		}
	}
}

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
					if !a.embeds(strings.TrimPrefix(pattern, "all:")) {
						add(comment.Pos(), "Embed", "pattern "+pattern+": no matching files found")
					}
				}
			}
		}
	}
}

// embeds reports whether a pattern matches a file, in the tree or on disk, where build outputs may be.
func (a *assembly) embeds(pattern string) bool {
	dir, _ := a.view.rel(a.pkg.dir)
	if _, ok := lint.Lookup(a.view.tree, path.Join(dir, pattern)); ok {
		return true
	}
	matches, _ := fs.Glob(os.DirFS(a.pkg.dir), pattern)
	return len(matches) > 0
}
