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
	if o := g.parse(""); o.Has("-f --force") && !o.Has("--prefix") {
		g.discard(g.pathspec(o.Operands, g.c.Dir), isUnstaged)
	}
}

func (g gitCall) readTree() {
	if o := g.parse(""); o.Has("--reset") && o.Has("-u") {
		g.discardAll(o.Operand(0))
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
	if g.parse("").Has("--recurse-submodules") {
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
func (g gitCall) revAndPaths(o shell.Options) (rev string, paths []string) {
	first := o.Operand(0)
	isPath := fspath.Exists(g.c.Path(first)) || strings.ContainsAny(first, "*?") || strings.HasPrefix(first, ":")
	if o.Dashes == 0 || o.Dashes < 0 && isPath {
		return "", o.Operands
	}
	return first, o.From(1)
}

func (g gitCall) reset() {
	o := g.parse("")
	rev, paths := g.revAndPaths(o)
	if rev != "" && rev != "HEAD" && len(paths) == 0 {
		g.record(func(w *worktree) { w.rewritten = true })
	}
	switch {
	case o.Has("--hard --keep"):
		rev = o.Operand(0)
		if o.Has("--hard") {
			g.discardAll(rev)
		}
		if rev != "" && rev != "HEAD" {
			g.look(func() { g.rewind(rev) })
		}
		g.leave(rev)
	case o.Has("--merge"):
		g.look(g.dropHandWork)
	case !o.Has("--soft"):
		g.unstage(paths)
	}
}

func (g gitCall) checkout() {
	const creates = "-b -B -c -C --create --force-create --orphan"
	o := g.parse(creates)
	rev, paths := g.revAndPaths(o)
	if g.name == "switch" || o.Has(creates) {
		rev, paths = o.Operand(0), nil
	}
	g.wantsDepth = g.wantsDepth || !shell.Known(rev) // it may be paths
	switch branch := o.Value(creates); {
	case o.Has("-p --patch"):
	case o.Has("--pathspec-from-file"):
		g.discard(g.paths(nil), isChanged)
	case len(paths) > 0:
		// A lone word is a branch before it is a folder.
		lone := rev == "" && o.Dashes < 0 && len(paths) == 1
		g.overwrite(paths, rev, func(e repo.Entry) bool { return e.Unstaged && (!lone || g.r.Resolve(paths[0]) == "") })
		if lone {
			g.leave(paths[0])
		}
	default:
		if o.Has("-f --force --discard-changes") {
			g.discardAll(rev)
		}
		if o.Has("-B -C --force-create") {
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
	o := g.parse("-s --source")
	rev := o.Value("-s --source")
	switch staged := o.Has("-S --staged"); {
	case o.Has("-p --patch") || len(o.Operands) == 0 && !o.Has("--pathspec-from-file"):
	case staged && !o.Has("-W --worktree"):
		g.unstage(o.Operands)
	case staged:
		g.overwrite(o.Operands, cmp.Or(rev, "HEAD"), nil)
	default:
		g.overwrite(o.Operands, rev, isUnstaged)
	}
}

func (g gitCall) clean() {
	o := g.parse("-e --exclude")
	if o.Has("-n -i --dry-run --interactive") {
		return
	}
	var tracked map[string]bool // the folders that hold tracked files
	g.discard(g.pathspec(o.Operands, g.c.Dir), func(e repo.Entry) bool {
		rel := filepath.ToSlash(strings.TrimPrefix(e.Path, g.r.Root))
		switch {
		case !o.Has("-f --force") && !shell.Among(g.r.Config("clean.requireforce"), "false no off 0"),
			e.Ignored && !o.Has("-x -X"), !e.Ignored && (!e.Untracked || o.Has("-X")),
			e.Folder && len(o.Values("-f --force")) < 2 && isRepository(e.Path),
			slices.ContainsFunc(o.Values("-e --exclude"), func(glob string) bool {
				return doublestar.MatchUnvalidated("**/"+strings.Trim(glob, "/")+"/**", rel[1:])
			}):
			return false
		case o.Has("-d") || len(o.Operands) > 0 || !e.Folder && filepath.Dir(e.Path) == g.c.Dir:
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
	o := g.parse("")
	if o.Has("-n --dry-run --cached") || len(o.Operands) == 0 {
		return
	}
	for _, word := range o.Operands {
		g.changeTree(g.c, entry(g.c.Path(word)))
	}
	if o.Has("-f --force") { // without it, git refuses to lose anything
		g.discard(g.paths(o.Operands), isChanged)
	}
}

func (g gitCall) mv() {
	if o := g.parse(""); !o.Has("-n --dry-run") {
		as := *g.c
		as.Args = append([]string{"mv", "-n", "--"}, o.Operands...)
		if o.Has("-f --force") {
			as.Args = slices.Delete(as.Args, 1, 2)
		}
		g.cp(&as)
	}
}
