package undo

import (
	"io"
	"io/fs"
	"os"
)

// changedLinks returns the links that an undo leaves changed, once its files are restored.
func (j *Journal) changedLinks(s selection, redo bool) (paths []name) {
	seen := map[name]bool{}
	for _, c := range s.changes() {
		if c.Link && !redo && !seen[c.Path] && !j.isLinkAsBefore(c) {
			paths = append(paths, c.Path)
		}
		seen[c.Path] = true
	}
	return paths
}

func (j *Journal) isLinkAsBefore(c *change) bool {
	path := j.abs(c.Path)
	link, err := os.Lstat(path)
	if err != nil {
		return c.Before == "" && !c.Lost // there was none
	}
	target, err := os.Stat(path)
	if err != nil || link.Mode()&fs.ModeSymlink == 0 || !target.Mode().IsRegular() || target.Size() > maxText {
		return false
	}
	sum, err := copySum(io.Discard, path)
	return err == nil && sum == c.Before
}
