package workspace

import (
	"path"
	"strings"
)

// A scanQueue lists the folders to scan. They are grouped by depth, because a
// folder's status and ignore rules follow from its parent's.
type scanQueue struct {
	levels []map[string]*task
}

// A task is the scan of one folder.
type task struct {
	dir   string
	names map[string]bool // the entries to look at, unless whole
	whole bool            // look at all of it, and at all below it
	gone  bool            // its parent no longer has it
	quiet bool            // what it holds was there all along, and so is no change
}

func (a *scanQueue) task(dir string) *task {
	depth := 0
	if dir != "." {
		depth = 1 + strings.Count(dir, "/")
	}
	for len(a.levels) <= depth {
		a.levels = append(a.levels, map[string]*task{})
	}
	t := a.levels[depth][dir]
	if t == nil {
		t = &task{dir: dir, names: map[string]bool{}}
		a.levels[depth][dir] = t
	}
	return t
}

// whole asks for a scan of a folder and all below it.
func (a *scanQueue) whole(dir string) *task {
	t := a.task(dir)
	t.whole = true
	return t
}

// entry asks for a look at one path, be it a file or a folder.
func (a *scanQueue) entry(name string) {
	if name == "." {
		a.whole(".")
		return
	}
	t, base := a.task(path.Dir(name)), path.Base(name)
	t.names[base] = true
	if base == ".gitignore" || base == ".git" {
		t.whole = true
	}
}

// next removes and returns up to limit tasks, none of them below another.
func (a *scanQueue) next(limit int) []*task {
	for _, level := range a.levels {
		var batch []*task
		for dir, t := range level {
			delete(level, dir)
			batch = append(batch, t)
			if len(batch) == limit {
				break
			}
		}
		if len(batch) > 0 {
			return batch
		}
	}
	return nil
}
