package guard

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/shell"
)

func (g gitCall) branch() {
	o := g.parse("-u --set-upstream-to --format --sort --contains --points-at")
	force := o.Has("-f --force")
	switch {
	case len(o.Operands) == 0 || o.Has("-r -a -l -u --remotes --list --merged --no-merged --set-upstream-to"):
	case o.Has("-D") || force && o.Has("-d --delete"):
		g.deleteBranches(o.Operands)
	case o.Has("-M -C") || force && o.Has("-m -c --move --copy"):
		names := append([]string{"HEAD"}, o.Operands...)
		g.look(func() { g.moveBranch(names[len(names)-1], names[len(names)-2]) })
	case force:
		g.look(func() { g.moveBranch(o.Operand(0), cmp.Or(o.Operand(1), "HEAD")) })
		g.keep(o.Operand(1))
	case o.Has("-m -c --move --copy"):
		g.keep(append([]string{"HEAD"}, o.Operands...)[len(o.Operands)-1])
	case !o.Has("-d --delete"):
		g.keep(o.Operand(1))
	}
}

func (g gitCall) updateRef() {
	o := g.parse("-m")
	switch name, isBranch := strings.CutPrefix(o.Operand(0), "refs/heads/"); {
	case name == "refs/stash" && o.Has("-d"):
		g.look(func() { g.dropStash(shell.Unknown) })
	case isBranch && o.Has("-d"):
		g.deleteBranches([]string{name})
	case isBranch:
		g.look(func() { g.moveBranch(name, o.Operand(1)) })
		g.keep(o.Operand(1))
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
	o := g.parse("")
	atOnce := slices.ContainsFunc(o.Values("--expire --expire-unreachable"), func(when string) bool {
		return shell.Among(when, "now all 0")
	})
	switch {
	case o.Has("-n --dry-run"):
	case o.Operand(0) == "expire" && atOnce || o.Operand(0) == "drop":
		g.look(func() {
			if only := g.r.Only("--reflog", append(repo.RefsBut(), "--glob=refs/notes/*")...); len(only) > 0 {
				g.ask(g.c, "forget "+commits(only)+" that only the reflog or a stash keeps",
					"leave them; git expires old entries by itself")
			}
		})
	case o.Operand(0) == "delete" && strings.Contains(o.Operand(1), "stash"):
		g.look(func() { g.dropStash(shell.Unknown) })
	}
}

func (g gitCall) filterHistory() {
	if o := g.parse(""); !o.Has("--analyze --dry-run -h --version") {
		g.look(func() { g.ask(g.c, "rewrite the repository's history", "do it in a fresh clone") })
	}
}
