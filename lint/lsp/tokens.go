package lsp

import (
	"slices"
	"strings"
)

// A token is a word, a literal or a mark of TypeScript or Python.
type token struct {
	text string
	// indent is the column of a token that starts a line, and -1 for any other.
	indent int
	// span is the distance from an opening bracket to its partner.
	span int
	// offset is where it starts in the text.
	offset int
}

func (t token) isWord() bool { return t.text != "" && inWord(rune(t.text[0])) }

func (t token) isString() bool { return len(t.text) > 1 && strings.Contains("'\"`", t.text[:1]) }

// in reports whether the token is among words that are parted by spaces.
func (t token) in(list string) bool {
	if !strings.Contains(list, t.text) {
		return false
	}
	for word := range strings.FieldsSeq(list) {
		if word == t.text {
			return true
		}
	}
	return false
}

type tokens []token

// at gives a token, or an empty one beyond either end.
func (list tokens) at(i int) token {
	if i < 0 || i >= len(list) {
		return token{indent: -1}
	}
	return list[i]
}

// after gives the index that follows a token, and all that it encloses.
func (list tokens) after(i int) int { return i + list.at(i).span + 1 }

func (list tokens) contains(text string) bool {
	return slices.ContainsFunc(list, func(t token) bool { return t.text == text })
}

func (list tokens) String() string {
	var b strings.Builder
	for _, t := range list {
		b.WriteString(t.text)
		b.WriteByte(' ')
	}
	return b.String()
}

// A lexer gives the length of what starts a text, and whether that is a token as opposed to a comment.
type lexer func(text string, last token) (size int, keep bool)

// maxTokenized is the size in bytes past which a file is not worth a close look.
const maxTokenized = 1 << 20

// tokenize splits a text and pairs its brackets. It fails if they do not pair,
// which is also how most misreadings show.
func tokenize(text string, next lexer) (list tokens, ok bool) {
	if len(text) > maxTokenized {
		return nil, false
	}
	var open []int
	for indent, whole := 0, len(text); text != ""; {
		switch text[0] {
		case '\n':
			text, indent = text[1:], 0
			continue
		case ' ', '\t', '\r', '\f':
			if text = text[1:]; indent >= 0 {
				indent++
			}
			continue
		}
		size, keep := next(text, list.at(len(list)-1))
		t := token{text: text[:size], indent: indent, offset: whole - len(text)}
		if text = text[size:]; !keep {
			continue
		}
		switch indent = -1; t.text {
		case "(", "[", "{":
			open = append(open, len(list))
		case ")", "]", "}":
			if len(open) == 0 || !strings.Contains("() [] {}", list[open[len(open)-1]].text+t.text) {
				return nil, false
			}
			list[open[len(open)-1]].span = len(list) - open[len(open)-1]
			open = open[:len(open)-1]
		}
		list = append(list, t)
	}
	return list, len(open) == 0
}

// wordOrMark gives the length of the word that starts a text, or 1.
func wordOrMark(text string) int {
	size := 0
	for size < len(text) && inWord(rune(text[size])) {
		size++
	}
	return max(size, 1)
}

// quoted gives the length of the literal that a quote opens. A quote of one
// character that is not closed on its line stands alone, as in the text of JSX.
func quoted(text, quote string) int {
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			if i++; strings.HasPrefix(text[min(i, len(text)):], "\r\n") {
				i++
			}
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return 1
		}
	}
	return 1
}

func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

// lexScript is the lexer of TypeScript.
func lexScript(text string, last token) (int, bool) {
	switch {
	case strings.HasPrefix(text, "//"), strings.HasPrefix(text, "#!"):
		return lineLength(text), false
	case strings.HasPrefix(text, "/*"):
		comment, _, _ := strings.Cut(text[2:], "*/")
		return min(len(comment)+4, len(text)), false
	case strings.HasPrefix(text, "=>"):
		return 2, true
	case text[0] == '"' || text[0] == '\'':
		return quoted(text, text[:1]), true
	case text[0] == '`':
		return templateLength(text), true
	case text[0] == '/' && !strings.HasPrefix(text, "/>") && last.in("( [ { , ; : = => ! ? & | return typeof case"):
		return patternLength(text), true
	}
	return wordOrMark(text), true
}

func templateLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '`':
			return i + 1
		case strings.HasPrefix(text[i:], "${"):
			i += bracedLength(text[i+1:])
		}
	}
	return len(text)
}

// bracedLength gives the length of the code in the braces that start a text, with them.
func bracedLength(text string) (size int) {
	var last token
	for depth := 0; size < len(text); {
		n, _ := lexScript(text[size:], last)
		if piece := text[size : size+n]; strings.TrimSpace(piece) != "" {
			switch last.text = piece; piece {
			case "{":
				depth++
			case "}":
				depth--
			}
		}
		if size += n; depth == 0 {
			break
		}
	}
	return size
}

// patternLength gives the length of a regular expression, or 1 if its line has no end for it.
func patternLength(text string) int {
	inClass := false
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = text[i] == '['
		case '/':
			if !inClass {
				return i + 1
			}
		}
	}
	return 1
}
