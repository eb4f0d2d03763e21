package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// Root gives the workspace that holds a folder: its git worktree, or else the
// host's project folder, or else the outermost Go module around it, or else itself.
// project may be empty. The result has its links resolved.
func Root(dir, project string) string {
	dir = Real(dir)
	if root, ok := Holding(dir, project); ok {
		return root
	}
	root := dir
	for at := dir; at != filepath.Dir(at) && !isHome(at); at = filepath.Dir(at) {
		if Exists(filepath.Join(at, "go.mod")) || Exists(filepath.Join(at, "go.work")) {
			root = at
		}
	}
	return root
}

// Holding gives the worktree or project folder that holds a real path, if one does.
func Holding(path, project string) (root string, ok bool) {
	for at, below := path, ""; !ok && at != below; at, below = filepath.Dir(at), at {
		if isWorktree(at) {
			root, ok = at, true
		}
	}
	// A home folder that is a repository of dotfiles is not the workspace of every project in it.
	if project != "" && (!ok || isHome(root)) {
		project = Real(project)
		if Within(path, project) {
			return project, true
		}
	}
	return root, ok
}

// isWorktree is not misled by an empty .git folder, such as a sandbox leaves where it has shut that name.
func isWorktree(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil && (!info.IsDir() || Exists(filepath.Join(dir, ".git", "HEAD")))
}

// Within reports whether a clean, absolute path is dir or lies in it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Rel gives a path's name from a folder, with slashes, and reports whether it lies in that folder. Both are clean and absolute.
func Rel(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && Within(path, dir)
}

// SameRepository reports whether two workspaces are worktrees of one repository.
func SameRepository(a, b string) bool {
	common := commonDir(a)
	return common != "" && common == commonDir(b)
}

// Worktrees gives a workspace, and then the other worktrees of its repository.
func Worktrees(root string) []string {
	roots, common := []string{root}, commonDir(root)
	if common == "" {
		return roots
	}
	others := []string{filepath.Dir(common)}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range linked {
		admin := filepath.Join(common, "worktrees", entry.Name())
		if text, err := os.ReadFile(filepath.Join(admin, "gitdir")); err == nil {
			others = append(others, Real(filepath.Dir(resolve(admin, string(text)))))
		}
	}
	for _, other := range others {
		if other != root && commonDir(other) == common {
			roots = append(roots, other)
		}
	}
	return roots
}

// MainCheckout gives the main worktree of a linked one, or "" for any other folder.
func MainCheckout(root string) string {
	if !IsFile(filepath.Join(root, ".git")) {
		return ""
	}
	if common := commonDir(root); filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return ""
}

// GitDir gives a worktree's own part of its repository, which need not exist.
func GitDir(root string) string {
	dir := filepath.Join(root, ".git")
	if text, err := os.ReadFile(dir); err == nil {
		return resolve(root, strings.TrimPrefix(string(text), "gitdir:"))
	}
	return dir
}

func commonDir(root string) string {
	if !Exists(filepath.Join(root, ".git")) {
		return ""
	}
	dir := GitDir(root)
	if text, err := os.ReadFile(filepath.Join(dir, "commondir")); err == nil {
		dir = resolve(dir, string(text))
	}
	return Real(dir)
}

func resolve(base, path string) string {
	path = strings.TrimSpace(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func isHome(dir string) bool {
	home, err := os.UserHomeDir()
	return err == nil && filepath.Clean(home) == dir
}
