package guard

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/shell"
)

func (g gitCall) branch() {
	force := g.Has("-f --force")
	switch {
	case len(g.Operands) == 0 || g.Has("-r -a -l -u --remotes --list --merged --no-merged --set-upstream-to"):
	case g.Has("-D") || force && g.Has("-d --delete"):
		g.deleteBranches(g.Operands)
	case g.Has("-M -C") || force && g.Has("-m -c --move --copy"):
		names := append([]string{"HEAD"}, g.Operands...)
		g.look(func() { g.moveBranch(names[len(names)-1], names[len(names)-2]) })
	case force:
		g.look(func() { g.moveBranch(g.Operand(0), cmp.Or(g.Operand(1), "HEAD")) })
		g.keep(g.Operand(1))
	case g.Has("-m -c --move --copy"):
		g.keep(append([]string{"HEAD"}, g.Operands...)[len(g.Operands)-1])
	case !g.Has("-d --delete"):
		g.keep(g.Operand(1))
	}
}

func (g gitCall) updateRef() {
	switch name, isBranch := strings.CutPrefix(g.Operand(0), "refs/heads/"); {
	case name == "refs/stash" && g.Has("-d"):
		g.look(func() { g.dropStash(shell.Unknown) })
	case isBranch && g.Has("-d"):
		g.deleteBranches([]string{name})
	case isBranch:
		g.look(func() { g.moveBranch(name, g.Operand(1)) })
		g.keep(g.Operand(1))
	}
}

func (g gitCall) deleteBranches(names []string) {
	if !shell.Known(strings.Join(names, "")) {
		g.askUnknown(g.c, "delete, merged or not, a branch")
		return
	}
	g.look(func() {
		var refs []string
		for _, name := range names {
			refs = append(refs, "refs/heads/"+name)
		}
		for i, name := range names {
			if name == g.head() {
				continue // git refuses
			}
			g.dropNewCommits(name)
			if only := g.unreachable(refs[i], refs, cmp.Or(g.state().branch, "HEAD")); len(only) > 0 {
				g.ask(g.c, "delete the branch "+name+", with "+commits(only)+" on no other branch",
					"merge or push it first; `git branch -d` deletes only what is merged")
			}
		}
	})
}

// unreachable lists the commits of a ref that nothing keeps once some refs are gone and a revision stays.
func (g gitCall) unreachable(ref string, gone []string, stays string) []repo.Commit {
	tip := g.r.Resolve(ref)
	if tip == "" {
		return nil
	}
	var keepers []string
	for _, rev := range append(g.state().kept, stays) {
		if id := g.r.Resolve(rev); id != "" {
			keepers = append(keepers, id)
		}
	}
	only := g.r.Only(tip, slices.Concat(keepers, repo.RefsBut(gone...))...)
	if len(only) == 0 || absorbed(g.r, tip, stays) {
		return nil
	}
	return only
}

// absorbed reports whether a commit's changes have been squashed or rebased into a revision, or into the remote's main line.
func absorbed(r *repo.Repo, tip, into string) bool {
	revs := []string{into, "refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"}
	return slices.ContainsFunc(revs, func(rev string) bool {
		id := r.Resolve(rev)
		return id != "" && r.Absorbed(tip, id)
	})
}

// moveBranch looks up what a branch leaves behind when it is set to a revision.
func (g gitCall) moveBranch(name, rev string) {
	if shell.Known(rev) && g.r.Resolve(rev) == "" && !g.state().fetched {
		return // git refuses
	}
	ref := "refs/heads/" + name
	if rev != "HEAD" {
		g.dropNewCommits(name)
	}
	if only := g.unreachable(ref, []string{ref}, rev); len(only) > 0 {
		g.askMoved(name, only)
	}
}

func (g gitCall) askMoved(branch string, left []repo.Commit) {
	g.ask(g.c, "leave "+commits(left)+" of "+branch+" on no branch", "`git branch backup "+branch+"` keeps them")
}

// dropNewCommits looks up the work that the line itself has committed to a branch which then loses it.
func (g gitCall) dropNewCommits(branch string) {
	if !slices.ContainsFunc(g.state().loose, func(name string) bool { return cmp.Or(name, g.r.Branch()) == branch }) || g.picksUp(g.r) {
		return
	}
	left := map[string]bool{}
	for _, e := range g.worktreeAt(g.c, g.r, g.r.Root).entries {
		left[e.Path] = isChanged(e) || e.Untracked
	}
	for _, e := range g.r.Status(g.r.Root) {
		if !e.Ignored && !left[e.Path] {
			g.assessEntry(g.c, "discard", g.r, e, g.r.Root)
		}
	}
}

// rewind looks up the commits that a hard reset drops.
func (g gitCall) rewind(rev string) {
	w, branch := g.state(), g.head()
	g.dropNewCommits(branch)
	if rest, relative := strings.CutPrefix(rev, "HEAD"); branch != "" && (!w.committed || !relative) {
		if relative && !strings.HasPrefix(rest, "@") {
			rev = "refs/heads/" + branch + rest
		}
		g.moveBranch(branch, rev)
	}
}

// expire holds the ending of the reflog, if that is all that keeps some commits.
func (g gitCall) expire() {
	atOnce := slices.ContainsFunc(g.Values("--expire --expire-unreachable"), func(when string) bool {
		return shell.Among(when, "now all 0")
	})
	switch {
	case g.Operand(0) == "expire" && atOnce || g.Operand(0) == "drop":
		g.look(func() {
			if only := g.r.Only("--reflog", append(repo.RefsBut(), "--glob=refs/notes/*")...); len(only) > 0 {
				g.ask(g.c, "forget "+commits(only)+" that only the reflog or a stash keeps",
					"leave them; git expires old entries by itself")
			}
		})
	case g.Operand(0) == "delete" && strings.Contains(g.Operand(1), "stash"):
		g.look(func() { g.dropStash(shell.Unknown) })
	}
}

func (g gitCall) filterHistory() {
	g.look(func() { g.ask(g.c, "rewrite the repository's history", "do it in a fresh clone") })
}

// integrate is for the commands that can stop at a conflict, and then be given up.
func (g gitCall) integrate() {
	switch {
	case g.Has("--abort --skip"):
		g.look(func() {
			if !g.r.Stopped(g.name) {
				return
			}
			g.dropHandWork()
			if g.Has("--abort") {
				g.dropResolutions()
			}
		})
	case g.name == "rebase":
		g.record(func(w *worktree) { w.rewritten = true })
	case g.name == "merge" || g.name == "cherry-pick":
		g.keep(g.Operands...)
	}
}

// dropHandWork looks up what was done by hand since git stopped. A rebase resets every file. The others
// do as `git reset --merge`, which leaves a change that is neither staged nor in a file with a conflict.
func (g gitCall) dropHandWork() {
	byHand := g.r.ByHand()
	for _, e := range g.worktreeAt(g.c, g.r, g.r.Root).entries {
		if (e.Staged || e.Unstaged && (e.Unmerged || g.name == "rebase")) && byHand(e) {
			g.assessEntry(g.c, "discard", g.r, e, g.r.Root)
		}
	}
}

func (g gitCall) dropResolutions() {
	if made := g.r.Resolutions(); len(made) > 0 && len(g.state().kept) == 0 {
		g.ask(g.c, "drop "+commits(made)+" resolved or edited by hand at an earlier stop", "`git branch NAME` keeps them")
	}
}
