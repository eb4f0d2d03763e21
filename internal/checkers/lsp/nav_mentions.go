package lsp

import (
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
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
	return !m.dotted() && (strings.HasPrefix(m.after, ":") || assigned().MatchString(m.after))
}

// quoted reports whether it is the whole of a string.
func (m mention) quoted() bool {
	return m.zone == inString && m.after != "" && strings.Contains("'\"`", m.after[:1]) && strings.HasSuffix(m.before, m.after[:1])
}

// mentionsIn lists a word's mentions in a file. With no syntax, all are taken for code.
func mentionsIn(file string, raw []byte, word string, syntax *lang.Syntax) (list []mention) {
	offsets := outline.WordOffsets(raw, word)
	if len(offsets) == 0 {
		return nil
	}
	text := string(raw)
	r := newReader(text, syntax)
	for _, at := range offsets {
		end := at + len(word)
		m := mention{spot: spot{file, at}, before: text[max(at-maxContext, 0):at], after: text[end:min(end+maxContext, len(text))]}
		m.before = strings.TrimPrefix(m.before[strings.LastIndexByte(m.before, '\n')+1:], string(byteOrderMark))
		m.after, _, _ = strings.Cut(m.after, "\n")
		m.after = strings.TrimSuffix(m.after, "\r")
		if syntax != nil {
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

// A reader goes through a text token by token, however broken it is.
type reader struct {
	text  string
	lexer *lang.Lexer
	token lang.Token
	open  []byte // brackets
}

func newReader(text string, syntax *lang.Syntax) *reader {
	return &reader{text: text, lexer: syntax.Lex(text)}
}

// advance says what is around an offset, which is never less than the one before.
func (r *reader) advance(at int) (z zone, bracket byte) {
	for more := true; more && r.token.End() <= at; {
		more = r.next()
	}
	if len(r.open) > 0 {
		bracket = r.open[len(r.open)-1]
	}
	t := r.token
	switch {
	case t.Kind == lang.Word || t.Kind == lang.Mark || at <= t.Offset:
		return inCode, bracket
	case t.Kind == lang.Comment && !strings.HasPrefix(t.Text, "# type:"):
		return inComment, bracket
	}
	lead, prefix := r.text[t.Offset:at], r.text[max(t.Offset-2, 0):t.Offset]
	formatted := lead[0] == '`' || strings.ContainsAny(prefix, "fF") && outline.InName(rune(r.text[t.Offset-1]))
	if formatted && strings.Count(lead, "{") > strings.Count(lead, "}") {
		return inCode, 0
	}
	return inString, bracket
}

// statementEnd gives the offset of a mark outside brackets, or else the end of the first logical line.
func (r *reader) statementEnd(mark string) int {
	for {
		end, outside := r.token.End(), len(r.open) == 0
		if !r.next() || outside && end > 0 && r.token.Indent >= 0 {
			return end
		}
		if outside && r.token.Text == mark {
			return r.token.Offset
		}
	}
}

func (r *reader) next() (ok bool) {
	r.token, ok = r.lexer.Next()
	switch r.token.Text {
	case "(", "[", "{":
		r.open = append(r.open, r.token.Text[0])
	case ")", "]", "}":
		r.open = r.open[:max(len(r.open)-1, 0)]
	}
	return ok
}
