package service

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/search"
	"squiggle/internal/workspace"
)

// abs resolves a path as a tool's caller sends it.
func (s *Service) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.root, filepath.FromSlash(path))
}

// rel gives a real path's name in the workspace, if it lies under the root.
func (s *Service) rel(real string) (string, bool) {
	rel, err := filepath.Rel(s.root, real)
	return filepath.ToSlash(rel), err == nil && fspath.Within(real, s.root)
}

// inWorkspace gives the names of those absolute paths that are the workspace's, and not a nested worktree's.
func (s *Service) inWorkspace(paths []string) (names []string) {
	for _, path := range paths {
		real := fspath.Real(path)
		holder, _ := fspath.Holding(filepath.Dir(real), s.root)
		if rel, ok := s.rel(real); ok && (holder == s.root || !fspath.Within(holder, s.root)) {
			names = append(names, rel)
		}
	}
	return names
}

// show spells a path of the workspace: relative while the agent stands at the root, and absolute otherwise.
func (r *request) show(rel string) string {
	if r.Caller.Cwd == r.root {
		return rel
	}
	return r.abs(rel)
}

func (r *request) showReal(real string) string {
	if rel, ok := r.rel(real); ok {
		return r.show(rel)
	}
	return real
}

// present gives the workspace as it is now.
func (s *Service) present() (now *workspace.Snapshot) {
	s.locked(func() {
		s.sync()
		now = s.now
	})
	return now
}

func (r *request) searchScope() search.Scope {
	hidden := func(rel string) bool { return r.policy.Hidden(rel) || r.unasked(r.abs(rel)) }
	return search.Scope{Snapshot: r.present(), Hidden: hidden, Show: r.show}
}

// editFiles is what package edit may see, under the caller's rules.
type editFiles struct {
	*request
	resolve func(string) (string, error)
}

func (r *request) files(write bool) edit.Files {
	if write {
		return editFiles{r, r.policy.Write}
	}
	return editFiles{r, r.policy.Read}
}

func (f editFiles) Open(path string) (real string, raw []byte, err error) {
	if real, err = f.resolve(f.abs(path)); err != nil {
		return "", nil, err
	}
	info, err := os.Stat(real)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return real, nil, cmp.Or(f.misspelt(path), err)
	case err != nil:
	case info.IsDir():
		return real, nil, fmt.Errorf("%s is a folder\nhelp: name a file in it", f.Show(real))
	case !info.Mode().IsRegular():
		return real, nil, fmt.Errorf("%s is a device, pipe or socket, and not a file", f.Show(real))
	case info.Size() > edit.MaxFileSize:
		return real, nil, fmt.Errorf("%s is larger than %d MiB, the limit for an edit", f.Show(real), edit.MaxFileSize>>20)
	default:
		raw, err = os.ReadFile(real)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%s cannot be read: %v", f.Show(real), pathErr.Err)
	}
	return real, raw, err
}

// misspelt refuses a path that does not exist and would not create what was meant, such as a folder named ~.
func (f editFiles) misspelt(path string) error {
	switch first, _, nested := strings.Cut(path, "/"); {
	case strings.HasSuffix(path, "/"):
		return fmt.Errorf("%s names a folder\nhelp: name a file in it; folders are created as needed", path)
	case nested && slices.Contains([]string{"~", "$HOME", "file:"}, first) && !isDir(f.abs(first)):
		return fmt.Errorf("%s is not expanded in a path\nhelp: send a path that is absolute, or relative to the workspace", first)
	}
	return nil
}

func (f editFiles) Show(real string) string { return f.showReal(real) }

func (f editFiles) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, file := range f.present().Files() {
			if !f.policy.Hidden(file.Path) && !yield(f.abs(file.Path)) {
				return
			}
		}
	}
}

func (f editFiles) Containing(text string) []string {
	ctx, cancel := f.hintContext()
	defer cancel()
	const most = 5
	paths := f.index.Containing(ctx, f.searchScope(), text, most)
	for i, path := range paths {
		paths[i] = f.abs(path)
	}
	return paths
}
