package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

func (g gitCall) checkoutIndex() {
	if g.Has("-f --force") {
		g.discard(g.pathspec(g.Operands, g.c.Dir), isUnstaged)
	}
}

func (g gitCall) readTree() {
	if g.Has("--reset") && g.Has("-u") {
		g.discardAll(g.Operand(0))
	}
}

func isUnstaged(e repo.Entry) bool { return e.Unstaged }

// discard has the entries looked up that a command drops.
func (g gitCall) discard(spec pathspec, drops func(repo.Entry) bool) {
	g.look(func() {
		for _, e := range g.worktreeAt(g.c, g.r, spec.scope).entries {
			if e.Ignored && e.Folder && fspath.Within(spec.scope, e.Path) && fspath.Exists(spec.scope) {
				// git lists only the top of what it ignores.
				e.Path, e.Folder = spec.scope, fspath.IsDir(spec.scope)
			}
			if spec.matches(e.Path) && drops(e) {
				if err := g.policy.NameMarks(e.Path).Protect; err != nil && g.name != "reset" {
					g.hold(denial(err))
				}
				// git replaces a file, and never writes into it.
				g.targets = append(g.targets, target{c: g.c, path: e.Path, unlinks: true, destroys: true, tracked: isChanged(e)})
				g.assessEntry(g.c, cmp.Or(map[string]string{"clean": "delete", "rm": "delete"}[g.name], "discard"), g.r, e, spec.scope)
			}
		}
	})
}

// discardAll is for making the whole worktree that of a commit, which also replaces untracked files that it has.
func (g gitCall) discardAll(rev string) {
	if g.Has("--recurse-submodules") {
		g.discardInSubmodules(nil, isChanged)
	}
	incoming := sync.OnceValue(func() []string {
		if rev == "" || g.r.Resolve(rev) == "" {
			return nil
		}
		return g.r.Files(g.r.Resolve(rev))
	})
	g.discard(g.paths(nil), func(e repo.Entry) bool { return isChanged(e) || e.Untracked && slices.Contains(incoming(), e.Path) })
}

func (g gitCall) unstage(paths []string) {
	g.record(func(w *worktree) {
		w.update(g.paths(paths), func(e *repo.Entry) {
			e.Unstaged, e.Untracked, e.Staged = isChanged(*e) && !e.New, e.New, false
		})
	})
}

// revAndPaths tells a leading revision from paths, without git.
func (g gitCall) revAndPaths() (rev string, paths []string) {
	first := g.Operand(0)
	isPath := fspath.Exists(g.c.Path(first)) || strings.ContainsAny(first, "*?") || strings.HasPrefix(first, ":")
	if g.Dashes == 0 || g.Dashes < 0 && isPath {
		return "", g.Operands
	}
	return first, g.From(1)
}

func (g gitCall) reset() {
	rev, paths := g.revAndPaths()
	if rev != "" && rev != "HEAD" && len(paths) == 0 {
		g.record(func(w *worktree) { w.rewritten = true })
	}
	switch {
	case g.Has("--hard --keep"):
		rev = g.Operand(0)
		if g.Has("--hard") {
			g.discardAll(rev)
		}
		if rev != "" && rev != "HEAD" {
			g.look(func() { g.rewind(rev) })
		}
		g.leave(rev)
	case g.Has("--merge"):
		g.look(g.dropHandWork)
	case !g.Has("--soft"):
		g.unstage(paths)
	}
}

func (g gitCall) checkout() {
	rev, paths := g.revAndPaths()
	if g.name == "switch" || g.Has(createsBranch) {
		rev, paths = g.Operand(0), nil
	}
	g.wantsDepth = g.wantsDepth || !shell.Known(rev) // it may be paths
	switch branch := g.Value(createsBranch); {
	case g.Has("-p --patch"):
	case g.Has("--pathspec-from-file"):
		g.discard(g.paths(nil), isChanged)
	case len(paths) > 0:
		// A lone word is a branch before it is a folder.
		lone := rev == "" && g.Dashes < 0 && len(paths) == 1
		g.overwrite(paths, rev, func(e repo.Entry) bool { return e.Unstaged && (!lone || g.r.Resolve(paths[0]) == "") })
		if lone {
			g.leave(paths[0])
		}
	default:
		if g.Has("-f --force --discard-changes") {
			g.discardAll(rev)
		}
		if g.Has("-B -C --force-create") {
			g.look(func() { g.moveBranch(branch, cmp.Or(rev, "HEAD")) })
		}
		g.leave(rev)
		if branch != "" {
			g.keep(rev)
		}
		if target := cmp.Or(branch, rev); target != "" {
			g.record(func(w *worktree) {
				if target == "-" && w.branch != "" {
					w.branch, w.previous = w.previous, w.branch
				} else {
					w.branch, w.previous = target, w.branch
				}
			})
		}
	}
}

// overwrite is for paths that are taken from a commit, or else from the index.
func (g gitCall) overwrite(paths []string, rev string, fromIndex func(repo.Entry) bool) {
	if rev == "" {
		g.discard(g.paths(paths), fromIndex)
		return
	}
	g.discard(g.paths(paths), isChanged)
	if rev != "HEAD" {
		g.changeAll(g.c, paths)
	}
}

func (g gitCall) restore() {
	rev := g.Value("-s --source")
	switch staged := g.Has("-S --staged"); {
	case len(g.Operands) == 0 && !g.Has("--pathspec-from-file"):
	case staged && !g.Has("-W --worktree"):
		g.unstage(g.Operands)
	case staged:
		g.overwrite(g.Operands, cmp.Or(rev, "HEAD"), nil)
	default:
		g.overwrite(g.Operands, rev, isUnstaged)
	}
}

func (g gitCall) clean() {
	var tracked map[string]bool // the folders that hold tracked files
	g.discard(g.pathspec(g.Operands, g.c.Dir), func(e repo.Entry) bool {
		rel := filepath.ToSlash(strings.TrimPrefix(e.Path, g.r.Root))
		switch {
		case !g.Has("-f --force") && !shell.Among(g.r.Config("clean.requireforce"), "false no off 0"),
			e.Ignored && !g.Has("-x -X"), !e.Ignored && (!e.Untracked || g.Has("-X")),
			e.Folder && len(g.Values("-f --force")) < 2 && isRepository(e.Path),
			slices.ContainsFunc(g.Values("-e --exclude"), func(glob string) bool {
				return doublestar.MatchUnvalidated("**/"+strings.Trim(glob, "/")+"/**", rel[1:])
			}):
			return false
		case g.Has("-d") || len(g.Operands) > 0 || !e.Folder && filepath.Dir(e.Path) == g.c.Dir:
			return true
		case tracked == nil:
			tracked = foldersOf(g.r.Files(""))
		}
		return !e.Folder && tracked[filepath.Dir(e.Path)]
	})
}

func foldersOf(files []string) map[string]bool {
	folders := map[string]bool{}
	for _, file := range files {
		for dir := filepath.Dir(file); !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

func (g gitCall) rm() {
	for _, word := range g.Operands {
		g.changeTree(g.c, entry(g.c.Path(word)))
	}
	if g.Has("-f --force") && len(g.Operands) > 0 { // without it, git refuses to lose anything
		g.discard(g.paths(g.Operands), isChanged)
	}
}

func (g gitCall) mv() {
	o := shell.Options{Operands: g.Operands}
	if !g.Has("-f --force") {
		o.Given = []shell.Option{{Name: "--no-clobber"}}
	}
	g.place(g.c, "mv", o)
}
