package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/git-pkgs/gitignore"

	"squiggle/internal/fspath"
)

// A selection says which of the files under a folder a search looks into.
type selection struct {
	hidden, ignored, links bool // it takes those too
	tracked                bool // it takes only what git has
	ignoreFiles            bool // .rgignore and .ignore come before git's rules
	depth                  int  // 0 is any

	dir       string // where globs with a slash start
	globs     []glob // the last that matches decides
	onlyGlobs bool   // a file that none matches is left out
	globsWin  bool   // one that matches brings in what is hidden or ignored

	types, notTypes []string  // ripgrep's
	pathspec        *pathspec // git's
}

// A glob takes files or folders in, or leaves them out.
type glob struct {
	pattern        string
	out, anyCase   bool
	files, folders bool
}

// addGlob takes in a glob of ripgrep's, which is a line of a .gitignore with the meaning of "!" reversed.
func (s *selection) addGlob(text string, anyCase bool) {
	text, out := strings.CutPrefix(text, "!")
	text, onlyFolders := strings.CutSuffix(text, "/")
	s.globs, s.onlyGlobs = append(s.globs, glob{text, out, anyCase, !onlyFolders, true}), s.onlyGlobs || !out
}

func (g glob) matches(rel string, isDir bool) bool {
	pattern := strings.TrimPrefix(g.pattern, "/")
	if !strings.Contains(g.pattern, "/") {
		rel = filepath.Base(rel)
	}
	if g.anyCase {
		pattern, rel = strings.ToLower(pattern), strings.ToLower(rel)
	}
	return (isDir && g.folders || !isDir && g.files) && doublestar.MatchUnvalidated(pattern, filepath.ToSlash(rel))
}

// A treatment is what a search does with a file or folder that it comes to.
type treatment int

const (
	skipped treatment = iota
	takenUnlessIgnored
	taken
)

// judge gives the treatment of one entry in a search of the folder top.
func (s selection) judge(top, path string, isDir bool) treatment {
	rel, err := filepath.Rel(s.dir, path)
	if err != nil || !filepath.IsLocal(rel) {
		rel = path
	}
	var last *glob
	for i := range s.globs {
		if s.globs[i].matches(rel, isDir) {
			last = &s.globs[i]
		}
	}
	name := filepath.Base(path)
	isOf := func(fileType string) bool { return !isDir && isOfType(name, fileType) }
	switch typed := slices.ContainsFunc(s.types, isOf); {
	case last != nil && last.out, last == nil && s.onlyGlobs && !isDir,
		s.depth > 0 && strings.Count(path[len(top):], string(filepath.Separator)) > s.depth:
		return skipped
	case last != nil && s.globsWin:
		return taken
	case len(s.types) > 0 && !isDir && !typed, slices.ContainsFunc(s.notTypes, isOf), !s.hidden && !typed && name[0] == '.':
		return skipped
	case s.ignored:
		return taken
	}
	return takenUnlessIgnored
}

// typeEndings has those of ripgrep's types that cover more than files with the type's own name as their ending.
var typeEndings = map[string]string{
	"config": "cfg conf ini", "yaml": "yml", "sh": "env bash zsh", "tf": "tfvars terraformrc tfrc tfvars.json", "gradle": "properties",
	"js": "jsx mjs cjs vue", "ts": "tsx mts cts", "typescript": "ts tsx", "python": "py", "ruby": "rb", "rust": "rs", "c": "h",
	"cpp": "cc h hpp", "csharp": "cs", "kotlin": "kt", "markdown": "md", "java": "properties", "elixir": "ex exs",
}

func isOfType(name, fileType string) bool {
	return fileType == "all" || slices.ContainsFunc(append(strings.Fields(typeEndings[fileType]), fileType), func(ending string) bool {
		return strings.HasSuffix(name, "."+ending)
	})
}

// reaches reports whether a search of the folder top comes to a file, if none of some names on the way is ignored.
func (s selection) reaches(top, file string) (unlessIgnored []string, ok bool) {
	for path := file; len(path) > len(top); path = filepath.Dir(path) {
		switch s.judge(top, path, path != file) {
		case skipped:
			return nil, false
		case takenUnlessIgnored:
			unlessIgnored = append(unlessIgnored, path)
		}
	}
	return unlessIgnored, s.pathspec == nil || s.pathspec.matches(file)
}

// ignoredAmong tells which of some files and folders a search passes over because a rule names them.
func (j *judge) ignoredAmong(s selection, paths []string) map[string]bool {
	byRoot := map[string][]string{}
	for _, path := range paths {
		if root, ok := fspath.Holding(filepath.Dir(path), ""); ok {
			byRoot[root] = append(byRoot[root], path, filepath.Dir(path))
		}
	}
	byGit, ignored := map[string]bool{}, map[string]bool{}
	for root, under := range byRoot {
		for _, path := range j.repo(root).Ignored(under) {
			byGit[path] = true
		}
	}
	for _, path := range paths {
		// Git says so of all in an ignored folder, but a search that was sent into one takes what is there.
		ignored[path] = byGit[path] && !byGit[filepath.Dir(path)]
		if !s.ignoreFiles {
			continue
		}
		if rule := ignoreFileRule(path); rule.Matched {
			ignored[path] = rule.Ignored
		}
	}
	return ignored
}

// ignoreFileRule finds the nearest of ripgrep's own rules for a path. Users write `!.env` there so that their editor finds it.
func ignoreFileRule(path string) (rule gitignore.MatchResult) {
	for dir := filepath.Dir(path); !rule.Matched && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rules, rel := gitignore.New(""), filepath.ToSlash(path[len(dir)+1:])
		for _, file := range []string{filepath.Join(dir, ".ignore"), filepath.Join(dir, ".rgignore")} {
			if isRegular(file) {
				rules.AddFromFile(file, "")
			}
		}
		if fspath.IsDir(path) {
			rel += "/"
		}
		rule = rules.MatchDetail(rel)
	}
	return rule
}
