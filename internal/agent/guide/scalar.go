package guide

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// scalar reads one text that is plain, quoted or a block, and that starts on the line with that number.
func scalar(lines []string, number int) (string, *Problem) {
	if isBlockHeader(lines[0]) {
		return strings.Join(strings.Fields(strings.Join(lines[1:], " ")), " "), nil
	}
	if whole := strings.TrimSpace(strings.Join(lines, "\n")); isQuote(whole) {
		text, rest, ok := unquote(whole)
		if !ok {
			return "", unclosedQuote(number)
		}
		if onlyComments(rest) { // otherwise the quotes are part of it, as in `"os" imported and not used`
			return text, nil
		}
	}
	var parts []string
	for _, line := range lines {
		if part := uncomment(line); part != "" {
			parts = append(parts, part)
		}
	}
	if text := strings.Join(parts, " "); !isNull(text) {
		return text, nil
	}
	return "", nil
}

func unclosedQuote(line int) *Problem { return problem(line, "close it", "a quote is not closed") }

func isNull(text string) bool { return text == "~" || text == "null" }

func isBlockHeader(line string) bool {
	line = uncomment(line)
	return line != "" && (line[0] == '|' || line[0] == '>') && strings.Trim(line[1:], "+-123456789") == ""
}

// uncomment gives a line without its comment and the blanks around it.
func uncomment(line string) string {
	for i := range len(line) {
		if line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			line = line[:i]
			break
		}
	}
	return strings.TrimSpace(line)
}

func onlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if uncomment(line) != "" {
			return false
		}
	}
	return true
}

// closing has the quotes, with those that word processors put in.
var closing = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '‘': '’'}

func isQuote(text string) bool {
	open, _ := utf8.DecodeRuneInString(text)
	return closing[open] != 0
}

// unquote reads the quoted text at the start of s. A backslash that starts no escape stands for itself.
func unquote(s string) (text, rest string, ok bool) {
	open, size := utf8.DecodeRuneInString(s)
	if closing[open] == 0 {
		return "", s, false
	}
	var b strings.Builder
	for rest = s[size:]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		tail := rest[size:]
		switch {
		case open == '\'' && strings.HasPrefix(rest, "''"):
			tail = rest[2:]
		case r == closing[open]:
			return b.String(), tail, true
		case r == '\n':
			r, tail = ' ', strings.TrimLeft(tail, " \t\n")
		case open == '"' && strings.HasPrefix(rest, "\\\n"):
			rest = strings.TrimLeft(rest[2:], " \t")
			continue
		case open == '"' && (strings.HasPrefix(rest, `\/`) || strings.HasPrefix(rest, `\ `)):
			r, tail = rune(rest[1]), rest[2:]
		case open == '"' && r == '\\':
			if value, _, after, err := strconv.UnquoteChar(rest, '"'); err == nil {
				r, tail = value, after
			}
		}
		b.WriteRune(r)
		rest = tail
	}
	return "", s, false
}

// plainEnd finds the end of an unquoted item of a list in brackets. Brackets and braces in it are those of a glob.
func plainEnd(text string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n', depth == 0 && (c == ',' || c == ']'), c == '#' && i > 0 && text[i-1] == ' ':
			return i
		case c == '[' || c == '{':
			depth++
		case depth > 0 && (c == ']' || c == '}'):
			depth--
		}
	}
	return len(text)
}

func splitOutsideBraces(text string) (parts []string) {
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
