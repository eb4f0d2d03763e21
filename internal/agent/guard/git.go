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

// A gitCall is a git command, with its global options taken in and its own options read.
type gitCall struct {
	*judge
	shell.Options
	c    *shell.Command // its Dir is where git works
	name string
	args []string
	r    *repo.Repo // nil if the folder is unknown, or in no repository
}

// A gitCommand is to a subcommand of git what a program is to any other.
type gitCommand struct {
	valued, idle string
	acts         func(gitCall) // may be nil
}

// gitCommands are those that destroy, save or show something that matters here.
var gitCommands = byName(map[string]gitCommand{
	// These discard what is in a worktree.
	"reset":           {acts: gitCall.reset},
	"checkout switch": {valued: createsBranch, acts: gitCall.checkout},
	"restore":         {valued: "-s --source", idle: "-p --patch", acts: gitCall.restore},
	"clean":           {valued: "-e --exclude", idle: "-n -i --dry-run --interactive", acts: gitCall.clean},
	"rm":              {idle: "-n --dry-run --cached", acts: gitCall.rm},
	"mv":              {idle: "-n --dry-run", acts: gitCall.mv},
	"checkout-index":  {idle: "--prefix", acts: gitCall.checkoutIndex},
	"read-tree":       {acts: gitCall.readTree},
	"worktree":        {valued: "-b -B", acts: gitCall.worktree},
	"submodule":       {valued: "--depth -j --jobs", acts: gitCall.submodule},
	"apply":           {valued: "-p", idle: "--check --stat", acts: func(g gitCall) { g.patch(g.c, g.Options) }},

	// These can leave commits on no branch, or remove such commits for good.
	"branch":     {valued: "-u --set-upstream-to --format --sort --contains --points-at", acts: gitCall.branch},
	"update-ref": {valued: "-m", acts: gitCall.updateRef},
	"reflog":     {idle: "-n --dry-run", acts: gitCall.expire},
	"fetch":      {valued: fetchValued, acts: gitCall.fetch},
	"push":       {valued: "-o --push-option --repo --receive-pack --exec", idle: "-n --dry-run", acts: gitCall.push},

	"merge rebase cherry-pick revert am": {valued: "-m -s -X -F", acts: gitCall.integrate},
	"filter-branch filter-repo":          {idle: "--analyze --dry-run -h --version", acts: gitCall.filterHistory},

	// These save work, or show files.
	"add stage": {idle: "-n -N -p -i --dry-run --intent-to-add --patch", acts: gitCall.add},
	"commit":    {valued: commitValued, idle: "--dry-run", acts: gitCall.commit},
	"stash":     {valued: "-m --message", acts: gitCall.stash},
	"tag":       {valued: "-m -F -u", idle: "-d -l --delete --list", acts: gitCall.tag},
	"diff":      {valued: "--output -S -G", acts: gitCall.diff},
	"grep":      {valued: grepValued + " --threads", idle: gitGrepShowsNoLine, acts: gitCall.grep},
	"archive":   {valued: "--format", acts: func(g gitCall) { g.printed[g.outputName()] = g }},

	"show cat-file blame log": {valued: "-S -G -e -n --grep", acts: gitCall.showFiles},
	otherGitCommands:          {valued: "--format"},
})

// otherGitCommands cannot be aliases, so git need not be asked about them.
const otherGitCommands = `status pull clone init remote config describe rev-list ls-remote ls-tree for-each-ref show-ref symbolic-ref
	shortlog bisect format-patch bundle notes help version lfs merge-base name-rev diff-tree diff-index diff-files
	difftool mergetool range-diff cherry check-ignore check-attr count-objects fsck hash-object update-index write-tree commit-tree
	gc prune sparse-checkout maintenance repack var verify-commit verify-tag whatchanged subtree show-branch rev-parse ls-files`

const (
	createsBranch      = "-b -B -c -C --create --force-create --orphan"
	fetchValued        = "-j -o --jobs --depth --deepen --shallow-since --shallow-exclude --filter --refmap --upload-pack"
	commitValued       = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --cleanup"
	gitGrepShowsNoLine = "-q -c -l -L --quiet --count --name-only --files-with-matches --files-without-match"
)

func (j *judge) git(c *shell.Command, _ shell.Options) shell.Stream {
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
	command, known := gitCommands[g.name]
	if !known {
		return g.alias(o.Values("-c"))
	}
	g.Options = shell.Parse(g.args, command.valued)
	if command.acts != nil && !g.Has(command.idle) {
		command.acts(g)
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
		return g.c.Script(shell.Bash, g.r.Root, script+` "$@"`, g.args)
	case isScript:
		return g.c.Script(shell.Bash, g.c.Dir, script+` "$@"`, g.args)
	}
	return g.c.Script(shell.Bash, g.c.Dir, "git "+text+` "$@"`, g.args)
}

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
	switch {
	case g.r == nil:
	case g.name == "rev-parse" && g.Has("--show-toplevel"):
		return line(g.r.Root)
	case g.name == "rev-parse" && g.Has("--abbrev-ref") && g.Operand(0) == "HEAD", g.name == "branch" && g.Has("--show-current"):
		if g.needsOutput() {
			return line(g.head())
		}
	case g.name == "branch" && g.Has("--merged") && !g.Has("-r -a") && g.needsOutput():
		return lines(g.r.Branches(g.r.Resolve(append(g.Operands, "HEAD")[0])))
	case g.name == "branch" && len(g.args) == 0 && g.needsOutput():
		return lines(g.r.Branches(""))
	case g.name == "ls-files" && g.needsOutput():
		return g.listFiles()
	case g.name == "diff" && g.Has("--name-only") && !g.Has("--diff-filter --relative") && g.needsOutput():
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
			names = append(names, filepath.ToSlash(e.Path[len(g.r.Root)+1:]))
		}
	}
	return lines(names)
}

func (g gitCall) listFiles() shell.Stream {
	var paths []string
	if !g.Has("-o -m -i -d --others --modified --ignored --deleted") {
		paths = g.r.Files("")
	}
	for _, e := range g.r.Status(g.c.Dir) {
		if g.Has("-m --modified") && e.Unstaged || g.Has("-o --others") &&
			(e.Untracked && !g.Has("-i --ignored") || e.Ignored && (g.Has("-i --ignored") || !g.Has("--exclude-standard"))) {
			paths = append(paths, e.Path)
		}
	}
	spec := g.pathspec(g.Operands, g.c.Dir)
	var names []string
	for _, path := range paths {
		if rel, err := filepath.Rel(g.c.Dir, path); err == nil && spec.matches(path) {
			names = append(names, filepath.ToSlash(rel))
		}
	}
	return lines(names)
}
