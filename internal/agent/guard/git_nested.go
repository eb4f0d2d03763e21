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
	o := g.parse("-b -B")
	name := o.Operand(1)
	switch {
	case o.Operand(0) == "add" && o.Has("-b -B"):
		if o.Has("-B") {
			g.look(func() { g.moveBranch(o.Value("-B"), cmp.Or(o.Operand(2), "HEAD")) })
		}
		g.keep(o.Operand(2))
	case o.Operand(0) != "remove" || !o.Has("-f --force") && !shell.Known(name+g.c.Dir):
	case !shell.Known(name):
		g.askUnknown(g.c, "delete a worktree")
	default:
		g.look(func() {
			for _, dir := range fspath.Worktrees(g.r.Root) {
				if dir == followed(g.c.Path(name)) || strings.HasSuffix(dir, "/"+name) {
					g.abandon(g.repo(dir), "")
					if o.Has("-f --force") { // without it, git refuses to lose a file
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
	if o := shell.ParseLeading(g.args, ""); o.Operand(0) == "foreach" {
		command := shell.ParseLeading(o.From(1), "").Operands
		if g.r != nil && fspath.Exists(filepath.Join(g.r.Root, ".gitmodules")) {
			for _, dir := range g.r.Submodules() {
				g.c.Script(dir, strings.Join(command, " "), nil)
			}
		}
		return
	}
	o := g.parse("--depth -j --jobs")
	if shell.Among(o.Operand(0), "update deinit") && o.Has("-f --force") {
		g.discardInSubmodules(o.From(1), func(e repo.Entry) bool { return isChanged(e) || o.Operand(0) == "deinit" })
	}
	if o.Operand(0) == "update" && !o.Has("--merge --rebase") && g.r != nil {
		g.look(func() {
			for _, dir := range g.r.Submodules() {
				if sub := g.repo(dir); g.paths(o.From(1)).matches(dir) && sub.Detached() && !sub.NeverCommitted() {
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
