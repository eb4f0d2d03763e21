package guard

import (
	"math"
	"slices"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// leave has the commits looked up that only a detached HEAD keeps, for a command that moves it to a revision.
func (g gitCall) leave(rev string) {
	if g.r == nil || shell.Among(rev, "HEAD @") || rev == "" || !g.r.Detached() {
		return
	}
	g.look(func() {
		now, end := g.state(), g.lastState(g.r)
		committed := len(now.loose) > 0 && len(end.loose) > 0 && g.name != "reset"
		if now.branch != "" || !committed && g.r.NeverCommitted() || g.comesBack(end) {
			return
		}
		to := g.r.Destination(rev)
		switch {
		case to == "" && shell.Known(rev) && !now.fetched: // git refuses, or it is a deleted file
		case committed:
			g.ask(g.c, "leave the commit that was just made on a detached HEAD on no branch", "`git switch -c NAME` first keeps it")
		default:
			g.abandon(g.r, to)
		}
	})
}

// comesBack reports whether a line that leaves a detached HEAD may end there again.
func (g gitCall) comesBack(end *worktree) bool {
	return end.previous != "" && (end.branch == "" || !shell.Known(end.branch) || g.r.Resolve(end.branch) == g.r.Resolve("HEAD"))
}

// lastState is a repository's state, without entries, at the end of the line.
func (j *judge) lastState(r *repo.Repo) *worktree {
	return j.worktreeAt(&shell.Command{Step: math.MaxInt}, r, "")
}

var earlierHead = lazy.Regexp(`^ORIG_|^-$|@\{-?\d`)

// picksUp reports whether the line merges or names a revision that may be where HEAD was, such as ORIG_HEAD.
func (j *judge) picksUp(r *repo.Repo) bool {
	return slices.ContainsFunc(j.lastState(r).kept, func(rev string) bool {
		return !shell.Known(rev) || earlierHead().MatchString(rev)
	})
}

// keptByLine lists the commits that the whole line merges, pushes or names. Once HEAD has moved, that word is another commit.
func (g gitCall) keptByLine(r *repo.Repo) (ids []string) {
	before := g.worktreeAt(g.c, r, "").kept
	for _, rev := range g.lastState(r).kept {
		if id := r.Resolve(rev); id != "" && (!strings.HasPrefix(rev, "HEAD") || slices.Contains(before, rev)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// abandon looks up the work that a detached HEAD leaves behind when it goes to a commit, or away for "".
// Git keeps such commits for a while, so the rest of the line may yet pick them up.
func (g gitCall) abandon(r *repo.Repo, to string) {
	if !r.Detached() || r.NeverCommitted() || g.picksUp(r) {
		return
	}
	keepers := append(r.OtherHeads(), "--glob=refs/*")
	keepers = append(keepers, g.keptByLine(r)...)
	if r != g.r && to == "" { // a worktree's commits can be taken from the one that removes it
		if g.picksUp(g.r) {
			return
		}
		keepers = append(keepers, g.keptByLine(g.r)...)
	}
	if to != "" {
		keepers = append(keepers, to)
	}
	tip := r.Resolve("HEAD")
	if tip == "" {
		return
	}
	if only := r.MadeDetached(r.Only(tip, keepers...)); len(only) > 0 && !absorbed(r, tip, to) {
		of, git := "the detached HEAD", "git"
		if r != g.r {
			of, git = of+" in "+g.show(r.Root), "git -C "+g.show(r.Root)
		}
		g.ask(g.c, "leave "+commits(only)+" of "+of+" on no branch", "`"+git+" branch NAME` first keeps them")
	}
}
