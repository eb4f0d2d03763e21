package guard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

func (g gitCall) add() {
	if len(g.Operands) == 0 && !g.Has("-A -u --all --update") {
		return
	}
	g.record(func(w *worktree) {
		w.update(g.paths(g.Operands), func(e *repo.Entry) {
			if !e.Folder && (e.Unstaged || e.Untracked && !g.Has("-u --update")) {
				e.Staged, e.Unstaged, e.Untracked = true, false, false
			}
		})
	})
}

func (g gitCall) commit() {
	g.record(func(w *worktree) {
		w.committed, w.rewritten = true, w.rewritten || g.Has("--amend")
		w.loose = append(w.loose, w.branch)
		w.update(g.paths(g.Operands), func(e *repo.Entry) {
			e.Staged, e.New = false, e.Untracked
			e.Unstaged = e.Unstaged && !g.Has("-a --all") && len(g.Operands) == 0
		})
	})
}

// diff takes a patch that is written to a file for a copy of the changes.
func (g gitCall) diff() {
	g.showFiles()
	file := g.Value("--output")
	if file != "" {
		g.Write(g.c, g.c.Path(file), false, shell.Opaque)
	}
	isRev := func(word string) bool { return !fspath.Exists(g.c.Path(word)) }
	switch _, _, uncommitted := g.diffs(); {
	case g.Has("--stat --shortstat --numstat --dirstat --summary --raw --check --name-only --name-status --quiet"):
	case isRev(g.Operand(0)) && (strings.Contains(g.Operand(0), "..") || g.Dashes != 1 && isRev(g.Operand(1))): // between two commits
	case g.c.ToFile || file != "" && !isDevice(file):
		g.saveDiff()
	case uncommitted:
		g.printed[g.outputName()] = g
	}
}

func (g gitCall) saveDiff() {
	spec, shows, _ := g.diffs()
	g.record(func(w *worktree) {
		w.update(spec, func(e *repo.Entry) {
			e.Staged, e.Unstaged = e.Staged && !shows(repo.Entry{Staged: true}), e.Unstaged && !shows(repo.Entry{Unstaged: true})
		})
	})
}

// diffs gives the paths and changes that a git diff shows. uncommitted is false if it names a commit other than HEAD.
func (g gitCall) diffs() (spec pathspec, shows func(repo.Entry) bool, uncommitted bool) {
	paths := slices.DeleteFunc(slices.Clone(g.Operands), func(word string) bool { return !fspath.Exists(g.c.Path(word)) })
	revs := len(g.Operands) - len(paths)
	switch {
	case g.Has("--cached --staged"):
		shows = func(e repo.Entry) bool { return e.Staged }
	case g.Operand(0) == "HEAD":
		shows = isChanged
	default:
		shows = isUnstaged
	}
	return g.paths(paths), shows, revs == 0 || revs == 1 && g.Operand(0) == "HEAD"
}

func (g gitCall) showFiles() {
	if g.Has("-s -l -q -c --stat --name-only --name-status --quiet") || g.name == "log" && !g.Has("-p -u --patch") {
		return
	}
	for _, word := range g.Operands {
		if _, name, ok := strings.Cut(word, ":"); ok && g.r != nil && name != "" {
			word = g.r.Root + "/" + name
		}
		if fspath.Exists(g.c.Path(word)) {
			g.Read(g.c, g.c.Path(word))
		}
	}
}

func (g gitCall) keep(revs ...string) {
	g.record(func(w *worktree) {
		for _, rev := range revs {
			if _, tip, isRange := strings.Cut(rev, ".."); isRange {
				rev = strings.TrimPrefix(tip, ".")
			}
			w.loose = nil
			w.kept = append(w.kept, strings.Replace(cmp.Or(rev, "HEAD"), "HEAD", cmp.Or(w.branch, "HEAD"), 1))
		}
	})
}

func (g gitCall) tag() {
	if len(g.Operands) > 0 {
		g.keep(g.Operand(1))
	}
}

func (g gitCall) stash() {
	verb, operands := "push", g.Operands
	if len(operands) > 0 && g.Dashes != 0 {
		verb, operands = operands[0], operands[1:]
	}
	which := strings.TrimSuffix(strings.TrimPrefix(cmp.Or(g.Operand(1), "0"), "stash@{"), "}")
	switch verb {
	case "save":
		g.pushStash(nil)
	case "push":
		g.pushStash(operands)
	case "apply", "pop":
		g.record(func(w *worktree) { g.applyStash(w, which, verb == "pop") })
	case "drop", "clear":
		if verb == "clear" {
			which = shell.Unknown
		}
		g.look(func() { g.dropStash(which) })
		g.record(func(w *worktree) { w.stashes = w.stashes[:max(len(w.stashes)-1, 0)] })
	}
}

func (g gitCall) pushStash(paths []string) {
	if g.Has("-p --patch") {
		return
	}
	g.record(func(w *worktree) {
		spec := g.paths(paths)
		taken := w.take(func(e repo.Entry) bool {
			return spec.matches(e.Path) && (e.Staged || !g.Has("-S --staged")) &&
				(isChanged(e) || g.Has("-a --all") || e.Untracked && g.Has("-u --include-untracked"))
		})
		w.stashes = append(w.stashes, stash{entries: taken})
	})
}

func (g gitCall) applyStash(w *worktree, which string, pop bool) {
	top := len(w.stashes) - 1
	if top < 0 || which != "0" {
		w.applied = append(w.applied, which)
		if n, err := strconv.Atoi(which); pop && top < 0 && err == nil && n >= 0 && n < len(g.r.Stashes()) {
			g.dropsStash = true
			for _, path := range g.r.Unapplied(g.r.Stashes()[n]) {
				w.entries = append(w.entries, repo.Entry{Path: path, Unstaged: true, Popped: true})
			}
		}
		return
	}
	w.entries, w.stashes[top].applied = append(w.entries, w.stashes[top].entries...), true
	if pop {
		w.stashes = w.stashes[:top]
	}
}

// dropStash looks up the stash with a number, or all of them for what is no number.
func (g gitCall) dropStash(which string) {
	g.dropsStash = true
	w := g.worktreeAt(g.c, g.r, g.r.Root)
	made := slices.DeleteFunc(w.stashes, func(s stash) bool { return len(s.entries) == 0 }) // git makes no empty stash
	slices.Reverse(made)
	n, err := strconv.Atoi(which)
	for i, s := range made {
		for _, e := range s.entries {
			if !s.applied && (err != nil || i == n) {
				g.assessEntry(g.c, "discard", g.r, e, g.r.Root)
			}
		}
	}
	for i, id := range g.r.Stashes() {
		if err == nil && i+len(made) != n || slices.Contains(w.applied, strconv.Itoa(i)) {
			continue
		}
		if files := g.r.Unapplied(id); len(files) > 0 {
			name := "stash@{" + strconv.Itoa(i) + "}"
			g.ask(g.c, "drop "+name+", with changes to "+g.counted(files, "file"),
				"leave it, or keep it as a branch with `git branch NAME "+name+"`")
		}
	}
}
