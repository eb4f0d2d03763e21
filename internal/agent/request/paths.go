package request

import (
	"io/fs"
	"path/filepath"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace"
)

// Abs resolves a path as a tool's caller sends it.
func (r *Request) Abs(path string) string {
	path = fspath.Native(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Root, filepath.FromSlash(path))
}

// Rel gives a real path's name in the workspace, if it lies under the root.
func (r *Request) Rel(real string) (string, bool) { return fspath.Rel(r.Root, real) }

// InWorkspace gives the names of those absolute paths that are the workspace's, and not a nested worktree's.
func (r *Request) InWorkspace(paths ...string) (names []string) {
	for _, path := range paths {
		real := fspath.Real(path)
		holder, _ := fspath.Holding(filepath.Dir(real), r.Root)
		if rel, ok := r.Rel(real); ok && (holder == r.Root || !fspath.Within(holder, r.Root)) {
			names = append(names, rel)
		}
	}
	return names
}

// Show spells a path of the workspace: relative while the agent stands at the root, and absolute otherwise.
func (r *Request) Show(rel string) string {
	if r.Caller.Cwd == r.Root {
		return rel
	}
	return r.Abs(rel)
}

// ShowReal is Show for a real path, which may lie anywhere.
func (r *Request) ShowReal(real string) string {
	if rel, ok := r.Rel(real); ok {
		return r.Show(rel)
	}
	return real
}

// MayRead reports whether the caller's rules let a file be quoted.
func (r *Request) MayRead(path string) bool {
	_, err := r.Policy.Read(r.Abs(path))
	return err == nil
}

// Hides reports whether the caller may not read a file of the workspace, by its own name or through its link.
func (r *Request) Hides(f *workspace.File) bool {
	if f.Mode&fs.ModeSymlink == 0 {
		return r.Policy.Hidden(f.Path)
	}
	return !r.MayRead(f.Path)
}
