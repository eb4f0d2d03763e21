package workspace

import (
	"slices"
	"strconv"
	"strings"
)

// stashDepth is how many of the latest stashes are read.
const stashDepth = 8

// A Stash has, by path, the ids of the blobs that git's stash holds. That of a deletion is "".
type Stash map[string][]string

// Stash reads git's stash. It is empty if that fails.
func (w *Workspace) Stash() Stash {
	w.mu.Lock()
	repo := w.git.repo
	w.mu.Unlock()
	if repo == nil {
		return nil
	}
	out, _ := repo.run("rev-list", "--walk-reflogs", "--parents", "--max-count="+strconv.Itoa(stashDepth), "refs/stash", "--")
	stash := Stash{}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line) // the stash, its base, its index, and perhaps its untracked files
		if len(ids) < 3 {
			continue
		}
		blobs := repo.placedBy(move{from: ids[1], to: ids[0]})
		if len(ids) > 3 {
			blobs = append(blobs, repo.placedBy(move{from: repo.emptyTree, to: ids[3]})...)
		}
		for _, b := range blobs {
			stash[b.path] = append(stash[b.path], b.oid)
		}
	}
	return stash
}

// Holds reports whether a change leaves its file just as it was stashed.
func (s Stash) Holds(c Change) bool {
	oids := s[c.Path]
	if c.After == nil || len(oids) == 0 {
		return slices.Contains(oids, "")
	}
	text, err := c.After.Text()
	return err == nil && slices.ContainsFunc(oids, func(oid string) bool { return isBlob(text, oid) })
}
