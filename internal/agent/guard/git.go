package guard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

// A gitCall is a git command, with its global options taken in.
type gitCall struct {
	*judge
	c    *shell.Command // its Dir is where git works
	name string
	args []string
	r    *repo.Repo // nil if the folder is unknown, or in no repository
}

// gitCommands are those that destroy, save or show something that matters here.
var gitCommands = map[string]func(gitCall){
	// These discard what is in a worktree.
	"reset": gitCall.reset, "checkout": gitCall.checkout, "switch": gitCall.checkout, "restore": gitCall.restore,
	"clean": gitCall.clean, "rm": gitCall.rm, "mv": gitCall.mv, "checkout-index": gitCall.checkoutIndex, "read-tree": gitCall.readTree,
	"worktree": gitCall.worktree, "submodule": gitCall.submodule, "apply": gitCall.apply,
	"merge": gitCall.integrate, "rebase": gitCall.integrate, "cherry-pick": gitCall.integrate,
	"revert": gitCall.integrate, "am": gitCall.integrate,
	// These can leave commits on no branch, or remove such commits for good.
	"branch": gitCall.branch, "update-ref": gitCall.updateRef, "reflog": gitCall.expire, "fetch": gitCall.fetch, "push": gitCall.push,
	"filter-branch": gitCall.filterHistory, "filter-repo": gitCall.filterHistory,
	// These save work, or show files.
	"add": gitCall.add, "stage": gitCall.add, "commit": gitCall.commit, "stash": gitCall.stash, "tag": gitCall.tag, "diff": gitCall.diff,
	"show": gitCall.show, "cat-file": gitCall.show, "blame": gitCall.show, "log": gitCall.show, "grep": gitCall.grep,
	"archive": func(g gitCall) { g.printed[g.outputName()] = g },
}

// otherGitCommands cannot be aliases, so git need not be asked about them.
const otherGitCommands = `status pull clone init remote config describe rev-list ls-remote ls-tree for-each-ref show-ref symbolic-ref
	shortlog bisect format-patch bundle notes help version lfs merge-base name-rev diff-tree diff-index diff-files
	difftool mergetool range-diff cherry check-ignore check-attr count-objects fsck hash-object update-index write-tree commit-tree
	gc prune sparse-checkout maintenance repack var verify-commit verify-tag whatchanged subtree show-branch`

func (j *judge) git(c *shell.Command) shell.Stream {
	o := shell.ParseLeading(c.Args[1:], "-C -c --git-dir --work-tree --namespace --config-env")
	if len(o.Operands) == 0 || slices.Contains(o.Operands, "--help") {
		return shell.Opaque
	}
	at := *c
	for _, dir := range append(o.Values("-C"), o.Values("--work-tree")...) {
		at.Dir = at.Path(dir)
	}
	at.Dir = followed(at.Dir)
	g := gitCall{judge: j, c: &at, name: o.Operand(0), args: o.From(1)}
	// A folder that is not there yet is a clone or worktree that the line makes.
	if root, ok := fspath.Holding(at.Dir, ""); ok && shell.Known(at.Dir) && j.isFolder(at.Dir) && !j.tree.folders[at.Dir] {
		g.r = j.repo(root)
	}
	j.applyRules(c, append([]string{"git"}, o.Operands...))
	if follow, ok := gitCommands[g.name]; ok {
		follow(g)
	} else if !shell.Among(g.name, otherGitCommands+" rev-parse ls-files") {
		return g.alias(o.Values("-c"))
	}
	return g.output()
}

func (g gitCall) alias(settings []string) shell.Stream {
	key, text := "alias."+strings.ToLower(g.name), ""
	for _, setting := range settings {
		if value, ok := strings.CutPrefix(setting, key+"="); ok {
			text = value
		}
	}
	if text == "" && g.r != nil && shell.Known(g.name) {
		text = repo.Open(g.ctx, g.r.Root).Config(key) // whose failure holds nothing
	}
	switch script, isScript := strings.CutPrefix(text, "!"); {
	case text == "":
		return shell.Opaque
	case isScript && g.r != nil:
		return g.c.Script(g.r.Root, script+` "$@"`, g.args)
	case isScript:
		return g.c.Script(g.c.Dir, script+` "$@"`, g.args)
	}
	return g.c.Script(g.c.Dir, "git "+text+` "$@"`, g.args)
}

func (g gitCall) parse(valued string) shell.Options { return shell.Parse(g.args, valued) }

// look has something looked up, if the repository is one whose work counts.
func (g gitCall) look(lookup func()) {
	switch {
	case !shell.Known(g.c.Dir):
		g.askUnknown(g.c, "discard work in a folder")
	case g.r != nil && g.zoneOf(g.r.Root) != scratch:
		g.later(lookup)
	}
}

// output gives what git prints, where that commonly names the targets of another command.
func (g gitCall) output() shell.Stream {
	o := g.parse("--format")
	switch {
	case g.r == nil:
	case g.name == "rev-parse" && o.Has("--show-toplevel"):
		return line(g.r.Root)
	case g.name == "rev-parse" && o.Has("--abbrev-ref") && o.Operand(0) == "HEAD", g.name == "branch" && o.Has("--show-current"):
		if g.needsOutput() {
			return line(g.head())
		}
	case g.name == "branch" && o.Has("--merged") && !o.Has("-r -a") && g.needsOutput():
		return lines(g.r.Branches(g.r.Resolve(append(o.Operands, "HEAD")[0])))
	case g.name == "branch" && len(g.args) == 0 && g.needsOutput():
		return lines(g.r.Branches(""))
	case g.name == "ls-files" && g.needsOutput():
		return g.listFiles(o)
	case g.name == "diff" && o.Has("--name-only") && !o.Has("--diff-filter --relative") && g.needsOutput():
		return g.listChanged()
	case g.name == "diff" || g.name == "archive":
		return shell.Stream{Text: shell.Unknown, Whole: []string{g.outputName()}}
	}
	return shell.Opaque
}

// outputName stands for what a git command prints, as if that were a file.
func (g gitCall) outputName() string { return shell.Unknown + "git" + strconv.Itoa(g.c.Step) }

// printers lists the git commands of a name whose whole output is in a stream.
func (j *judge) printers(name string, stream shell.Stream) (calls []gitCall) {
	for _, source := range stream.Whole {
		if g, ok := j.printed[source]; ok && g.name == name {
			calls = append(calls, g)
		}
	}
	return calls
}

func (g gitCall) listChanged() shell.Stream {
	spec, shows, uncommitted := g.diffs()
	if !uncommitted {
		return shell.Opaque
	}
	var names []string
	for _, e := range g.r.Status(g.r.Root) {
		if shows(e) && spec.matches(e.Path) {
			names = append(names, e.Path[len(g.r.Root)+1:])
		}
	}
	return lines(names)
}

func (g gitCall) listFiles(o shell.Options) shell.Stream {
	var paths []string
	if !o.Has("-o -m -i -d --others --modified --ignored --deleted") {
		paths = g.r.Files("")
	}
	for _, e := range g.r.Status(g.c.Dir) {
		if o.Has("-m --modified") && e.Unstaged || o.Has("-o --others") &&
			(e.Untracked && !o.Has("-i --ignored") || e.Ignored && (o.Has("-i --ignored") || !o.Has("--exclude-standard"))) {
			paths = append(paths, e.Path)
		}
	}
	spec := g.pathspec(o.Operands, g.c.Dir)
	var names []string
	for _, path := range paths {
		if rel, err := filepath.Rel(g.c.Dir, path); err == nil && spec.matches(path) {
			names = append(names, rel)
		}
	}
	return lines(names)
}
