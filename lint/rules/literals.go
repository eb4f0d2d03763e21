package rules

import (
	"regexp"
	"strings"
)

// quoted measures a string with backslash escapes that opens and closes with quote.
func quoted(text, quote string, multiline bool) int {
	if !strings.HasPrefix(text, quote) {
		return 0
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '\n' && !multiline:
			return 0
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return 0
}

func plainLiteral(text string) int { return quoted(text, `"`, false) + quoted(text, `'`, false) }

// through measures from the start of a text to the end of a closer that is looked for after from.
func through(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

func goLiteral(l *lexer) int {
	if l.rest[0] == '`' {
		return through(l.rest, 1, "`")
	}
	return plainLiteral(l.rest)
}

func tripleLiteral(l *lexer) int {
	if n := quoted(l.rest, `"""`, true) + quoted(l.rest, `'''`, true); n > 0 {
		return n
	}
	return plainLiteral(l.rest)
}

var (
	cRawOpener    = regexp.MustCompile(`^(?:u8|[uUL])?R"([^\s()\\]{0,16})\(`)
	cHeader       = regexp.MustCompile(`^<[^>\n]+>`)
	rustRawOpener = regexp.MustCompile(`^[bc]?r(#*)"`)
	rustCharacter = regexp.MustCompile(`^'(?:\\.[^'\n]*|[^\\'])'`)
	scriptRegexp  = regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)
)

func cLiteral(l *lexer) int {
	if l.rest[0] == '<' && isIncludeWord(l.code.text) {
		return len(cHeader.FindString(l.rest))
	}
	if strings.IndexByte("uULR", l.rest[0]) >= 0 {
		if m := cRawOpener.FindStringSubmatch(l.rest); m != nil {
			return through(l.rest, len(m[0]), ")"+m[1]+`"`)
		}
	}
	return plainLiteral(l.rest)
}

func rustLiteral(l *lexer) int {
	switch l.rest[0] {
	case '\'':
		return len(rustCharacter.FindString(l.rest)) // or else a lifetime
	case 'b', 'c', 'r':
		if m := rustRawOpener.FindStringSubmatch(l.rest); m != nil {
			return through(l.rest, len(m[0]), `"`+m[1])
		}
	}
	return quoted(l.rest, `"`, true)
}

// beforeValue are the tokens after which a slash starts a regular expression.
var beforeValue = setOf("( [ { , ; : = ! & | ? + - * % ~ ^ > return typeof case in of void yield await")

func scriptLiteral(l *lexer) int {
	switch {
	case l.rest[0] == '`':
		return l.template()
	case l.rest[0] == '/' && beforeValue[l.code.text]:
		return len(scriptRegexp.FindString(l.rest))
	}
	return plainLiteral(l.rest)
}

// template measures a template literal, with the code that is nested in it.
func (l *lexer) template() int {
	const maxDepth = 32
	for i := 1; i < len(l.rest); i++ {
		switch {
		case l.rest[i] == '\\':
			i++
		case l.rest[i] == '`':
			return i + 1
		case strings.HasPrefix(l.rest[i:], "${") && l.depth < maxDepth:
			inner := lexer{language: l.language, rest: l.rest[i+1:], depth: l.depth + 1}
			inner.skipBraces()
			i = len(l.rest) - len(inner.rest) - 1
		}
	}
	return len(l.rest)
}

func (l *lexer) skipBraces() {
	for open := 0; l.next(0); {
		switch l.tokens[len(l.tokens)-1].text {
		case "{":
			open++
		case "}":
			open--
		}
		if open == 0 {
			return
		}
	}
}
