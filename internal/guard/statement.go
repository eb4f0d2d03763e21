package guard

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/guard/shell"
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

// statementToken matches a comment, which is its first group, or a word. single is the form of a string in single quotes.
func statementToken(single string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(?:(\s+|--[^\n]*|//[^\n]*|#\s[^\n]*|/\*.*?\*/)|[eE]` + escapedString + `|` + single +
			`|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|[\pL\pN_.` + shell.Unknown + `]+|.)`)
	})
}

const escapedString = `'(?:[^'\\]|\\.|'')*'`

var (
	standardToken = statementToken(`'(?:[^']|'')*'`)
	escapedToken  = statementToken(escapedString)
	clientCommand = regexp.MustCompile(`^(?i:[\\.]|use |source )[^\n;]{0,999}`)
	dollarQuote   = regexp.MustCompile(`^\$[A-Za-z_]*\$`)
)

// splitStatements reads a text. escapes says that a backslash can keep a quote from ending a string.
// A client's own commands, as \c and .read, end with their line and are split at blanks. They keep their case.
func splitStatements(text string, escapes bool) (list [][]string) {
	token := standardToken()
	if escapes {
		token = escapedToken()
	}
	var current []string
	end := func() {
		if len(current) > 0 {
			list, current = append(list, current), nil
		}
	}
	for text != "" {
		if line := clientCommand.FindString(text); line != "" && len(current) == 0 {
			current, text = strings.Fields(line), text[len(line):]
			end()
			continue
		}
		at := token.FindStringSubmatchIndex(text)
		word := text[:at[1]]
		if tag := dollarQuote.FindString(text); tag != "" {
			body, _, _ := strings.Cut(text[len(tag):], tag)
			word = text[:min(len(text), len(body)+2*len(tag))]
		}
		text = text[len(word):]
		switch {
		case at[2] >= 0:
		case word == ";" || word == "GO":
			if slices.Equal(current[max(len(current)-2, 0):], []string{"from", "stdin"}) { // rows follow, as in a dump
				_, text, _ = strings.Cut(text, "\n\\.")
			}
			end()
		default:
			current = append(current, strings.ToLower(word))
		}
	}
	end()
	return list
}
