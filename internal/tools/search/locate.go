package search

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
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
	visible := map[string]bool{} // files, and the folders above them
	for _, f := range s.choose(request{}, s.listed) {
		for p := f.path; p != "" && !visible[p]; p = parent(p) {
			visible[p] = true
		}
	}
	similar := words.SimilarPaths(missing, maps.Keys(visible))
	if len(similar) == 0 {
		return "leave out path to search everywhere, or find a file by its name with glob alone"
	}
	return fmt.Sprintf("the closest is %s; send that as path, or leave path out", s.show(similar[0]))
}
