package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/guard/shell"
	"squiggle/internal/place"
)

func init() { register("grep egrep fgrep rg ag ack", (*judge).grep) }

const grepValued = "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --after-context --before-context --include --exclude --exclude-dir"

// A search is a grep, as far as it decides which lines are shown.
type search struct {
	shell.Options
	classic bool // grep itself, which reads hidden and ignored files
	files   []string
	pattern *regexp.Regexp // nil if it cannot be told
}

func parseSearch(c *shell.Command) search {
	s := search{classic: strings.HasSuffix(c.Args[0], "grep")}
	if s.classic {
		s.Options = shell.Parse(c.Args[1:], grepValued)
	} else {
		s.Options = shell.Parse(c.Args[1:], grepValued+" -g -t -T -r -j -M --glob --iglob --type --type-not --replace")
	}
	patterns := s.Values("-e --regexp")
	if s.files = s.Operands; !s.Has("-e -f --regexp --file") {
		patterns, s.files = []string{s.Operand(0)}, s.From(1)
	}
	for i, p := range patterns {
		switch {
		case s.Has("-F --fixed-strings") || c.Args[0] == "fgrep":
			p = regexp.QuoteMeta(p)
		case c.Args[0] == "grep" && !s.Has("-E -P --extended-regexp"):
			p = basicToExtended.Replace(p)
		}
		patterns[i] = p
	}
	expr := strings.Join(patterns, "|")
	if s.Has("-x --line-regexp") {
		expr = "^(?:" + expr + ")$"
	} else if s.Has("-w --word-regexp") {
		expr = `\b(?:` + expr + `)\b`
	}
	if s.Has("-i --ignore-case") {
		expr = "(?i)" + expr
	}
	if len(patterns) > 0 && len(expr) < 1000 && shell.Known(expr) {
		s.pattern, _ = regexp.Compile(expr) // what Go cannot read stays unknown
	}
	return s
}

var basicToExtended = strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\+`, "+", `\?`, "?", `\{`, "{", `\}`, "}", `\<`, `\b`, `\>`, `\b`,
	`\\`, `\\`, "^*", `^\*`, "|", `\|`, "(", `\(`, ")", `\)`, "+", `\+`, "?", `\?`, "{", `\{`, "}", `\}`)

// shown returns the lines of a text that the search prints.
func (s search) shown(text string) []string {
	return slices.DeleteFunc(shell.Lines(text), func(line string) bool {
		return shell.Known(line) && s.pattern != nil && s.pattern.MatchString(line) == s.Has("-v --invert-match")
	})
}

func (j *judge) grep(c *shell.Command) shell.Stream {
	s := parseSearch(c)
	recursive := s.Has("-r -R --recursive") || !s.classic && c.Stdin.Absent
	if len(s.files) == 0 && recursive {
		s.files = []string{"."}
	}
	switch {
	case s.Has("-q -c --quiet --count --files"):
	case s.Has("-l -L --files-with-matches --files-without-match"):
		if j.costly() {
			return j.matchingFiles(c, s)
		}
	case len(s.files) == 0 && !s.Has("-o --only-matching"):
		return lines(s.shown(c.Stdin.Text))
	default:
		for _, word := range s.files {
			if path := c.Path(word); !isDir(path) {
				// Among several files, a secret is seldom what is meant.
				if len(s.files) == 1 || j.policy.Marks(path).Secret != nil && s.finds(path) {
					j.Read(c, path)
				}
			} else if s.pattern != nil && (recursive || !s.classic) {
				j.searchSecrets(c, s, followed(path))
			}
		}
	}
	return shell.Opaque
}

// takes reports whether a search that walks a folder looks into one of its entries.
func (s search) takes(d fs.DirEntry) bool {
	matches := func(globs []string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool { return matchGlob(glob, d.Name()) })
	}
	included, excluded := s.Values("--include"), s.Values("--exclude")
	for _, glob := range s.Values("-g --glob") {
		if rest, ok := strings.CutPrefix(glob, "!"); ok {
			excluded = append(excluded, rest)
		} else {
			included = append(included, glob)
		}
	}
	switch {
	case !s.classic && strings.HasPrefix(d.Name(), ".") && !s.Has("-. --hidden") && len(s.Values("-u")) < 2:
		return false
	case d.IsDir():
		return !matches(s.Values("--exclude-dir")) && d.Name() != ".git" && !isLitter(d.Name(), false)
	}
	return d.Type().IsRegular() && !matches(excluded) && (len(included) == 0 || matches(included))
}

func (j *judge) searched(s search, top string, visit func(path string) error) (whole bool) {
	return j.walk(top, func(path string, d fs.DirEntry) error {
		switch takes := path == top || s.takes(d); {
		case j.hurried():
			return shell.ErrWork
		case !takes && d.IsDir():
			return fs.SkipDir
		case takes && !d.IsDir():
			return visit(path)
		}
		return nil
	})
}

func (s search) finds(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
		return false
	}
	text, _ := os.ReadFile(path) // what cannot be read is not found
	return len(s.shown(string(text))) > 0
}

// maxSearched bounds the files whose names are looked at for a line's searches, which are everyday commands.
const maxSearched = 3000

// searchSecrets denies a search of a folder only if it would print a line of a secret.
func (j *judge) searchSecrets(c *shell.Command, s search, top string) {
	if s.Has("-t --type") {
		return
	}
	j.searched(s, top, func(path string) error {
		if j.looked++; j.looked > maxSearched {
			return fs.SkipAll
		}
		if j.policy.NameMarks(path).Secret == nil || !s.finds(path) {
			return nil
		}
		if root, ok := place.Holding(path, ""); ok && !s.classic && !s.Has("-u --no-ignore") &&
			slices.ContainsFunc(j.repo(root).Status(path), isIgnored) {
			return nil
		}
		without := "--exclude='" + filepath.Base(path) + "'"
		if !s.classic {
			without = "-g '!" + filepath.Base(path) + "'"
		}
		j.hold(Verdict{Deny, quote(c) + " would print lines of " + j.show(path) + ", which is secret and is never read\nhelp: add " + without})
		return nil
	})
}

// matchingFiles gives what a search for the names of files prints.
func (j *judge) matchingFiles(c *shell.Command, s search) shell.Stream {
	var found []string
	for _, word := range s.files {
		if s.pattern == nil || !shell.Known(c.Path(word)) || !j.searched(s, followed(c.Path(word)), func(path string) error {
			if s.finds(path) != s.Has("-L --files-without-match") {
				found = append(found, path)
			}
			return nil
		}) {
			return shell.Opaque
		}
	}
	return lines(found)
}
