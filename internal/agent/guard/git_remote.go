package guard

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/shell"
)

// sharedNames are the branches that users build on, with all under "release/" and the like.
const sharedNames = "main master trunk develop development dev next stable staging production prod release releases"

// An update is what a push does to one branch of a remote.
type update struct {
	remote, from, to string
	forced, leased   bool
	deletes          bool
}

func (g gitCall) push() {
	forced, leased := g.Has("-f --force"), g.Has("--force-with-lease")
	if g.Has("--mirror --prune") || g.Has("--all --branches") && (forced || leased) {
		g.ask(g.c, "replace or delete branches of "+cmp.Or(g.Operand(0), "the remote")+" that others may use",
			"push the branches that you mean by name")
		return
	}
	specs := g.From(1)
	if len(specs) == 0 && !g.Has("--tags --all") {
		specs = []string{"HEAD"}
	}
	for _, spec := range specs {
		spec, plus := strings.CutPrefix(spec, "+")
		from, to, both := strings.Cut(spec, ":")
		if !both {
			to = from
		}
		u := update{remote: g.Operand(0), from: from, to: strings.TrimPrefix(to, "refs/heads/"),
			forced: forced || plus, leased: leased, deletes: from == "" || g.Has("-d --delete")}
		switch {
		case !u.deletes && !u.forced && !u.leased, strings.HasPrefix(u.to, "refs/"):
		case !shell.Known(u.to) && !strings.Contains(u.to, "/") && !u.leased, u.to == "HEAD" && !shell.Known(g.c.Dir):
			g.askUnknown(g.c, "replace or delete a remote branch")
		case g.r == nil && isShared(u.to): // a remote is shared wherever its clone is
			g.askShared(u)
		case g.r != nil:
			g.later(func() { g.assessPush(u, len(g.Operands) < 2) })
		}
		if !u.deletes {
			g.keep(from)
		}
	}
}

func isShared(branch string) bool {
	first, rest, _ := strings.Cut(branch, "/")
	return rest == "" && shell.Among(first, sharedNames) || strings.HasPrefix(branch, "release-") ||
		shell.Among(first, "release releases stable")
}

func (g gitCall) assessPush(u update, implied bool) {
	head := g.head()
	if u.to == "HEAD" || u.to == "@" {
		u.from, u.to = cmp.Or(head, "HEAD"), head
		if implied && shell.Among(g.r.Config("push.default"), "upstream tracking") {
			u.to = cmp.Or(strings.TrimPrefix(g.r.Config("branch."+head+".merge"), "refs/heads/"), head)
		}
	}
	u.remote = cmp.Or(u.remote, g.r.Config("branch."+head+".remote"), "origin")
	tracking := "refs/remotes/" + u.remote + "/" + u.to
	theirs, ours := g.r.Resolve(tracking), g.r.Resolve(u.from)
	var replaced []repo.Commit
	if theirs != "" && ours != "" && !u.deletes {
		replaced = g.r.Only(theirs, ours)
	}
	switch shared := u.to != "" && (isShared(u.to) || u.to == g.r.DefaultBranch(u.remote)); {
	case shared && !u.deletes && u.leased && !u.forced && theirs != "" && len(replaced) == 0 && !g.state().rewritten: // it can only add
	case shared:
		g.askShared(u)
	case u.deletes:
		if only := g.unreachable(tracking, []string{tracking}, "HEAD"); len(only) > 0 {
			g.ask(g.c, "delete "+u.to+" from "+u.remote+", with "+commits(only)+" on no other branch",
				"`git branch "+u.to+" "+u.remote+"/"+u.to+"` keeps them")
		}
	case len(replaced) > 0:
		// Commits that were rebased or amended are still there, by their subjects.
		me, local := g.r.Config("user.email"), g.r.Only(ours, theirs)
		others := slices.DeleteFunc(replaced, func(c repo.Commit) bool {
			isOurs := func(l repo.Commit) bool { return l.Subject == c.Subject || me == "" && l.Author == c.Author }
			return c.Author == me || slices.ContainsFunc(local, isOurs)
		})
		if len(others) > 0 {
			g.ask(g.c, "drop "+commits(others)+" by others from "+u.remote+"/"+u.to, "`git pull --rebase` first")
		}
	}
}

func (g gitCall) askShared(u update) {
	if u.deletes {
		g.ask(g.c, "delete the shared branch "+u.to+" from "+cmp.Or(u.remote, "the remote"), "leave that to the user")
		return
	}
	g.ask(g.c, "replace the pushed history of the shared branch "+u.to,
		"push without force, after `git pull --rebase` or `git revert`, or push to a branch of your own")
}

// fetch looks up the local branches that a forced refspec sets to the remote's.
func (g gitCall) fetch() {
	g.record(func(w *worktree) { w.fetched = true })
	for _, spec := range g.From(1) {
		spec, plus := strings.CutPrefix(spec, "+")
		from, to, _ := strings.Cut(spec, ":")
		from, to = strings.TrimPrefix(from, "refs/heads/"), strings.TrimPrefix(to, "refs/heads/")
		if g.r == nil || to == "" || strings.HasPrefix(to, "refs/") || !plus && !g.Has("-f --force") || g.Has("--dry-run") {
			continue
		}
		if g.Operand(0) != "." {
			from = "refs/remotes/" + g.Operand(0) + "/" + cmp.Or(from, "HEAD")
		}
		g.look(func() {
			prefix, _, glob := strings.Cut(to, "*")
			for _, name := range g.r.Branches("") {
				rest, under := strings.CutPrefix(name, prefix)
				if name != g.head() || g.Has("-u --update-head-ok") { // or else git refuses
					if name == to {
						g.fetchOver(name, from)
					} else if rev := strings.Replace(from, "*", rest, 1); glob && under && (g.r.Resolve(rev) != "" || g.Has("-p --prune")) {
						g.fetchOver(name, rev)
					}
				}
			}
		})
	}
}

// fetchOver looks up the work on a branch that is replaced. Commits that were only fetched, as of a pull request, are none.
func (g gitCall) fetchOver(name, rev string) {
	ref := "refs/heads/" + name
	if only := g.r.MadeOn(ref, g.unreachable(ref, []string{ref}, rev)); len(only) > 0 {
		g.askMoved(name, only)
	}
}
