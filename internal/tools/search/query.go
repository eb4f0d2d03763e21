package search

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp/syntax"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/message"
	"squiggle/internal/tools/search/match"
	"squiggle/internal/words"
)

// A Query is the arguments of search_code.
type Query struct {
	Pattern           string // empty to list the files that Glob matches
	Regex, IgnoreCase bool
	Path, Glob        string // Path is a file or folder, relative and with slashes; "" or "." for all
	Context           int    // lines before and after each match
	Output            string // "lines", "files" or "count"; "" for lines
	Limit, Offset     int    // in lines for "lines", otherwise in files
	IncludeIgnored    bool
}

const (
	outputLines = "lines"
	outputFiles = "files"
	outputCount = "count"

	maxPatternBytes = 32 << 10
)

// A request is a valid Query, made ready to run.
type request struct {
	Query
	pattern *match.Pattern // nil when listing files
	globs   globs
}

// compile checks q, which is about the folder root.
func compile(q Query, root string) (r request, err error) {
	if err := q.check(); err != nil {
		return r, err
	}
	q.Path = path.Clean(q.Path)
	if q.Path == "." {
		q.Path = ""
	}
	q.Output = cmp.Or(q.Output, outputLines)
	r.Query = q
	if r.globs, err = parseGlobs(q, root); err != nil || q.Pattern == "" {
		return r, err
	}
	r.pattern, err = match.Compile(q.Pattern, match.Options{Regex: q.Regex, IgnoreCase: q.IgnoreCase})
	if err != nil {
		return r, explainRegex(err)
	}
	return r, nil
}

func (q Query) check() error {
	switch {
	case q.Pattern == "" && q.Glob == "":
		return message.New("there is nothing to search for").
			WithHelp(`send pattern to find text, or glob alone to list files; glob: "*" lists all`)
	case len(q.Pattern) > maxPatternBytes || len(q.Glob) > maxPatternBytes:
		return message.New("pattern and glob can have at most %d bytes each", maxPatternBytes).WithHelp("send a short, distinctive part")
	case q.Context < 0:
		return message.New("context cannot be negative").WithHelp("send the number of lines to show before and after each match")
	case q.Limit < 0:
		return message.New("limit cannot be negative").WithHelp("leave it out, or send the most results to show")
	case q.Offset < 0:
		return message.New("offset cannot be negative").WithHelp("leave it out, or send the number of results to skip")
	case !slices.Contains([]string{"", outputLines, outputFiles, outputCount}, q.Output):
		return message.New("%s is not a kind of output", quote(q.Output)).WithHelp(`send output: "lines", "files" or "count"`)
	}
	return nil
}

var (
	lookAround    = lazy.Regexp(`^\(\?<?[=!]`)
	backReference = lazy.Regexp(`^\\[1-9k]`)
)

func explainRegex(err error) error {
	bad, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	help := `put \ before each of ()[]{}.*+?|^$\ that stands for itself, or leave out regex to search for the text as it is`
	switch {
	case bad.Code == syntax.ErrInvalidUTF8:
		return message.New("pattern is not valid UTF-8").
			WithHelp("send the characters that you mean; files in other encodings are decoded")
	case lookAround().MatchString(bad.Expr):
		help = `the syntax is RE2, which has no look-around; match the neighbouring text too, or use \b or a class such as [^x]`
	case backReference().MatchString(bad.Expr):
		help = "the syntax is RE2, which has no backreferences; repeat the group's pattern in its place"
	case bad.Code == syntax.ErrLarge:
		help = fmt.Sprintf(`send a shorter one, with at most %d of \w, \d and \s`, match.MaxClasses)
	case bad.Code == syntax.ErrInvalidRepeatSize:
		help = "a count in {min,max} can be at most 1000, and min cannot exceed max"
	}
	return message.New("pattern is not a valid regex: %s: %s", bad.Code, quote(bad.Expr)).WithHelp("%s", help)
}

// locate checks that a query's path is something that can be searched.
func (s searcher) locate(rel string) (dirEntry, error) {
	if slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
		return dirEntry{}, message.New("%s belongs to git and is never searched", s.show(rel)).
			WithHelp("`git log -S` and `git grep` search the history")
	}
	e, err := lstat(s.root, rel)
	switch {
	case fspath.IsAbsent(err):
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
