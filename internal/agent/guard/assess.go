package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

// assess looks up what is lost with all that was at or under a path.
func (j *judge) assess(c *shell.Command, verb, path string) {
	info, err := os.Lstat(path)
	if err != nil || j.tree.kept(path) {
		return
	}
	switch z := j.zoneOf(path); {
	case z == vital:
		j.askVital(c, path)
	case !holdsData(info) && !info.IsDir():
	case z == outside:
		j.askOutside(c, verb, path)
	case z == inside:
		j.assessInside(c, verb, path)
	}
}

func holdsData(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() > 0 }

// gitData are the parts of .git that cannot be made again.
const gitData = "objects refs reftable logs modules worktrees lfs HEAD index config packed-refs"

func (j *judge) assessInside(c *shell.Command, verb, path string) {
	root, ok := fspath.Holding(path, "")
	if !ok || root == j.home && root != j.root {
		j.assessUnversioned(c, verb, path)
		return
	}
	rel := filepath.ToSlash(strings.TrimPrefix(path, root))
	switch part, inGit := strings.CutPrefix(rel+"/", "/.git/"); {
	case inGit && part == "" && !fspath.SameRepository(root, j.root):
		j.assessHistory(c, root)
	case path == j.root, inGit && part == "", rel == "" && fspath.IsDir(filepath.Join(root, ".git")) && fspath.SameRepository(root, j.root):
		j.ask(c, verb+" "+j.show(filepath.Join(root, ".git"))+", and with it the repository's history, branches and stashes",
			"name only what should go")
	case inGit:
		if first, _, _ := strings.Cut(part, "/"); shell.Among(first, gitData) && !strings.HasSuffix(path, ".lock") {
			j.ask(c, verb+" "+j.show(path)+", which is part of the repository's history", "use a git command")
		}
	case rel == "":
		j.assessRepository(c, verb, root)
	case !isArtifact(rel, false):
		j.assessFiles(c, verb, j.repo(root), path)
	}
}

// assessFiles looks up the work at or under a path of a repository.
func (j *judge) assessFiles(c *shell.Command, verb string, r *repo.Repo, path string) {
	for _, e := range j.entriesNear(c, r, path) {
		if e.Ignored && e.Folder && fspath.Within(path, e.Path) {
			if fspath.IsDir(path) && isGenerated(e.Path) && !isRepository(path) {
				continue
			}
			e.Path, e.Folder = path, fspath.IsDir(path)
		}
		// What is staged stays in the index, unless that goes too.
		if fspath.Within(e.Path, path) && (e.Unstaged || e.Untracked || e.Ignored || e.Staged && path == r.Root) && !j.tree.kept(e.Path) {
			j.assessEntry(c, verb, r, e, path)
		}
	}
	for _, dir := range r.Submodules() {
		if fspath.Within(dir, path) {
			j.assessRepository(c, verb, dir)
		}
	}
}

// maxScopes is how many paths are asked about one by one, before the whole status is cheaper.
const maxScopes = 4

// A statusKey names the state of a repository that some commands share.
type statusKey struct {
	r    *repo.Repo
	step int
}

// entriesNear gives at least the entries at, under and above a path.
func (j *judge) entriesNear(c *shell.Command, r *repo.Repo, path string) []repo.Entry {
	if len(j.lookups) <= maxScopes {
		return j.worktreeAt(c, r, path).entries
	}
	byPath := func(e repo.Entry, path string) int { return strings.Compare(e.Path, path) }
	key := statusKey{r, min(len(j.gitSteps), 1) * c.Step}
	all, ok := j.sorted[key]
	if !ok {
		all = j.worktreeAt(c, r, r.Root).entries
		slices.SortFunc(all, func(a, b repo.Entry) int { return byPath(a, b.Path) })
		j.sorted[key] = all
	}
	from, _ := slices.BinarySearchFunc(all, path, byPath)
	to, _ := slices.BinarySearchFunc(all, path+"\xff", byPath)
	near := slices.Clone(all[from:to])
	for dir := filepath.Dir(path); len(dir) > len(r.Root); dir = filepath.Dir(dir) {
		if i, found := slices.BinarySearchFunc(all, dir, byPath); found {
			near = append(near, all[i])
		}
	}
	return near
}

// assessEntry counts an entry as lost if it is work of anyone but the agent. target is the file or folder that the command
// aims at. Undo keeps no secret, so the agent may clear away one that it made, but not sweep it up with a part of the project.
func (j *judge) assessEntry(c *shell.Command, verb string, r *repo.Repo, e repo.Entry, target string) {
	switch {
	case e.Folder && isRepository(e.Path):
		if e.Path != r.Root {
			j.assessRepository(c, verb, e.Path)
		}
	case e.Folder:
		j.assessIgnoredFolder(c, verb, r, e.Path)
	case e.Ignored && !j.isPrecious(e.Path), e.New && isArtifact(strings.TrimPrefix(e.Path, r.Root), false):
	case !e.Popped && j.isOwn(e.Path) && (!j.isPrecious(e.Path) || e.Path == target || !r.Tracks(target)), j.tree.copied(e.Path, c):
	default:
		if info, err := os.Lstat(e.Path); !e.Untracked && !e.Ignored || err == nil && holdsData(info) {
			j.lose(c, verb, r, e)
		}
	}
}

func (j *judge) isOwn(path string) bool {
	rel, ok := fspath.Rel(j.root, path)
	return j.scope.Own != nil && ok && j.scope.Own(rel)
}

// assessRepository looks up a repository, submodule or worktree that goes as a whole.
func (j *judge) assessRepository(c *shell.Command, verb, root string) {
	j.assessFiles(c, verb, j.repo(root), root)
	j.assessHistory(c, root)
}

func (j *judge) assessHistory(c *shell.Command, root string) {
	if !fspath.IsDir(filepath.Join(root, ".git")) {
		return // its history is kept elsewhere
	}
	r := j.repo(root)
	if only := r.Only("--all", "--remotes", "--tags"); len(only) > 0 && r.Resolve("FETCH_HEAD") != r.Resolve("HEAD") {
		j.ask(c, "delete the repository "+j.show(root)+", with "+commits(only)+" on no remote", "push them first, or move the folder aside")
	}
}

// assessUnversioned looks up files that no repository holds.
func (j *judge) assessUnversioned(c *shell.Command, verb, top string) {
	j.walk(top, func(path string, d fs.DirEntry) error {
		skip := isArtifact(strings.TrimPrefix(path, j.root), true)
		if d.IsDir() && !skip && isRepository(path) {
			j.assessRepository(c, verb, path)
			skip = true
		}
		if d.IsDir() && skip {
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil && holdsData(info) && !skip && !j.tree.kept(path) && !j.isOwn(path) {
			j.lose(c, verb, nil, repo.Entry{Path: path, Ignored: true})
		}
		return nil
	})
}

// A loss is the work that one statement would destroy.
type loss struct {
	c       *shell.Command
	verb    string
	entries []repo.Entry
	holders map[string]*repo.Repo // by path; nil outside a repository
}

func (j *judge) lose(c *shell.Command, verb string, r *repo.Repo, e repo.Entry) {
	i := slices.IndexFunc(j.losses, func(l *loss) bool { return l.c.Source == c.Source && l.verb == verb })
	if i < 0 {
		i, j.losses = len(j.losses), append(j.losses, &loss{c: c, verb: verb, holders: map[string]*repo.Repo{}})
	}
	l := j.losses[i]
	if _, seen := l.holders[e.Path]; !seen {
		l.entries, l.holders[e.Path] = append(l.entries, e), r
	}
}

// dropSaved takes from a loss the files whose content git has elsewhere, and reports whether any are left.
func (j *judge) dropSaved(l *loss) bool {
	paths := map[*repo.Repo][]string{}
	for _, e := range l.entries {
		if !e.Ignored && !e.Popped {
			paths[l.holders[e.Path]] = append(paths[l.holders[e.Path]], e.Path)
		}
	}
	for r, list := range paths {
		saved := r.Saved(list, !j.dropsStash)
		l.entries = slices.DeleteFunc(l.entries, func(e repo.Entry) bool { return saved[e.Path] })
	}
	return len(l.entries) > 0
}
