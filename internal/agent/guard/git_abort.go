package guard

// integrate is for the commands that can stop at a conflict, and then be given up.
func (g gitCall) integrate() {
	switch o := g.parse("-m -s -X -F"); {
	case o.Has("--abort --skip"):
		g.look(func() {
			if !g.r.Stopped(g.name) {
				return
			}
			g.dropHandWork()
			if o.Has("--abort") {
				g.dropResolutions()
			}
		})
	case g.name == "rebase":
		g.record(func(w *worktree) { w.rewritten = true })
	case g.name == "merge" || g.name == "cherry-pick":
		g.keep(o.Operands...)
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
