package guard

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// A worktree is a repository's state at one point of the line.
type worktree struct {
	entries   []repo.Entry
	stashes   []stash  // that the line made, the newest last
	applied   []string // stashes from before the line that it applied
	branch    string   // that the line switched to
	previous  string   // what branch was before that
	kept      []string // revisions that it merged, pushed or gave another name
	committed bool
	loose     []string // branches with a commit of the line's that it has kept nowhere else; "" is the one it began on
	rewritten bool     // it may have taken commits off the branch
	fetched   bool
}

type stash struct {
	entries []repo.Entry
	applied bool
}

// A gitStep is what a git command of the line does to a repository's state.
type gitStep struct {
	step  int
	r     *repo.Repo
	apply func(*worktree)
}

func (g gitCall) record(apply func(*worktree)) {
	if g.r != nil {
		g.gitSteps = append(g.gitSteps, gitStep{g.c.Step, g.r, apply})
	}
}

// worktreeAt gives the state that a command finds. Its entries are those under a path, or none for "".
func (j *judge) worktreeAt(c *shell.Command, r *repo.Repo, scope string) *worktree {
	w := &worktree{}
	if scope != "" {
		w.entries = r.Status(scope)
	}
	for _, s := range j.gitSteps {
		if s.r == r && c.After(s.step) && j.ctx.Err() == nil {
			s.apply(w)
		}
	}
	return w
}

func (g gitCall) state() *worktree { return g.worktreeAt(g.c, g.r, "") }

// head names the branch that is checked out when the command runs.
func (g gitCall) head() string {
	if branch := g.state().branch; branch != "" {
		return branch
	}
	return g.r.Branch()
}

// update changes the entries that a pathspec takes. Ignored ones stay as they are.
func (w *worktree) update(spec pathspec, change func(*repo.Entry)) {
	for i, e := range w.entries {
		if !e.Ignored && spec.matches(e.Path) {
			change(&w.entries[i])
		}
	}
}

// take removes entries, and returns them.
func (w *worktree) take(chosen func(repo.Entry) bool) (taken []repo.Entry) {
	w.entries = slices.DeleteFunc(w.entries, func(e repo.Entry) bool {
		if !chosen(e) {
			return false
		}
		taken = append(taken, e)
		return true
	})
	return taken
}

func isChanged(e repo.Entry) bool { return e.Staged || e.Unstaged }

// A pathspec is the paths that a git command is limited to.
type pathspec struct {
	include, exclude []pathPattern
	scope            string // holds all that it matches
}

type pathPattern struct {
	path string
	glob *regexp.Regexp
}

var magic = lazy.Regexp(`^:(\([^)]*\)|[/!^]*):?`)

// pathspec reads words as git does. With none that include, it takes all under a folder.
func (g gitCall) pathspec(words []string, otherwise string) (spec pathspec) {
	for _, word := range words {
		word = g.c.Slashed(word)
		prefix, dir := magic().FindString(word), g.c.Dir
		if g.r != nil && (strings.Contains(prefix, "/") || strings.Contains(prefix, "top")) {
			dir = g.r.Root
		}
		p := pathPattern{path: filepath.Join(dir, word[len(prefix):])}
		if native := fspath.Native(word); filepath.IsAbs(native) {
			p.path = entry(native)
		} else if shell.Known(p.path) {
			p.path = fspath.Stored(p.path)
		}
		if i := strings.IndexAny(p.path, "*?["+shell.Unknown); i >= 0 && !fspath.Exists(p.path) {
			g.wantsDepth = g.wantsDepth || !shell.Known(word)
			if strings.Contains(prefix, "glob") { // where it also stands for no folder
				p.path = strings.ReplaceAll(p.path, "**"+string(filepath.Separator), "*")
			}
			p.glob, p.path = globExpr(filepath.ToSlash(p.path), 0), filepath.Dir(p.path[:i]+"x")
		}
		if strings.ContainsAny(prefix, "!^") || strings.Contains(prefix, "exclude") {
			spec.exclude = append(spec.exclude, p)
		} else {
			spec.include = append(spec.include, p)
		}
	}
	if len(spec.include) == 0 {
		spec.include = []pathPattern{{path: otherwise}}
	}
	for _, p := range spec.include {
		for spec.scope = cmp.Or(spec.scope, p.path); !fspath.Within(p.path, spec.scope) && spec.scope != filepath.Dir(spec.scope); {
			spec.scope = filepath.Dir(spec.scope)
		}
	}
	return spec
}

// paths is pathspec for the commands that take the whole repository if they are given none.
func (g gitCall) paths(words []string) pathspec {
	if g.r == nil {
		return pathspec{}
	}
	return g.pathspec(words, g.r.Root)
}

func (s pathspec) matches(path string) bool {
	takes := func(p pathPattern) bool {
		return fspath.Within(path, p.path) && (p.glob == nil || p.glob.MatchString(filepath.ToSlash(path)))
	}
	return slices.ContainsFunc(s.include, takes) && !slices.ContainsFunc(s.exclude, takes)
}
