package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
)

// gitFile gives the path of a file in this worktree's own part of the repository.
func (r *Repo) gitFile(name string) string {
	dir := r.abs(".git")
	if text, err := os.ReadFile(dir); err == nil {
		dir = strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
		if !filepath.IsAbs(dir) {
			dir = r.abs(dir)
		}
	}
	return filepath.Join(dir, name)
}

// Detached reports whether HEAD is detached, and not by a rebase or bisect, which finds its own way back.
// It calls git only where the refs are not files.
func (r *Repo) Detached() bool {
	head, err := os.ReadFile(r.gitFile("HEAD"))
	ref, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: ")
	if err != nil || attached && (ref != "refs/heads/.invalid" || r.Branch() != "") {
		return false
	}
	return !r.Stopped("rebase") && !r.has("BISECT_LOG")
}

func (r *Repo) has(gitFile string) bool { return fspath.Exists(r.gitFile(gitFile)) }

// OtherHeads lists the commits that the other worktrees are at.
func (r *Repo) OtherHeads() (ids []string) {
	for _, line := range r.lines("worktree", "list", "--porcelain") {
		if id, ok := strings.CutPrefix(line, "HEAD "); ok && strings.Trim(id, "0") != "" {
			ids = append(ids, id)
		}
	}
	if own := slices.Index(ids, r.Resolve("HEAD")); own >= 0 {
		ids = slices.Delete(ids, own, own+1)
	}
	return ids
}

// Destination returns the commit that git checkout would go to for a word, or "".
func (r *Repo) Destination(word string) string {
	if word == "-" {
		word = "@{-1}"
	}
	if id := r.Resolve(word); id != "" || strings.ContainsAny(word, "*?[\x00") {
		return id
	}
	return r.line("for-each-ref", "--count=1", "--format=%(objectname)", "refs/remotes/*/"+word)
}

// Pinned returns the commit that the index has for a submodule's folder, or "".
func (r *Repo) Pinned(dir string) string {
	return r.line("rev-parse", "-q", "--verify", ":./"+filepath.ToSlash(dir[len(r.Root)+1:]))
}
