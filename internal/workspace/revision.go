package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/message"
)

// ErrNoGit is the error for asking about a commit where there can be none.
var ErrNoGit = errors.New("the workspace is not a git repository")

// At returns the last Sync's snapshot with every file that is not ignored as it
// is in a commit, and the changes from there to that snapshot. Before the first
// commit, "HEAD" has no files.
func (w *Workspace) At(rev string) (*Snapshot, []Change, error) {
	w.mu.Lock()
	present, repo, index, limited := w.snapshot, w.git.repo, w.git.index, w.limited
	w.mu.Unlock()
	if repo == nil {
		return nil, nil, ErrNoGit
	}
	if limited != "" {
		return nil, nil, fmt.Errorf("cannot compare with %s: %s", rev, limited)
	}
	tree, err := repo.tree(rev)
	if err != nil {
		return nil, nil, err
	}
	earlier := w.earlierFiles(present, index, tree)
	past := present.With(earlier)
	var changes []Change
	for name := range earlier {
		if before, after := past.File(name), present.File(name); before != after {
			changes = append(changes, Change{Path: name, Before: before, After: after})
		}
	}
	sortChanges(changes)
	return past, changes, nil
}

// earlierFiles returns the versions in tree that differ from the present ones, with nil for those it lacks.
func (w *Workspace) earlierFiles(present *Snapshot, index index, tree map[string]treeEntry) map[string]*File {
	earlier := map[string]*File{}
	for name, e := range tree {
		if !isRegularMode(e.mode) {
			continue
		}
		f := present.File(name)
		if f == nil && !index.files[name].sparse || f != nil && !f.Ignored && !index.holds(f, e.oid) {
			c := &content{size: e.size, objects: w.objects, whereabouts: whereabouts{oid: e.oid}}
			earlier[name] = newVersion(name, e.permissions(), time.Time{}, c)
		}
	}
	var links []*File
	for _, f := range present.Files() {
		if e, ok := tree[f.Path]; !ok || !isRegularMode(e.mode) && f.Mode.IsRegular() {
			earlier[f.Path] = nil
		} else if e.mode == linkMode {
			links = append(links, f)
		}
	}
	// A link is taken to lead where it does now, and so to its target's earlier text.
	for _, link := range links {
		if target, differs := earlier[link.content.target]; target != nil {
			earlier[link.Path] = target.as(link.Path, link.Mode, false)
		} else if differs {
			earlier[link.Path] = nil
		}
	}
	return earlier
}

type treeEntry struct {
	mode, oid string
	size      int64
}

func (e treeEntry) permissions() fs.FileMode {
	if e.mode == "100755" {
		return 0o755
	}
	return 0o644
}

// tree lists the files of a commit.
func (r *repository) tree(rev string) (map[string]treeEntry, error) {
	commit, err := r.commit(rev)
	if err != nil {
		return nil, err
	}
	out, err := r.run("ls-tree", "-r", "-z", "--long", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	tree := map[string]treeEntry{}
	for record := range strings.SplitSeq(out, "\x00") {
		about, name, _ := strings.Cut(record, "\t") // "mode type oid size\tpath"
		if fields := strings.Fields(about); len(fields) == 4 && followable(name) {
			size, _ := strconv.ParseInt(fields[3], 10, 64)
			tree[name] = treeEntry{mode: fields[0], oid: fields[2], size: size}
		}
	}
	return tree, nil
}

// commit returns the id that a revision stands for: the empty tree's if it is an unborn HEAD.
func (r *repository) commit(rev string) (string, error) {
	if rev != "" && rev[0] != '-' && rev[0] != '^' {
		// Two steps, because a suffix would become part of a revision such as ":/text".
		id, err := r.run("rev-parse", "--verify", "--quiet", rev)
		if err != nil && rev == "HEAD" {
			if _, err := r.run("symbolic-ref", "--quiet", "HEAD"); err == nil {
				return r.emptyTree, nil
			}
		}
		if err == nil {
			id, err = r.run("rev-parse", "--verify", "--quiet", strings.TrimSpace(id)+"^{commit}")
		}
		if err == nil {
			return strings.TrimSpace(id), nil
		}
	}
	return "", message.New("%q is not a commit of this repository", rev).
		WithHelp("a shallow clone may lack it; `git fetch --unshallow` brings the rest")
}
