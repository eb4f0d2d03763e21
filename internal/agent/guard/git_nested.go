package guard

import (
	"cmp"
	"path/filepath"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

func (g gitCall) worktree() {
	name := g.Operand(1)
	switch {
	case g.Operand(0) == "add" && g.Has("-b -B"):
		if g.Has("-B") {
			g.look(func() { g.moveBranch(g.Value("-B"), cmp.Or(g.Operand(2), "HEAD")) })
		}
		g.keep(g.Operand(2))
	case g.Operand(0) != "remove" || !g.Has("-f --force") && !shell.Known(name+g.c.Dir):
	case !shell.Known(name):
		g.askUnknown(g.c, "delete a worktree")
	default:
		g.look(func() {
			for _, dir := range fspath.Worktrees(g.r.Root) {
				if dir == followed(g.c.Path(name)) || strings.HasSuffix(filepath.ToSlash(dir), "/"+g.c.Slashed(name)) {
					g.abandon(g.repo(dir), "")
					if g.Has("-f --force") { // without it, git refuses to lose a file
						g.discardIn(dir, "delete", func(repo.Entry) bool { return true })
					}
				}
			}
		})
	}
}

// discardIn looks up what a command drops in another worktree or a submodule.
func (g gitCall) discardIn(dir, verb string, drops func(repo.Entry) bool) {
	r := g.repo(dir)
	for _, e := range g.worktreeAt(g.c, r, dir).entries {
		// A worktree's ignored files are copies of the first one's.
		if !e.Ignored && drops(e) {
			g.assessEntry(g.c, verb, r, e, dir)
		}
	}
}

func (g gitCall) submodule() {
	if g.Operand(0) == "foreach" && g.r != nil {
		command := shell.ParseLeading(shell.ParseLeading(g.args, "").From(1), "").Operands
		for _, dir := range g.r.Submodules() {
			g.c.Script(shell.Bash, dir, strings.Join(command, " "), nil)
		}
		return
	}
	if shell.Among(g.Operand(0), "update deinit") && g.Has("-f --force") {
		g.discardInSubmodules(g.From(1), func(e repo.Entry) bool { return isChanged(e) || g.Operand(0) == "deinit" })
	}
	if g.Operand(0) == "update" && !g.Has("--merge --rebase") && g.r != nil {
		g.look(func() {
			for _, dir := range g.r.Submodules() {
				if sub := g.repo(dir); g.paths(g.From(1)).matches(dir) && sub.Detached() && !sub.NeverCommitted() {
					g.abandon(sub, sub.Resolve(g.r.Pinned(dir)))
				}
			}
		})
	}
}

func (g gitCall) discardInSubmodules(paths []string, drops func(repo.Entry) bool) {
	g.look(func() {
		spec := g.paths(paths)
		for _, dir := range g.r.Submodules() {
			if spec.matches(dir) {
				g.discardIn(dir, "discard", drops)
			}
		}
	})
}
