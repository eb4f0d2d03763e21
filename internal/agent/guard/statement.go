package guard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"squiggle/internal/lazy"
	"squiggle/internal/shell"
	"squiggle/internal/words"
)

// A statement is one of SQL, or of a database shell's language. Each name, string and mark in it is a word. Comments are left out.
type statement struct {
	words    []string // in lower case; a string keeps its quotes
	database string   // that an earlier statement switched to, or ""
}

func statementPatterns(texts []string) (patterns []wordPattern) {
	for _, text := range texts {
		if p := newWordPattern(strings.ToLower(text)); len(p.variables) == 0 {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func (s statement) matches(patterns []wordPattern) bool {
	return slices.ContainsFunc(patterns, func(p wordPattern) bool { return matchesWords(p.words, s.words) })
}

func (s statement) String() string {
	text := strings.NewReplacer(" ( ", "(", " )", ")", " ,", ",", " .", ".").Replace(strings.Join(s.words, " "))
	return "`" + words.Line(text, 60) + "`"
}

// object returns the kind and the name of what a statement such as DROP TABLE is about.
func (s statement) object() (kind, name string) {
	rest := slices.DeleteFunc(slices.Clone(s.words[1:min(len(s.words), 8)]), func(word string) bool {
		return shell.Among(word, "if not exists temp temporary only")
	})
	if len(rest) < 2 {
		return "", ""
	}
	return rest[0], strings.Trim(rest[1], "\"`")
}

// clauses gives the parts of a statement that act on their own, each as a statement: the queries of a WITH,
// and the actions of an ALTER TABLE. A WHERE in one, for example, does not limit another.
func clauses(words []string) (list [][]string) {
	isWith, isAlter := words[0] == "with", len(words) > 2 && words[0] == "alter" && words[1] == "table"
	if !isWith && !isAlter {
		return nil
	}
	var head []string // up to an ALTER's first action
	depth, start := 0, 0
	for i, word := range append(slices.Clip(words), ",") {
		switch {
		case word == "(":
			depth++
			if isWith && depth == 1 {
				start = i + 1
			}
		case word == ")":
			depth--
			if isWith && depth == 0 && start < i {
				list = append(list, words[start:i])
			}
		case depth != 0:
		case isWith && shell.Among(word, "select insert update delete merge"):
			return append(list, words[i:])
		case isAlter && i > 2 && head == nil && shell.Among(word, "add drop alter rename modify change"):
			head, start = words[:i], i
		case head != nil && word == ",":
			list, start = append(list, slices.Concat(head, words[start:i])), i+1
		}
	}
	return list
}

var (
	clientCommand = lazy.Regexp(`^(?i:[\\.]|use |source )[^\n;]*`)
	dollarQuote   = lazy.Regexp(`^\$[A-Za-z_]*\$`)
)

// splitStatements reads a text. escapes says that a backslash keeps a single quote from ending a string, and that # starts a comment.
// A client's own commands, as \c and .read, end with their line and are split at blanks. They keep their case.
func splitStatements(text string, escapes bool) (list [][]string) {
	var current []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimLeftFunc(text, unicode.IsSpace) {
		if len(current) == 0 {
			if line := clientCommand().FindString(text); line != "" {
				list, text = append(list, strings.Fields(line)), text[len(line):]
				continue
			}
		}
		size, isComment := nextToken(text, escapes)
		word := text[:size]
		text = text[size:]
		switch {
		case isComment:
		case word != ";" && word != "GO":
			current = append(current, strings.ToLower(word))
		case len(current) > 0:
			if slices.Equal(current[max(len(current)-2, 0):], []string{"from", "stdin"}) { // rows follow, as in a dump
				_, text, _ = strings.Cut(text, "\n\\.")
			}
			list, current = append(list, current), nil
		}
	}
	if len(current) > 0 {
		list = append(list, current)
	}
	return list
}

// nextToken measures the comment, string, name or mark that a text starts with. What is left open runs to the end.
func nextToken(text string, escapes bool) (size int, isComment bool) {
	through := func(from int, end string) int {
		body, _, _ := strings.Cut(text[from:], end)
		return min(from+len(body)+len(end), len(text))
	}
	switch start := text[:min(len(text), 2)]; {
	case start == "--", start == "//", start[0] == '#' && escapes:
		return through(1, "\n"), true
	case start == "/*":
		return through(2, "*/"), true
	case start == "E'", start == "e'":
		return 1 + quotedSize(text[1:], true), false
	case start[0] == '\'', start[0] == '"', start[0] == '`':
		return quotedSize(text, escapes), false
	case start[0] == '$' && dollarQuote().MatchString(text):
		tag := dollarQuote().FindString(text)
		return through(len(tag), tag), false
	}
	inName := func(r rune) bool {
		return r == '_' || r == '.' || r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return max(len(text)-len(strings.TrimLeftFunc(text, inName)), 1), false
}

// quotedSize measures a string. One with a doubled quote counts as two.
func quotedSize(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' && escapes {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return len(text)
}
