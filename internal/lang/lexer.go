package lang

import (
	"iter"
	"strings"
)

// A TokenKind is a class of tokens.
type TokenKind uint8

// The kinds of token.
const (
	Mark TokenKind = iota // one byte of punctuation, or one of a syntax's Operators
	Word
	String // also a character, a regular expression, or a whole template
	Comment
)

// A Token is a piece of a text. Offset is in bytes.
type Token struct {
	Kind TokenKind
	// Unclosed is set for a comment or a string that has no end, and so takes the rest of the text or of a long line.
	Unclosed bool
	Text     string
	Offset   int
	// Indent counts the blanks before it if no code comes before it on its line, and is otherwise -1.
	Indent int

	opener, closer int // the widths of a string's quotes
}

// End is the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// A Lexer splits any text into tokens, however broken it is. A quote that should be closed on its
// line and is not counts as a mark, so that prose in markup misleads it for one line at most.
type Lexer struct {
	syntax         *Syntax
	text           string
	offset, indent int
	previous       string // the last token that is no comment
	depth          int    // of templates
}

const (
	byteOrderMark = "\uFEFF"
	// maxDepth bounds the nesting of templates.
	maxDepth = 32
	// maxLookahead is how far a line is searched again for the end of a quote, which keeps the time linear.
	maxLookahead = 1000
)

// Lex starts a lexer at the start of a text.
func (s *Syntax) Lex(text string) *Lexer {
	return &Lexer{syntax: s, text: text, offset: len(text) - len(strings.TrimPrefix(text, byteOrderMark))}
}

// Tokens yields the tokens of a text.
func (s *Syntax) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := s.Lex(text)
		for t, ok := l.Next(); ok && yield(t); {
			t, ok = l.Next()
		}
	}
}

// Strip gives two views of a text, with its length and lines. In both, comments are spaces.
// In code, so is all between a string's quotes. complete is false if a token is Unclosed.
func (s *Syntax) Strip(text string) (code, uncommented string, complete bool) {
	views, complete := [2][]byte{[]byte(text), []byte(text)}, true
	for t := range s.Tokens(text) {
		complete = complete && !t.Unclosed
		for i := t.Offset + t.opener; (t.Kind == String || t.Kind == Comment) && i < t.End()-t.closer; i++ {
			if text[i] == '\n' {
				continue
			}
			views[0][i] = ' '
			if t.Kind == Comment {
				views[1][i] = ' '
			}
		}
	}
	return string(views[0]), string(views[1]), complete
}

// Next gives the next token, unless none is left.
func (l *Lexer) Next() (Token, bool) {
	l.skipSpace()
	if l.offset == len(l.text) {
		return Token{Offset: l.offset}, false
	}
	t := l.read(l.text[l.offset:])
	t.Offset, t.Indent = l.offset, l.indent
	l.offset = t.End()
	if t.Kind != Comment {
		l.previous, l.indent = t.Text, -1
	}
	return t, true
}

// skipSpace also passes a backslash that joins two lines.
func (l *Lexer) skipSpace() {
	for ; l.offset < len(l.text); l.offset++ {
		switch l.text[l.offset] {
		case '\n':
			l.indent = 0
		case ' ', '\t', '\r', '\f':
			if l.indent >= 0 {
				l.indent++
			}
		case '\\':
			n := lineBreak(l.text[l.offset+1:])
			if n == 0 {
				return
			}
			l.offset += n
		default:
			return
		}
	}
}

// read gives the token that starts the rest of the text.
func (l *Lexer) read(rest string) Token {
	s, word := l.syntax, wordLength(rest)
	if word == 0 {
		if t, ok := l.comment(rest); ok {
			return t
		}
	}
	if s.special != nil {
		if q, ok := s.special(rest, l.previous); ok {
			return l.quoted(rest, q)
		}
	}
	if word > 0 {
		return Token{Kind: Word, Text: rest[:word]}
	}
	for i := range s.Quotes {
		if starts(rest, s.Quotes[i].Open) {
			return l.quoted(rest, s.Quotes[i])
		}
	}
	for _, operator := range s.Operators {
		if starts(rest, operator) {
			return Token{Text: operator}
		}
	}
	return Token{Text: rest[:1]}
}

func (l *Lexer) comment(rest string) (Token, bool) {
	s := l.syntax
	if opener, closer := s.BlockComment[0], s.BlockComment[1]; starts(rest, opener) {
		for i, depth := len(opener), 1; i < len(rest); i++ {
			if starts(rest[i:], closer) {
				i, depth = i+len(closer)-1, depth-1
			} else if s.Nested && starts(rest[i:], opener) {
				i, depth = i+len(opener)-1, depth+1
			}
			if depth == 0 {
				return Token{Kind: Comment, Text: rest[:i+1]}, true
			}
		}
		return Token{Kind: Comment, Text: rest, Unclosed: true}, true
	}
	for _, opener := range s.LineComments {
		if starts(rest, opener) && (!s.AfterSpace || l.indent >= 0 || l.text[l.offset-1] <= ' ') {
			line, _, _ := strings.Cut(rest, "\n")
			return Token{Kind: Comment, Text: strings.TrimSuffix(line, "\r")}, true
		}
	}
	return Token{}, false
}

// quoted reads the string that a quote opens.
func (l *Lexer) quoted(rest string, q Quote) Token {
	i := len(q.Open)
	for inClass := false; i < len(rest) && (q.Multiline || rest[i] != '\n'); i++ {
		switch b := rest[i]; {
		case b == '\\' && !q.Raw:
			i += max(lineBreak(rest[i+1:]), 1)
		case q.classes && (b == '[' || inClass):
			inClass = b != ']'
		case starts(rest[i:], q.Close):
			return Token{Kind: String, Text: rest[:i+len(q.Close)], opener: len(q.Open), closer: len(q.Close)}
		case q.Template && starts(rest[i:], "${") && l.depth < maxDepth:
			i += l.bracedLength(rest[i+1:])
		}
	}
	if q.Multiline || i > maxLookahead {
		return Token{Kind: String, Text: rest[:min(i, len(rest))], Unclosed: true, opener: len(q.Open)}
	}
	return Token{Text: rest[:1]}
}

// bracedLength gives the length of the code in the braces that start a text, with them.
func (l *Lexer) bracedLength(text string) int {
	inner := Lexer{syntax: l.syntax, text: text, depth: l.depth + 1}
	for open := 0; ; {
		t, ok := inner.Next()
		switch t.Text {
		case "{":
			open++
		case "}":
			open--
		}
		if !ok || open == 0 {
			return inner.offset
		}
	}
}

// starts is strings.HasPrefix for a text that is not empty, but quicker to say no. An empty prefix starts nothing.
func starts(text, prefix string) bool {
	return prefix != "" && text[0] == prefix[0] && strings.HasPrefix(text, prefix)
}

// lineBreak gives the length of the line break that starts a text, or 0.
func lineBreak(text string) int {
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "\r"), "\n"); ok {
		return len(text) - len(rest)
	}
	return 0
}

func wordLength(text string) int {
	for i := range len(text) {
		if b := text[i]; (b|0x20 < 'a' || b|0x20 > 'z') && (b < '0' || b > '9') && b != '_' && b != '$' && b < 0x80 {
			return i
		}
	}
	return len(text)
}
