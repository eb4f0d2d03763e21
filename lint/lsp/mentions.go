package lsp

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A spot is a byte offset in a file, which is named from the workspace's root, or else absolutely.
// What is no place in a file, such as a module, has the offset -1.
type spot struct {
	file string
	at   int
}

// A mention is a place that spells a name as a whole word.
type mention struct {
	spot
	zone zone
	// before and after are the rest of its line, or as much of that as is near.
	before, after string
	// bracket is the innermost open one, or 0.
	bracket byte
}

type zone int

const (
	inCode zone = iota
	inString
	inComment
)

// maxContext bounds a mention's before and after, in bytes.
const maxContext = 200

func (m mention) dotted() bool {
	before := strings.TrimSpace(m.before)
	return strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...") || strings.HasSuffix(before, "->")
}

// label reports whether it looks like a key, an attribute or a keyword argument.
func (m mention) label() bool {
	return !m.dotted() && (strings.HasPrefix(m.after, ":") || assigned.MatchString(m.after))
}

// quoted reports whether it is the whole of a string.
func (m mention) quoted() bool {
	return m.zone == inString && m.after != "" && strings.Contains("'\"`", m.after[:1]) && strings.HasSuffix(m.before, m.after[:1])
}

func inName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// wordOffsets lists where a text has a word.
func wordOffsets(text []byte, word string) (list []int) {
	for from := 0; word != ""; {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			break
		}
		at := from + i
		from = at + len(word)
		left, _ := utf8.DecodeLastRune(text[:at])
		if right, _ := utf8.DecodeRune(text[from:]); !inName(left) && !inName(right) {
			list = append(list, at)
		}
	}
	return list
}

// mentionsIn lists a word's mentions in a file. With no lexer, all are taken for code.
func mentionsIn(file string, raw []byte, word string, lex lexer) (list []mention) {
	offsets := wordOffsets(raw, word)
	if len(offsets) == 0 {
		return nil
	}
	text := string(raw)
	r := reader{text: text, lex: lex}
	for _, at := range offsets {
		m := mention{spot: spot{file, at}, before: text[max(at-maxContext, 0):at], after: text[at+len(word) : min(at+len(word)+maxContext, len(text))]}
		m.before = strings.TrimPrefix(m.before[strings.LastIndexByte(m.before, '\n')+1:], string(byteOrderMark))
		m.after = strings.TrimSuffix(m.after[:lineLength(m.after)], "\r")
		if lex != nil {
			m.zone, m.bracket = r.advance(at)
		}
		// The name of a file means no symbol.
		if strings.HasPrefix(m.before, "#include") || m.zone == inString && strings.HasSuffix(m.before, "/") {
			m.zone = inComment
		}
		list = append(list, m)
	}
	return list
}

// A reader goes through a text piece by piece, however broken it is.
type reader struct {
	text       string
	lex        lexer
	start, end int
	comment    bool
	last       token
	open       []byte
}

// advance says what is around an offset, which is never less than the one before.
func (r *reader) advance(at int) (z zone, bracket byte) {
	for r.end <= at {
		r.next()
	}
	if len(r.open) > 0 {
		bracket = r.open[len(r.open)-1]
	}
	lead := r.text[r.start:at]
	switch {
	case r.comment:
		return inComment, bracket
	case lead == "" || !strings.Contains("'\"`#/", lead[:1]):
		return inCode, bracket
	}
	formatted := lead[0] == '`' || strings.ContainsAny(r.text[max(r.start-2, 0):r.start], "fF") && inWord(rune(r.text[r.start-1]))
	if formatted && strings.Count(lead, "{") > strings.Count(lead, "}") {
		return inCode, 0
	}
	return inString, bracket
}

func (r *reader) next() {
	r.start = r.end
	if strings.IndexByte(" \t\r\n\f", r.text[r.start]) >= 0 {
		r.end++
		return
	}
	size, keep := r.lex(r.text[r.start:], r.last)
	if r.end, r.comment = r.start+size, !keep; !keep {
		return
	}
	switch r.last.text = r.text[r.start:r.end]; r.last.text {
	case "(", "[", "{":
		r.open = append(r.open, r.last.text[0])
	case ")", "]", "}":
		r.open = r.open[:max(len(r.open)-1, 0)]
	}
}
