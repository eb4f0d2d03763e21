package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	markAsked(&w.folder(dir).asked)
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

// LeftOut gives the topmost of what lies under dir and is no part of the project: ignored files, and the folders
// that are ignored or are other repositories. It adopts none of them. With "", dir is the root.
func (s *Snapshot) LeftOut(dir string) (files []*File, folders []string) {
	w, prefix := s.workspace, dir+"/"
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, parent := range s.Folders() {
		if dir != "" && parent != dir && !strings.HasPrefix(parent, prefix) || w.folders[parent] == nil {
			continue
		}
		for _, f := range s.stored(parent).files {
			if f.Ignored {
				files = append(files, f)
			}
		}
		for name := range w.folders[parent].subs {
			if sub := path.Join(parent, name); !s.stored(sub).inProject() {
				folders = append(folders, sub)
			}
		}
	}
	slices.Sort(folders)
	return files, folders
}

// Repositories lists, in order, the topmost folders that are worktrees of their own: submodules, clones and linked worktrees.
func (s *Snapshot) Repositories() []string {
	w := s.workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.nested))
}

// Nested reports whether a file lies in one of Repositories.
func (s *Snapshot) Nested(name string) bool {
	w := s.workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	for dir := path.Dir(name); len(w.nested) > 0 && dir != path.Dir(dir); dir = path.Dir(dir) {
		if w.nested[dir] {
			return true
		}
	}
	return false
}
