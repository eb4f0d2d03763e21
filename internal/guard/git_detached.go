package guard

import (
	"math"
	"slices"
	"strings"

	"squiggle/internal/guard/repo"
	"squiggle/internal/guard/shell"
)

// leave has the commits looked up that only a detached HEAD keeps, for a command that moves it to a revision.
func (g gitCall) leave(rev string) {
	if g.r == nil || shell.Among(rev, "HEAD @") || rev == "" || !g.r.Adrift() {
		return
	}
	g.look(func() {
		now, end := g.state(), g.lastState(g.r)
		if now.branch != "" || end.branch == "" && end.previous != "" { // it has left already, or comes back
			return
		}
		to := g.r.Destination(rev)
		switch {
		case to == "" && shell.Known(rev) && !now.fetched: // git refuses, or it is a deleted file
		case len(now.loose) > 0 && len(end.loose) > 0 && g.name != "reset":
			g.ask(g.c, "leave the commit that was just made on a detached HEAD on no branch", "`git switch -c NAME` first keeps it")
		default:
			g.abandon(g.r, to)
		}
	})
}

// lastState is a repository's state, without entries, at the end of the line.
func (j *judge) lastState(r *repo.Repo) *worktree {
	return j.worktreeAt(&shell.Command{Step: math.MaxInt}, r, "")
}

// picksUp reports whether the line merges or names a revision to which it has itself given the meaning, such as ORIG_HEAD.
func (j *judge) picksUp(r *repo.Repo) bool {
	return slices.ContainsFunc(j.lastState(r).kept, func(rev string) bool {
		return strings.Contains(rev, "@{") || strings.HasPrefix(rev, "ORIG_") || r.Resolve(rev) == ""
	})
}

// abandon looks up the work that a detached HEAD leaves behind when it goes to a commit, or away for "".
// Git keeps such commits for a while, so the rest of the line may yet pick them up.
func (g gitCall) abandon(r *repo.Repo, to string) {
	if !r.Adrift() || g.picksUp(r) {
		return
	}
	keepers := append(r.OtherHeads(), "--glob=refs/*")
	for _, rev := range g.lastState(r).kept {
		keepers = append(keepers, r.Resolve(rev))
	}
	if to != "" {
		keepers = append(keepers, to)
	}
	tip := r.Resolve("HEAD")
	if tip == "" {
		return
	}
	if only := r.MadeHere(r.Only(tip, keepers...)); len(only) > 0 && !absorbed(r, tip, to) {
		of, git := "the detached HEAD", "git"
		if r != g.r {
			of, git = of+" in "+g.places.show(r.Root), "git -C "+g.places.show(r.Root)
		}
		g.ask(g.c, "leave "+commits(only)+" of "+of+" on no branch", "`"+git+" branch NAME` first keeps them")
	}
}
