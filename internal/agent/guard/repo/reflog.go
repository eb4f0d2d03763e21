package repo

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	// authored matches the reflog entries of commits that are someone's work, unlike a trial merge or cherry-pick.
	authored = regexp.MustCompile(`^(commit|am|revert)\b|^[^:]*\((pick|continue|reword|squash|fixup|finish)\):`)
	// leftDetached matches the entry of a checkout that began on a detached HEAD.
	leftDetached = regexp.MustCompile(`^checkout: moving from [0-9a-f]{40,} `)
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
	return madeBy(authored, r.reflog(ref), commits)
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
			detached = leftDetached.MatchString(m.action) || detached && inPlace
		case detached:
			whileDetached = append(whileDetached, m)
		}
	}
	return madeBy(authored, whileDetached, commits)
}

// NeverCommitted reports, without git, that no commit was ever written in this worktree. It is false where that cannot be told.
func (r *Repo) NeverCommitted() bool {
	text, err := os.ReadFile(r.gitFile("logs/HEAD"))
	for line := range strings.Lines(string(text)) {
		if _, action, _ := strings.Cut(line, "\t"); authored.MatchString(action) {
			return false
		}
	}
	return err == nil
}
