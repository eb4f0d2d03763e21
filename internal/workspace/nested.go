package workspace

import (
	"maps"
	"path"
	"slices"
)

// Repositories lists, in order, the topmost folders that are worktrees of their own: submodules, clones and linked worktrees.
func (s *Snapshot) Repositories() []string {
	w := s.workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.nested))
}

// Nested reports whether a file lies in one of Repositories.
func (s *Snapshot) Nested(name string) bool {
	w := s.workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	for dir := path.Dir(name); len(w.nested) > 0 && dir != path.Dir(dir); dir = path.Dir(dir) {
		if w.nested[dir] {
			return true
		}
	}
	return false
}
