package declared

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"squiggle/lint"
)

// Markers name files that may be in any folder. Each is a base name, in which "*" stands for any text, or a path
// from that folder. After a colon comes a text that the file has to contain.
type Markers []string

// Match reports whether a file has the name of a marker.
func (m Markers) Match(file string) bool {
	base := path.Base(file)
	return slices.ContainsFunc(m, func(marker string) bool {
		name, _, _ := strings.Cut(marker, ":")
		folder, pattern := path.Split(name)
		return matchBase(pattern, base) && (folder == "" || strings.HasSuffix("/"+file, "/"+folder+base))
	})
}

// matchBase is path.Match, which is slow for the plain names that most markers are.
func matchBase(pattern, base string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == base
	}
	ok, _ := path.Match(pattern, base)
	return ok
}

// Nearest finds the closest folder with a marker, beside a file or above it, and that marker.
func (m Markers) Nearest(tree lint.Tree, file string) (dir, found string, ok bool) {
	for _, dir := range lint.Parents(file) {
		for _, marker := range m {
			if found, ok := find(tree, dir, marker); ok {
				return dir, found, true
			}
		}
	}
	return ".", "", false
}

// Above reports whether there is a marker beside a file or above it.
func (m Markers) Above(tree lint.Tree, file string) bool {
	_, _, ok := m.Nearest(tree, file)
	return ok
}

func find(tree lint.Tree, dir, marker string) (string, bool) {
	name, text, _ := strings.Cut(marker, ":")
	for _, f := range tree.List(path.Join(dir, path.Dir(name))) {
		if !matchBase(path.Base(name), path.Base(f.Path)) {
			continue
		}
		if text == "" {
			return f.Path, true
		}
		if data, _ := tree.Read(f.Path); bytes.Contains(data, []byte(text)) {
			return f.Path, true
		}
	}
	return "", false
}

// Project gives the folder to run in for a file, if the tool applies there.
func (t *Tool) Project(tree lint.Tree, file string) (dir string, ok bool) {
	dir, _, ok = t.Requires.Nearest(tree, file)
	if !ok && len(t.Requires) > 0 || t.Unless.Above(tree, file) {
		return "", false
	}
	if root, _, found := t.Roots.Nearest(tree, file); found {
		return root, true
	}
	return dir, true
}
