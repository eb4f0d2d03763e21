package service

import (
	"errors"

	"squiggle/lint"
)

// outliner gives what asks a language server for a file's outline.
func (r *request) outliner(real string) func() ([]lint.Declaration, error) {
	return func() ([]lint.Declaration, error) {
		rel, inside := r.rel(real)
		if !inside {
			return nil, errors.New("language servers know only the workspace's files")
		}
		tree := r.present()
		if _, ok := lint.Lookup(tree, rel); !ok {
			return nil, errors.New("the workspace does not follow this file")
		}
		return r.checkers.Outliner().Outline(r.ctx, tree, rel)
	}
}
