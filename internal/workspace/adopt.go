package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A firstListing is the listing that a folder had when it came into view. It
// answers for the snapshots up to its generation, which never read the folder.
type firstListing struct {
	generation int
	listing    *listing
}

// firstSeen answers for a folder that the snapshot of this generation lacks.
func (w *Workspace) firstSeen(dir string, generation int) *listing {
	if !followable(dir) {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.adopt(dir)
	for _, s := range w.firstListings[dir] {
		if generation <= s.generation {
			markAsked(s.listing.asked)
			return s.listing
		}
	}
	return nil
}

// adopt starts to follow a folder that the walk does not enter. The folder need not exist.
func (w *Workspace) adopt(dir string) {
	if f := w.folders[dir]; w.closed || f != nil && f.listing != nil || !w.beyondWalk(dir) {
		return
	}
	w.folder(dir).ask()
	var todo scanQueue
	todo.whole(dir).quiet = true
	w.refresh(&todo)
}

// beyondWalk reports whether the walk would leave out a folder that it has not
// entered so far. If not, the folder is absent or new, and a Sync will tell.
func (w *Workspace) beyondWalk(dir string) bool {
	if w.limited != "" {
		return true
	}
	entrance := dir // the first folder on the way that is not walked
	for entrance != "." && !w.folders[path.Dir(entrance)].walked() {
		entrance = path.Dir(entrance)
	}
	if entrance == "." {
		return false
	}
	if f := w.folders[entrance]; f != nil && (f.dormant || f.listing != nil) {
		return true
	}
	if !w.git.index.folders[dir] && w.rulesAbove(entrance).ignores(dir, true) {
		return true
	}
	if info, err := os.Lstat(w.abs(entrance)); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return err == nil
	}
	_, err := os.Lstat(w.abs(path.Join(entrance, ".git")))
	return err == nil && !w.git.index.folders[entrance]
}

// followable reports whether a path is clean, stays in the workspace and keeps out of .git.
func followable(name string) bool {
	if name != path.Clean(name) || !filepath.IsLocal(filepath.FromSlash(name)) {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(part, ".git") {
			return false
		}
	}
	return true
}
