package lsp

import (
	"slices"
	"strings"

	"squiggle/internal/lang"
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
func (t token) in(list lang.List) bool { return list.Has(t.text) }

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

// maxTokenized is the size in bytes past which a file is not worth a close look.
const maxTokenized = 1 << 20

// tokenize splits a text and pairs its brackets. It fails if they do not pair,
// which is also how most misreadings show.
func tokenize(text string, syntax *lang.Syntax) (list tokens, ok bool) {
	if len(text) > maxTokenized {
		return nil, false
	}
	var open []int
	for next := range syntax.Tokens(text) {
		if next.Unclosed {
			return nil, false
		}
		if next.Kind == lang.Comment && !isTypeComment(next) {
			continue
		}
		t := token{text: next.Text, indent: next.Indent, offset: next.Offset}
		switch t.text {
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

// isTypeComment reports whether a token is a comment of Python that gives a type.
func isTypeComment(t lang.Token) bool { return strings.HasPrefix(t.Text, "# type:") }
