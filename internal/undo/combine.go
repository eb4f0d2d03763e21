package undo

import (
	"io/fs"
	"os"
	"path/filepath"

	"squiggle/internal/blob"
)

// A netChange is all that some steps did to one file.
type netChange struct {
	change
	interrupted bool // someone else changed the file between two of the steps
}

// combine leaves out changes to links.
func combine(steps []step) []*netChange {
	var all []*netChange
	byPath := map[string]*netChange{}
	for _, s := range steps {
		for _, c := range s.Changes {
			switch n := byPath[c.Path]; {
			case c.Link:
			case n == nil:
				byPath[c.Path] = &netChange{change: c}
				all = append(all, byPath[c.Path])
			default:
				n.add(c)
			}
		}
	}
	return all
}

func (n *netChange) add(c change) {
	// The same change told twice hides nobody's work.
	repeated := c.Before == n.Before && c.After == n.After && c.Before != c.After
	n.interrupted = n.interrupted || c.Before != n.After && !repeated
	if !repeated && n.AfterMode != nil && *n.AfterMode != c.Mode {
		n.Mode = c.Mode // someone else set it between the steps, so it stays
	}
	n.After, n.AfterMode, n.Lost = c.After, c.AfterMode, n.Lost || c.Lost
	n.Brought, n.Secret = n.Brought || c.Brought, n.Secret || c.Secret
}

// changesMode reports whether the file is there before and after, with another mode.
func (n *netChange) changesMode() bool {
	return n.Before != "" && n.AfterMode != nil && *n.AfterMode != n.Mode
}

// changedLinks returns the links that are not as they were before steps, whose files have been restored.
func (j *Journal) changedLinks(steps []step) (paths []string) {
	seen := map[string]bool{}
	for _, s := range steps {
		for _, c := range s.Changes {
			if c.Link && !seen[c.Path] && !j.isLinkAsBefore(c) {
				paths = append(paths, c.Path)
			}
			seen[c.Path] = true
		}
	}
	return paths
}

func (j *Journal) isLinkAsBefore(c change) bool {
	path := filepath.Join(j.root, filepath.FromSlash(c.Path))
	link, err := os.Lstat(path)
	if err != nil {
		return c.Before == "" && !c.Lost // there was none
	}
	target, err := os.Stat(path)
	if err != nil || link.Mode()&fs.ModeSymlink == 0 || !target.Mode().IsRegular() || target.Size() > int64(j.limits.fileBytes) {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && blob.Sum(text) == c.Before
}
