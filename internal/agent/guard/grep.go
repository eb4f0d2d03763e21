package guard

import (
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
	"squiggle/internal/textfile"
)

const (
	grepValued = "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --after-context --before-context " +
		"--include --exclude --exclude-dir --max-depth"
	ripgrepValued = grepValued + " -g -t -T -r -j -M -E --glob --iglob --type --type-not --replace --max-columns --color --sort --ignore"
)

// A search is a grep, as far as it decides which lines are shown.
type search struct {
	pattern           *regexp.Regexp // nil if it cannot be told
	invert, multiline bool
	selection
	listed *shell.Files // if it is given its files by PowerShell
	// without words what to add to the search to leave out some files, which are named from the folder searched.
	without func(files []string) string
}

// parsePattern reads the options that all greps share, and returns the operands that are left.
func parsePattern(program string, o shell.Options) (s search, operands []string) {
	patterns, operands := o.Values("-e --regexp"), o.Operands
	if !o.Has("-e -f --regexp --file") {
		patterns, operands = []string{o.Operand(0)}, o.From(1)
	}
	for i, p := range patterns {
		switch {
		case o.Has("-F --fixed-strings") || program == "fgrep":
			p = regexp.QuoteMeta(p)
		case program == "grep" && !o.Has("-E -P --extended-regexp --perl-regexp"):
			p = basicToExtended.Replace(p)
		}
		patterns[i] = p
	}
	expr := strings.Join(patterns, "|")
	smartCase := (program == "ag" || o.Has("-S --smart-case")) && expr == strings.ToLower(expr)
	if o.Has("-x --line-regexp") {
		expr = "^(?:" + expr + ")$"
	} else if o.Has("-w --word-regexp") {
		expr = `\b(?:` + expr + `)\b`
	}
	if smartCase || o.Has("-i --ignore-case") {
		expr = "(?i)" + expr
	}
	if o.Has("--multiline-dotall") {
		expr = "(?s)" + expr
	}
	if len(patterns) > 0 {
		s.pattern = compilePattern(expr)
	}
	s.invert, s.multiline = o.Has("-v --invert-match"), program == "rg" && o.Has("-U --multiline")
	return s, operands
}

var (
	basicToExtended = strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\+`, "+", `\?`, "?", `\{`, "{", `\}`, "}", `\\`, `\\`,
		"^*", `^\*`, "|", `\|`, "(", `\(`, ")", `\)`, "+", `\+`, "?", `\?`, "{", `\{`, "}", `\}`)
	// widen turns what Go's expressions lack into something that matches at least the same lines.
	widen = strings.NewReplacer(`\\`, `\\`, `\<`, `\b`, `\>`, `\b`, `\K`, "", `\h`, `\s`, "(?<=", "(?:", "(?=", "(?:",
		`\1`, ".*", `\2`, ".*", `\3`, ".*")
	negativeLook = lazy.Regexp(`\(\?<?![^()]*\)`)
)

// compilePattern returns nil for what is unknown, or what Go cannot read.
func compilePattern(expr string) *regexp.Regexp {
	if len(expr) > 8000 || !shell.Known(expr) {
		return nil
	}
	pattern, _ := regexp.Compile("(?m)" + widen.Replace(negativeLook().ReplaceAllString(expr, "")))
	return pattern
}

// shown returns the lines of a text that the search prints.
func (s search) shown(text string) []string {
	return slices.DeleteFunc(shell.Lines(text), func(line string) bool {
		return shell.Known(line) && s.pattern != nil && s.pattern.MatchString(line) == s.invert
	})
}

// finds reports whether the search prints a line of a file. Lines of context come only with a match in the same file.
func (s search) finds(path string) bool {
	text := readStart(path, 4*maxCompared)
	if decoded, _, err := textfile.Decode(text); err == nil {
		text = decoded
	}
	if len(text) > 0 && s.multiline && s.pattern != nil && !s.invert {
		return s.pattern.Match(text)
	}
	return len(s.shown(string(text))) > 0
}

// parseGrep reads the arguments of grep itself, which looks into hidden and ignored files.
func parseGrep(program string, o shell.Options) (search, []string) {
	s, files := parsePattern(program, o)
	s.hidden, s.ignored, s.links = true, true, o.Has("-R --dereference-recursive")
	for _, given := range o.Given {
		switch given.Name {
		case "--include":
			// After an --exclude, grep takes the files that match neither.
			s.onlyGlobs = s.onlyGlobs || !slices.ContainsFunc(s.globs, func(g glob) bool { return g.files })
			s.globs = append(s.globs, glob{pattern: given.Value, files: true})
		case "--exclude":
			s.globs = append(s.globs, glob{pattern: given.Value, out: true, files: true})
		case "--exclude-dir":
			s.globs = append(s.globs, glob{pattern: strings.TrimSuffix(given.Value, "/"), out: true, folders: true})
		}
	}
	s.without = func(files []string) string { return "add " + eachQuoted("--exclude=", "", baseNames(files)) }
	return s, files
}

// parseRipgrep also serves for ag and ack, which are much like it.
func parseRipgrep(program string, o shell.Options) (search, []string) {
	s, files := parsePattern(program, o)
	unrestricted := len(o.Values("-u --unrestricted"))
	s.hidden = o.Has("-. --hidden") || unrestricted > 1 || program == "ack" || program == "ag" && unrestricted > 0
	s.ignored = o.Has("--no-ignore --no-ignore-vcs") || unrestricted > 0 || program == "ack" || program == "ag" && o.Has("-U")
	s.links, s.types, s.notTypes = o.Has("-L --follow"), o.Values("-t --type"), o.Values("-T --type-not")
	s.depth, _ = strconv.Atoi(o.Value("-d --max-depth")) // none is 0
	s.globsWin, s.ignoreFiles = true, !s.ignored
	for _, given := range o.Given {
		switch given.Name {
		case "-g", "--glob", "--iglob":
			s.addGlob(given.Value, given.Name == "--iglob")
		case "--ignore":
			s.addGlob("!"+given.Value, false)
		}
	}
	s.without = func(files []string) string {
		if program == "ag" {
			return "add " + eachQuoted("--ignore ", "", baseNames(files))
		}
		return "add " + eachQuoted("-g ", "!", baseNames(files))
	}
	return s, files
}

func (j *judge) grep(c *shell.Command, o shell.Options) shell.Stream {
	parse, listing := parseRipgrep, "-l --files-with-matches --files-without-match"
	classic := strings.HasSuffix(c.Args[0], "grep")
	if classic {
		parse, listing = parseGrep, listing+" -L"
	}
	s, files := parse(c.Args[0], o)
	s.dir, s.listed = followed(c.Dir), c.Stdin.Files
	switch c.Forms[0][0] {
	case "Select-String":
		s.without = func(files []string) string { return "add -Exclude '" + strings.Join(baseNames(files), "', '") + "'" }
	case "findstr":
		s.without = func([]string) string { return "name the kinds of files to search, as in *.go" }
	}
	recursive := !classic || o.Has("-r -R --recursive --dereference-recursive") || o.Value("-d --directories") == "recurse"
	if len(files) == 0 && recursive && (classic || c.Stdin.Absent) {
		files = []string{"."}
	}
	switch {
	case o.Has(listing):
		if j.needsOutput() {
			return j.matchingFiles(c, s, files, !o.Has("-l --files-with-matches"))
		}
	case len(files) == 0 && !o.Has("-o --only-matching"):
		return lines(s.shown(c.Stdin.Text))
	default:
		for _, word := range files {
			if path := c.Path(word); !fspath.IsDir(path) {
				// Among several files, a secret is seldom what is meant.
				if len(files) == 1 || j.policy.Marks(path).Secret != nil && s.finds(path) {
					j.Read(c, path)
				}
			} else if recursive {
				j.searchSecrets(quote(c), s, followed(path))
			}
		}
	}
	return shell.Opaque
}

// grep follows git grep, which looks into tracked files unless told otherwise.
func (g gitCall) grep() {
	if !shell.Known(g.c.Dir) {
		return
	}
	s, operands := parsePattern("grep", g.Options)
	s.hidden, s.tracked = true, !g.Has("--untracked --no-index")
	s.ignored = g.Has("--no-exclude-standard") || !g.Has("--untracked --exclude-standard")
	s.without = func(files []string) string { return "end it with -- " + eachQuoted("", ":!*", baseNames(files)) }
	var paths []string
	for i, word := range operands {
		_, inCommit, _ := strings.Cut(word, ":")
		switch afterDashes := g.Dashes >= 0 && i >= g.Dashes-(len(g.Operands)-len(operands)); {
		case fspath.Exists(g.c.Path(word)) && !fspath.IsDir(g.c.Path(word)):
			g.Read(g.c, g.c.Path(word))
		case !strings.HasPrefix(word, ":") && inCommit != "" && g.r != nil:
			g.Read(g.c, g.r.Root+"/"+inCommit)
			continue
		case !afterDashes && !fspath.Exists(g.c.Path(word)) && !strings.ContainsAny(word, "*:"):
			continue // a commit, which is taken to hold what the worktree does
		}
		paths = append(paths, word)
	}
	top, spec := g.c.Dir, g.pathspec(paths, g.c.Dir)
	s.pathspec = &spec
	if g.r != nil && !fspath.Within(spec.scope, top) {
		top = g.r.Root
	}
	g.searchSecrets(quote(g.c), s, top)
}

// matchingFiles gives what a search for the names of files prints. It takes ignored files to be searched too.
func (j *judge) matchingFiles(c *shell.Command, s search, words []string, without bool) shell.Stream {
	var found []string
	for _, word := range words {
		top := followed(c.Path(word))
		if s.pattern == nil || !shell.Known(top) || !j.walk(top, func(path string, d fs.DirEntry) error {
			takes := path == top || s.judge(top, path, d.IsDir()) != skipped
			switch {
			case d.IsDir() && path != top && (!takes || d.Name() == ".git" || isArtifact(d.Name(), false)):
				return fs.SkipDir
			case takes && d.Type().IsRegular() && s.finds(path) != without:
				found = append(found, path)
			}
			return nil
		}) {
			return shell.Opaque
		}
	}
	return lines(found)
}
