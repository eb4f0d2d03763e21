package guard

import (
	"path/filepath"
	"slices"

	"squiggle/internal/fspath"
	"squiggle/internal/shell"
)

// A tree is where the line has so far put the files that were there before it.
type tree struct {
	gone    map[string]bool // no longer has what it had
	copies  []duplicate
	written map[string]shell.Stream // files that the line made
	folders map[string]bool         // folders that it made
}

// A duplicate says that what was at or under from is now at to.
type duplicate struct {
	from, to string
	step     int
	holes    []string // removed from it since, by their first names
}

func newTree() tree {
	return tree{gone: map[string]bool{}, written: map[string]shell.Stream{}, folders: map[string]bool{}}
}

// under reports whether a path or a folder above it is in a set.
func under(set map[string]bool, path string) bool {
	for ; len(set) > 0 && !set[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return len(set) > 0
}

// contents says where the things now at or under a path came from.
func (t *tree) contents(path string) (found []duplicate) {
	if !under(t.gone, path) && fspath.Exists(path) {
		found = append(found, duplicate{from: path, to: path})
	}
	for _, d := range t.copies {
		if fspath.Within(d.to, path) {
			found = append(found, d)
		} else if fspath.Within(path, d.to) {
			found = append(found, duplicate{from: d.from + path[len(d.to):], to: path, holes: d.holes})
		}
	}
	return found
}

// maxCopies keeps a line that copies copies from growing without end.
const maxCopies = 10_000

func (t *tree) copy(step int, from, to string) {
	for _, d := range t.contents(from) {
		if len(t.copies) < maxCopies {
			t.copies = append(t.copies, duplicate{d.from, to + d.to[len(from):], step, slices.Clip(d.holes)})
		}
	}
	if content, ok := t.written[from]; ok {
		t.written[to] = content
	}
}

// remove empties a path, and returns the first names of what was there.
func (t *tree) remove(path string) (origins []string) {
	for _, d := range t.contents(path) {
		origins = append(origins, d.from)
	}
	t.gone[path] = true
	delete(t.written, path)
	t.copies = slices.DeleteFunc(t.copies, func(d duplicate) bool { return fspath.Within(d.to, path) })
	for i, d := range t.copies {
		if fspath.Within(path, d.to) {
			t.copies[i].holes = append(d.holes, d.from+path[len(d.to):])
		}
	}
	return origins
}

// copied reports whether a copy that was made before c outlasts the line. A nil c takes any copy.
func (t *tree) copied(path string, c *shell.Command) bool {
	return slices.ContainsFunc(t.copies, func(d duplicate) bool {
		return fspath.Within(path, d.from) && (c == nil || c.After(d.step)) &&
			!slices.ContainsFunc(d.holes, func(hole string) bool { return fspath.Within(path, hole) || fspath.Within(hole, path) })
	})
}

// moved reports whether what was at a name has gone to another already.
func (t *tree) moved(from, to string) bool {
	_, again := t.written[from]
	return t.gone[from] && !again && slices.ContainsFunc(t.copies, func(d duplicate) bool { return d.from == from && d.to == to })
}

// kept reports whether what was at a path is still somewhere at the end of the line.
func (t *tree) kept(path string) bool { return !under(t.gone, path) || t.copied(path, nil) }
