package rules

import (
	"slices"
	"strings"
)

// A language is as much of a grammar as tells code from comments and strings.
type language struct {
	lineComment string
	// blockComments is set for /* and */, and nestedComments if they nest.
	blockComments, nestedComments bool
	// literal gives the length of the string that starts the lexer's rest, or 0.
	literal func(*lexer) int
	imports func([]token) []importPath
}

func languageOf(src *source) (language, bool) {
	slashes := func(literal func(*lexer) int, imports func([]token) []importPath) language {
		return language{lineComment: "//", blockComments: true, literal: literal, imports: imports}
	}
	switch src.ext() {
	case ".go":
		return slashes(goLiteral, goImports), true
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return slashes(scriptLiteral, scriptImports), true
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m", ".mm", ".cu":
		return slashes(cLiteral, cIncludes), true
	case ".java", ".kt", ".kts", ".scala", ".cs", ".swift", ".dart", ".groovy", ".gradle", ".php", ".proto", ".css", ".scss", ".less":
		return slashes(tripleLiteral, nil), true
	case ".rs":
		return language{"//", true, true, rustLiteral, rustUses}, true
	case ".py", ".pyi":
		return language{lineComment: "#", literal: tripleLiteral, imports: pythonImports}, true
	}
	return language{}, false
}

type tokenKind int

const (
	markToken tokenKind = iota // one byte of punctuation
	wordToken
	stringToken
	commentToken
)

type token struct {
	kind   tokenKind
	text   string
	offset int
	first  bool // no other token comes before it on its line
}

// A lexer splits any text into tokens. It takes a quote that is not closed for
// punctuation, so that prose in markup misleads it for one line at most.
type lexer struct {
	language
	rest   string
	tokens []token
	code   token // the last token that is no comment
	depth  int   // of template literals
}

func (lang language) lex(text string) []token {
	l := lexer{language: lang, rest: text}
	for l.next(len(text)) {
	}
	return l.tokens
}

// next reads one token of a text of some size, unless none is left.
func (l *lexer) next(size int) bool {
	rest := strings.TrimLeft(l.rest, " \t\n\r\f")
	if rest == "" {
		return false
	}
	space := l.rest[:len(l.rest)-len(rest)]
	t := token{offset: size - len(rest), first: len(l.tokens) == 0 || strings.Contains(space, "\n")}
	l.rest = rest
	kind, n := l.measure()
	t.kind, t.text, l.rest = kind, rest[:n], rest[n:]
	if l.tokens = append(l.tokens, t); kind != commentToken {
		l.code = t
	}
	return true
}

func (l *lexer) measure() (tokenKind, int) {
	if strings.HasPrefix(l.rest, l.lineComment) {
		line, _, _ := strings.Cut(l.rest, "\n")
		return commentToken, len(line)
	}
	if l.blockComments && strings.HasPrefix(l.rest, "/*") {
		return commentToken, l.blockComment()
	}
	if n := l.literal(l); n > 0 {
		return stringToken, n
	}
	n := 0
	for n < len(l.rest) && isWordByte(l.rest[n]) {
		n++
	}
	if n > 0 {
		return wordToken, n
	}
	return markToken, 1
}

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '$' || b >= 0x80
}

func (l *lexer) blockComment() int {
	for i, depth := 2, 1; i+1 < len(l.rest); i++ {
		if pair := l.rest[i : i+2]; pair == "/*" && l.nestedComments {
			i, depth = i+1, depth+1
		} else if pair == "*/" {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(l.rest)
}

// tokenAt finds the token that holds an offset.
func tokenAt(tokens []token, offset int) token {
	i, _ := slices.BinarySearchFunc(tokens, offset+1, func(t token, offset int) int { return t.offset - offset })
	if i == 0 || offset >= tokens[i-1].offset+len(tokens[i-1].text) {
		return token{}
	}
	return tokens[i-1]
}
