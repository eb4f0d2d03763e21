package repo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
)

// gitFile gives the path of a file in this worktree's own part of the repository.
func (r *Repo) gitFile(name string) string { return filepath.Join(fspath.GitDir(r.Root), name) }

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
	return r.line("rev-parse", "-q", "--verify", ":./"+r.rel(dir))
}

var (
	// authored matches the reflog entries of commits that are someone's work, unlike a trial merge or cherry-pick.
	authored = lazy.Regexp(`^(commit|am|revert)\b|^[^:]*\((pick|continue|reword|squash|fixup|finish)\):`)
	// leftDetached matches the entry of a checkout that began on a detached HEAD.
	leftDetached = lazy.Regexp(`^checkout: moving from [0-9a-f]{40,} `)
)

// A move is an entry of a reflog.
type move struct{ to, action string }

// reflog lists a ref's moves, the newest first.
func (r *Repo) reflog(ref string) (moves []move) {
	for _, line := range r.lines("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--") {
		id, action, _ := strings.Cut(line, " ")
		moves = append(moves, move{id, action})
	}
	return moves
}

// madeBy keeps the commits that one of some moves made with a matching action.
func madeBy(action *regexp.Regexp, moves []move, commits []Commit) []Commit {
	made := map[string]bool{}
	for _, m := range moves {
		made[m.to] = made[m.to] || action.MatchString(m.action)
	}
	return slices.DeleteFunc(commits, func(c Commit) bool { return !made[c.ID] })
}

// MadeOn keeps those of some commits that were written on a branch, and not fetched.
func (r *Repo) MadeOn(ref string, commits []Commit) []Commit {
	if len(commits) == 0 {
		return nil
	}
	return madeBy(authored(), r.reflog(ref), commits)
}

// MadeDetached keeps those of some commits that were written on the HEAD that is now detached, or that it took along
// from a branch. One that was amended or rebased away on a branch, and is only being looked at, is not among them.
func (r *Repo) MadeDetached(commits []Commit) []Commit {
	if len(commits) == 0 {
		return nil
	}
	var whileDetached []move
	moves, detached := r.reflog("HEAD"), true
	for i, m := range moves {
		switch {
		case strings.HasPrefix(m.action, "checkout: "):
			inPlace := i+1 < len(moves) && moves[i+1].to == m.to
			detached = leftDetached().MatchString(m.action) || detached && inPlace
		case detached:
			whileDetached = append(whileDetached, m)
		}
	}
	return madeBy(authored(), whileDetached, commits)
}

// NeverCommitted reports, without git, that no commit was ever written in this worktree. It is false where that cannot be told.
func (r *Repo) NeverCommitted() bool {
	text, err := os.ReadFile(r.gitFile("logs/HEAD"))
	for line := range strings.Lines(string(text)) {
		if _, action, _ := strings.Cut(line, "\t"); authored().MatchString(action) {
			return false
		}
	}
	return err == nil
}
