package search

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/message"
)

// maxBraces bounds the groups of alternatives in a glob, since matching tries every combination.
const maxBraces = 8

// globs choose files as ripgrep's --glob does: the last one that matches decides, and if any
// includes, then a file that none matches is out.
type globs struct {
	list  []glob
	under string // Query.Path and a slash; a glob may be relative to it, or to the root
	fold  bool
}

type glob struct {
	pattern  string
	exclude  bool // began with "!"
	anchored bool // had a slash before its end; otherwise it is about names at any depth
	folders  bool // ended with a slash
}

func parseGlobs(q Query, root string) (globs, error) {
	g := globs{under: q.Path + "/", fold: q.IgnoreCase && q.Pattern == ""}
	for _, text := range splitGlobs(q.Glob) {
		var one glob
		text, one.exclude = strings.CutPrefix(text, "!")
		text, one.folders = strings.CutSuffix(text, "/")
		one.anchored = strings.Contains(text, "/")
		for _, prefix := range []string{filepath.ToSlash(root) + "/", "./", "/"} {
			text = strings.TrimPrefix(text, prefix)
		}
		if text == "" || !doublestar.ValidatePattern(text) || strings.Count(text, "{") > maxBraces {
			return g, message.New("%s is not a valid glob", quote(q.Glob)).
				WithHelp(`close each [ and {, and use at most %d of {; `+
					`these are globs: "*.go", "src/**/*.{ts,tsx}", "*.go !*_test.go"`, maxBraces)
		}
		one.pattern = text
		if g.fold {
			one.pattern = strings.ToLower(text)
		}
		g.list = append(g.list, one)
	}
	return g, nil
}

// splitGlobs cuts a list at commas, and at spaces unless they look like part of a name.
func splitGlobs(text string) (all []string) {
	isWord := func(part string) bool { return !strings.ContainsAny(part, "*!.") && !strings.HasSuffix(part, "/") }
	for _, item := range splitOutsideBrackets(text, ',') {
		if parts := splitOutsideBrackets(item, ' '); slices.ContainsFunc(parts, isWord) {
			all = append(all, strings.TrimSpace(item))
		} else {
			all = append(all, parts...)
		}
	}
	return all
}

func splitOutsideBrackets(text string, separator byte) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(parts, text[start:]), func(part string) bool { return part == "" })
}

func (g globs) allow(path string) bool {
	if len(g.list) == 0 {
		return true
	}
	local, isUnder := strings.CutPrefix(path, g.under)
	if g.fold {
		path, local = strings.ToLower(path), strings.ToLower(local)
	}
	includes := false
	for _, one := range slices.Backward(g.list) {
		if one.covers(path) || isUnder && one.anchored && one.covers(local) {
			return !one.exclude
		}
		includes = includes || !one.exclude
	}
	return !includes
}

// covers reports whether g matches the file at path or, where that counts, a folder above it.
func (g glob) covers(path string) bool {
	if !g.folders && g.matches(path) {
		return true
	}
	if g.folders || g.exclude {
		for dir := parent(path); dir != ""; dir = parent(dir) {
			if g.matches(dir) {
				return true
			}
		}
	}
	return false
}

func (g glob) matches(path string) bool {
	if !g.anchored {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return doublestar.MatchUnvalidated(g.pattern, path)
}

// parent returns the folder that holds path, which is "" at the top.
func parent(path string) string {
	return path[:max(strings.LastIndexByte(path, '/'), 0)]
}
