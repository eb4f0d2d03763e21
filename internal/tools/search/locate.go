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

	"squiggle/internal/message"
	"squiggle/internal/words"
)

// locate checks that a query's path is something that can be searched.
func (s searcher) locate(rel string) (dirEntry, error) {
	if slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
		return dirEntry{}, message.New("%s belongs to git and is never searched", s.show(rel)).
			WithHelp("`git log -S` and `git grep` search the history")
	}
	e, err := lstat(s.root, rel)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return e, message.New("%s does not exist", s.show(rel)).WithHelp("%s", s.suggest(rel))
	case err != nil:
		return e, fmt.Errorf("%s cannot be searched: %w", s.show(rel), errors.Unwrap(err))
	case !e.kind.IsDir() && !e.kind.IsRegular():
		return e, message.New("%s is neither a folder nor a regular file, so it cannot be searched", s.show(rel)).
			WithHelp("send another path, or leave it out")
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

// resemblance scores two paths by their names, and then by their folders. It is 0 unless the names are much alike.
func resemblance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	nameA, nameB := path.Base(a), path.Base(b)
	most := min(2, len(nameA)/2)
	if len(nameA) > len(nameB)+most || len(nameB) > len(nameA)+most {
		return 0
	}
	differing := words.Distance(nameA, nameB)
	if differing > most {
		return 0
	}
	return 10_000*(3-differing) - words.Distance(a, b)
}
