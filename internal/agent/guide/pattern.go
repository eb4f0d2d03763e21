package guide

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/shell"
)

// A pattern is a trigger in the one form that is matched: a glob from the root with its
// braces expanded, or words with one space between them. Keywords and errors are in lower case.
type pattern struct {
	kind Kind
	text string
}

func (g *Guide) compile(t Trigger) *Problem {
	if t.Kind == Paths {
		return g.compileGlob(t)
	}
	text := fold(t.Text)
	switch t.Kind {
	case Commands: // hosts write "npm test:*" and "npm test *" for what any command here means
		text = strings.TrimSuffix(strings.TrimSuffix(strings.Join(strings.Fields(t.Text), " "), ":*"), " *")
	case Errors:
		text = strings.ReplaceAll(text, ".*", "*")
	}
	if strings.Trim(text, "* ") == "" {
		return problem(t.Line, "give some of the words to look for", "an entry of %s has no text", t.Kind)
	}
	g.patterns = append(g.patterns, pattern{t.Kind, text})
	return nil
}

// fold makes case and the amount of white space not matter.
func fold(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

func (g *Guide) compileGlob(t Trigger) *Problem {
	globs, negated, ok := g.globsOf(t.Text)
	if !ok {
		return problem(t.Line, "write a glob from the workspace's root, such as store/** or **/*.sql",
			"%s is not a glob within the workspace", t.Text)
	}
	for _, glob := range globs {
		if negated {
			g.excluded = append(g.excluded, glob)
		} else {
			g.patterns = append(g.patterns, pattern{Paths, glob})
		}
	}
	return nil
}

// globsOf gives the globs from the root that an entry of paths stands for.
func (g *Guide) globsOf(text string) (globs []string, negated, ok bool) {
	text, negated = strings.CutPrefix(text, "!")
	if !strings.Contains(text, "/") { // then a backslash is Windows's slash
		text = strings.ReplaceAll(text, `\`, "/")
	}
	if text == "" || !doublestar.ValidatePattern(text) || slices.Contains(strings.Split(text, "/"), "..") {
		return nil, negated, false
	}
	alternatives := shell.Braces(text)
	for _, glob := range alternatives {
		anywhere := !strings.Contains(strings.TrimSuffix(glob, "/"), "/")
		switch glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/"); {
		case glob == "" || glob == "." || glob == "**":
			glob = "**"
		case anywhere:
			glob = "**/" + glob
		}
		globs = append(globs, g.anchor(glob)...)
	}
	return globs, negated, len(alternatives) > 0
}

// anchor reads a skill's glob from the skill's folder, too. One in a host's folder is about that part of the project alone.
func (g *Guide) anchor(glob string) []string {
	folder, host := skillScope(g.Path)
	if g.kind != "" {
		folder, host = g.folder, g.kind
	}
	prefix := Escape(folder) + "/"
	switch {
	case !isSkill(g.Path) || folder == "." || strings.HasPrefix(glob+"/", prefix):
		return []string{glob}
	case host != "" || glob == "**":
		return []string{prefix + glob}
	}
	return []string{glob, prefix + glob}
}

var escaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// Escape gives the glob that matches just one name.
func Escape(name string) string { return escaper.Replace(name) }

// matchesGlob reports whether a glob matches a file. One that ends in a plain name also matches all under a folder of that name.
func matchesGlob(glob, name string) bool {
	return doublestar.MatchUnvalidated(glob, name) ||
		!strings.ContainsAny(glob[strings.LastIndexByte(glob, '/')+1:], "*?") && doublestar.MatchUnvalidated(glob+"/**", name)
}

// pieces gives texts that each occur in whatever the pattern matches.
func (p pattern) pieces() (pieces []string) {
	switch p.kind {
	case Commands:
		return strings.FieldsFunc(strings.TrimPrefix(p.text, "./"), func(r rune) bool { return r == '*' || r == ' ' })
	case Keywords, Errors:
		return strings.FieldsFunc(p.text, func(r rune) bool { return r == '*' })
	}
	literal := p.text[:strings.IndexAny(p.text+"[", "[{")] // what brackets and braces hold need not occur
	for _, piece := range strings.FieldsFunc(literal, func(r rune) bool { return r == '*' || r == '?' || r == '\\' }) {
		piece = strings.Trim(piece, "/")
		if piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// rank is greater for a more specific pattern: by kind, then by whole names or words, then by length.
func (p pattern) rank() int {
	separator := " "
	if p.kind == Paths {
		separator = "/"
	}
	whole := 0
	for part := range strings.SplitSeq(p.text, separator) {
		if !strings.ContainsAny(part, "*?[") {
			whole++
		}
	}
	return int(p.kind)<<24 | whole<<12 | min(len(p.text)-strings.Count(p.text, "*")-strings.Count(p.text, separator), 1<<12-1)
}

func (p pattern) matches(s subject) bool {
	switch p.kind {
	case Paths:
		return matchesGlob(p.text, s.text)
	case Keywords:
		return hasKeyword(s.text, p.text)
	case Commands:
		return runs(s.words, strings.Split(p.text, " "))
	}
	return shell.Match("*"+p.text+"*", s.text)
}

// hasKeyword looks for whole words, or their plural. A * at the end stands for the rest of a word.
func hasKeyword(text, keyword string) bool {
	keyword, stem := strings.CutSuffix(keyword, "*")
	for at := 0; ; at++ {
		i := strings.Index(text[at:], keyword)
		if i < 0 {
			return false
		}
		at += i
		rest := text[at+len(keyword):]
		ends := stem || !joined(keyword, rest) || !joined(keyword, strings.TrimPrefix(rest, "s")) ||
			!joined(keyword, strings.TrimPrefix(rest, "es"))
		if ends && !joined(text[:at], keyword) {
			return true
		}
	}
}

// joined reports whether a word runs on from one text into the next. Scripts that use no spaces have no such words.
func joined(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	inWord := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	return inWord(last) && inWord(first)
}

const (
	// withVerbs take a subcommand as their first operand, unless that is one of runVerbs.
	withVerbs = "git gh go cargo npm kubectl terraform"
	runVerbs  = "run exec dlx"
)

// runs reports whether a command is the trigger's program, and has its other words in order.
func runs(command, trigger []string) bool {
	return isProgram(command[0], trigger[0]) && hasInOrder(command[1:], trigger[1:]) && !hasOtherVerb(command, trigger)
}

// hasOtherVerb tells git stash push from git push.
func hasOtherVerb(command, trigger []string) bool {
	if len(command) < 2 || len(trigger) < 2 || !shell.Among(shell.Program(command[0]), withVerbs) {
		return false
	}
	isVerb := func(word string) bool {
		return strings.IndexAny(word, "-+"+shell.Unknown) != 0 && !shell.Among(word, runVerbs)
	}
	return isVerb(command[1]) && isVerb(trigger[1]) && !hasInOrder(command[1:2], trigger[1:2])
}

// isProgram holds for ./scripts/deploy and /src/scripts/deploy, given scripts/deploy or deploy.
func isProgram(word, trigger string) bool {
	return shell.Match("*/"+strings.TrimPrefix(trigger, "./"), "/"+word)
}

func hasInOrder(words, wanted []string) bool {
	for _, word := range words {
		if len(wanted) == 0 {
			break
		}
		if shell.Match(wanted[0], word) || strings.HasPrefix(word, wanted[0]+"=") || strings.HasPrefix(word, wanted[0]+":") {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
