package search

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// locate checks that a query's path is something that can be searched.
func (s searcher) locate(rel string) (dirEntry, error) {
	if slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
		return dirEntry{}, fmt.Errorf("%s belongs to git and is never searched\nhelp: `git log -S` and `git grep` search the history", s.show(rel))
	}
	e, err := lstat(s.root, rel)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return e, fmt.Errorf("%s does not exist\nhelp: %s", s.show(rel), s.suggest(rel))
	case err != nil:
		return e, fmt.Errorf("%s cannot be searched: %w", s.show(rel), errors.Unwrap(err))
	case !e.kind.IsDir() && !e.kind.IsRegular():
		return e, fmt.Errorf("%s is neither a folder nor a regular file, so it cannot be searched\nhelp: send another path, or leave it out", s.show(rel))
	}
	return e, nil
}

func lstat(root, rel string) (dirEntry, error) {
	info, err := os.Lstat(onDisk(root, rel))
	if err != nil {
		return dirEntry{}, err
	}
	return dirEntry{rel, info.Mode().Type()}, nil
}

// suggest says what to send in place of a path that does not exist.
func (s searcher) suggest(missing string) string {
	if strings.ContainsAny(missing, "*?{") {
		return "path names one file or folder; send a pattern of names as glob"
	}
	best, bestScore, previous := "", 0, ""
	for _, f := range s.tree.files("") {
		// Each folder is tried with the first visible file in it.
		if s.hides(f) {
			continue
		}
		for p := f.path; p != "" && !strings.HasPrefix(previous, p+"/"); p = parent(p) {
			if score := resemblance(missing, p); score > bestScore {
				best, bestScore = p, score
			}
		}
		previous = f.path
	}
	if best == "" {
		return "leave out path to search everywhere, or find a file by its name with glob alone"
	}
	return fmt.Sprintf("the closest is %s; send that as path, or leave path out", s.show(best))
}

// resemblance scores two paths by how much they share at their two ends. It is 0 unless their last
// elements are much alike.
func resemblance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	nameA, nameB := path.Base(a), path.Base(b)
	differing := max(len(nameA), len(nameB)) - sharedEnds(nameA, nameB)
	if differing > 2 || 2*differing > len(nameA) {
		return 0
	}
	return 1000*(3-differing) + sharedEnds(a, b)
}

// sharedEnds returns the length of what a and b have in common at the start and at the end.
func sharedEnds(a, b string) int {
	most, head, tail := min(len(a), len(b)), 0, 0
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}
