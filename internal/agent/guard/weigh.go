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

// weigh looks up what is lost with all that was at or under a path.
func (j *judge) weigh(c *shell.Command, verb, path string) {
	info, err := os.Lstat(path)
	if err != nil || j.tree.kept(path) {
		return
	}
	switch j.zoneOf(path) {
	case vital:
		j.askVital(c, path)
	case outside:
		if holdsData(info) || info.IsDir() {
			j.askOutside(c, verb, path)
		}
	case inside:
		if holdsData(info) || info.IsDir() {
			j.weighInside(c, verb, path)
		}
	}
}

func holdsData(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() > 0 }

// gitsOwn are the parts of .git that cannot be made again.
const gitsOwn = "objects refs reftable logs modules worktrees lfs HEAD index config packed-refs"

func (j *judge) weighInside(c *shell.Command, verb, path string) {
	root, ok := fspath.Holding(path, "")
	if !ok || root == j.home && root != j.root {
		j.weighUnversioned(c, verb, path)
		return
	}
	rel := filepath.ToSlash(strings.TrimPrefix(path, root))
	switch part, inGit := strings.CutPrefix(rel+"/", "/.git/"); {
	case inGit && part == "" && !fspath.SameRepository(root, j.root):
		j.weighHistory(c, root)
	case path == j.root, inGit && part == "", rel == "" && isDir(filepath.Join(root, ".git")) && fspath.SameRepository(root, j.root):
		j.ask(c, verb+" "+j.show(filepath.Join(root, ".git"))+", and with it the repository's history, branches and stashes", "name only what should go")
	case inGit:
		if first, _, _ := strings.Cut(part, "/"); shell.Among(first, gitsOwn) && !strings.HasSuffix(path, ".lock") {
			j.ask(c, verb+" "+j.show(path)+", which is part of the repository's history", "use a git command")
		}
	case rel == "":
		j.weighRepository(c, verb, root)
	case !isLitter(rel, false):
		j.weighFiles(c, verb, j.repo(root), path)
	}
}

// weighFiles looks up the work at or under a path of a repository.
func (j *judge) weighFiles(c *shell.Command, verb string, r *repo.Repo, path string) {
	for _, e := range j.entriesNear(c, r, path) {
		if e.Ignored && e.Folder && fspath.Within(path, e.Path) {
			if isDir(path) && isGenerated(e.Path) && !exists(filepath.Join(path, ".git")) {
				continue
			}
			e.Path, e.Folder = path, isDir(path)
		}
		// What is staged stays in the index, unless that goes too.
		if fspath.Within(e.Path, path) && (e.Unstaged || e.Untracked || e.Ignored || e.Staged && path == r.Root) && !j.tree.kept(e.Path) {
			j.weighEntry(c, verb, r, e, path)
		}
	}
	for _, dir := range r.Submodules() {
		if fspath.Within(dir, path) {
			j.weighRepository(c, verb, dir)
		}
	}
}

// maxScopes is how many paths are asked about one by one, before the whole status is cheaper.
const maxScopes = 4

// A moment names the state of a repository that some commands share.
type moment struct {
	r    *repo.Repo
	step int
}

// entriesNear gives at least the entries at, under and above a path.
func (j *judge) entriesNear(c *shell.Command, r *repo.Repo, path string) []repo.Entry {
	if len(j.lookups) <= maxScopes {
		return j.worktreeAt(c, r, path).entries
	}
	byPath := func(e repo.Entry, path string) int { return strings.Compare(e.Path, path) }
	key := moment{r, min(len(j.gitSteps), 1) * c.Step}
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

// weighEntry counts an entry as lost if it is work of anyone but the agent. target is the file or folder that the command
// aims at. Undo keeps no secret, so the agent may clear away one that it made, but not sweep it up with a part of the project.
func (j *judge) weighEntry(c *shell.Command, verb string, r *repo.Repo, e repo.Entry, target string) {
	switch {
	case e.Folder && exists(filepath.Join(e.Path, ".git")):
		if e.Path != r.Root {
			j.weighRepository(c, verb, e.Path)
		}
	case e.Folder:
		j.weighIgnoredFolder(c, verb, r, e.Path)
	case e.Ignored && !j.isPrecious(e.Path), e.New && isLitter(strings.TrimPrefix(e.Path, r.Root), false):
	case !e.Popped && j.isOwn(e.Path) && (!j.isPrecious(e.Path) || e.Path == target || !r.Tracks(target)), j.tree.copied(e.Path, c):
	default:
		if info, err := os.Lstat(e.Path); !e.Untracked && !e.Ignored || err == nil && holdsData(info) {
			j.lose(c, verb, r, e)
		}
	}
}

func (j *judge) isOwn(path string) bool {
	rel, err := filepath.Rel(j.root, path)
	return j.scope.Own != nil && err == nil && filepath.IsLocal(rel) && j.scope.Own(filepath.ToSlash(rel))
}

// weighRepository looks up a repository, submodule or worktree that goes as a whole.
func (j *judge) weighRepository(c *shell.Command, verb, root string) {
	j.weighFiles(c, verb, j.repo(root), root)
	j.weighHistory(c, root)
}

func (j *judge) weighHistory(c *shell.Command, root string) {
	if !isDir(filepath.Join(root, ".git")) {
		return // its history is kept elsewhere
	}
	r := j.repo(root)
	if only := r.Only("--all", "--remotes", "--tags"); len(only) > 0 && r.Resolve("FETCH_HEAD") != r.Resolve("HEAD") {
		j.ask(c, "delete the repository "+j.show(root)+", with "+commits(only)+" on no remote", "push them first, or move the folder aside")
	}
}

// weighUnversioned looks up files that no repository holds.
func (j *judge) weighUnversioned(c *shell.Command, verb, top string) {
	j.walk(top, func(path string, d fs.DirEntry) error {
		skip := isLitter(strings.TrimPrefix(path, j.root), true)
		if d.IsDir() && !skip && exists(filepath.Join(path, ".git")) {
			j.weighRepository(c, verb, path)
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
