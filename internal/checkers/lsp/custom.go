package lsp

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/lint"
)

// A Server describes a language server that is not built in.
type Server struct {
	// Name is the checker's. Language is the protocol's identifier, and by default the Name.
	Name, Language string
	// Paths are globs of the files to check, from the workspace's root.
	// Roots are the base names of project files: a server runs beside the nearest,
	// or else at the workspace's root. Command must speak the protocol on its standard streams.
	Paths, Roots, Command []string
}

// Custom makes a checker of a user's own server. Nothing is known of the
// language's imports, so a change to one of its files may affect all the others.
func (p *Pool) Custom(s Server) lint.Checker {
	return newChecker(p, &language{
		name: s.Name, id: s.id, projects: s.Roots, locate: s.locate,
		outline: func(_ string, text []byte) *outline { return opaque(text, everywhere, nil) },
		limit:   200, copyable: true,
	})
}

func (s Server) id(file string) string {
	if slices.ContainsFunc(s.Paths, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }) {
		return cmp.Or(s.Language, s.Name)
	}
	return ""
}

func (s Server) locate(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	project, _ := lint.Nearest(tree, folder, s.Roots...)
	root, program := path.Dir(project.Path), s.Command[0]
	if strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program) {
		program = absolute(tree.Root(), program)
	}
	missing := lint.Missing{Text: s.Command[0] + " is not installed", Help: "install it, or correct the command of the server " + s.Name}
	program, err := site.Require(root, program, missing)
	if err != nil || !exists(program) {
		return nil, cmp.Or[error](err, missing)
	}
	return &spec{tool: s.Name, root: root, argv: append([]string{program}, s.Command[1:]...), pull: pullDocument}, nil
}
