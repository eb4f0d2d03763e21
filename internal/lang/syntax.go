package lang

import (
	"strings"
	"unicode/utf8"
)

// A Syntax is as much of a grammar as tells code from comments and strings. Comments and quotes start with punctuation.
type Syntax struct {
	LineComments []string
	// AfterSpace is set if a line comment starts only at the start of a word.
	AfterSpace bool
	// BlockComment is an opener and a closer. Nested is set if such comments nest.
	BlockComment [2]string
	Nested       bool
	// Quotes are tried in order, so a longer opener comes before its prefix.
	Quotes []Quote
	// Operators are the marks of more than one byte that callers need as one token.
	Operators []string
	// special, if set, gives the quote of a literal that Quotes cannot describe, if one starts the text.
	// previous is the last token that is no comment.
	special func(text, previous string) (Quote, bool)
}

// A Quote describes one form of string.
type Quote struct {
	Open, Close string
	// Raw is set if a backslash escapes nothing.
	Raw, Multiline bool
	// Template is set if it holds code between ${ and }.
	Template bool
	// classes is set for a regular expression, which does not end between [ and ].
	classes bool
}

var (
	slashes     = []string{"//"}
	hash        = []string{"#"}
	double      = Quote{Open: `"`, Close: `"`}
	single      = Quote{Open: `'`, Close: `'`}
	plainQuotes = []Quote{double, single}
	longQuotes  = []Quote{{Open: `"""`, Close: `"""`, Multiline: true}, {Open: `'''`, Close: `'''`, Multiline: true}, double, single}
	rawLong     = Quote{Open: `"""`, Close: `"""`, Raw: true, Multiline: true}
	slashStar   = [2]string{"/*", "*/"}
)

// The syntaxes. Those that other packages parse further are exported.
var (
	ScriptSyntax = Syntax{
		LineComments: []string{"//", "#!"}, BlockComment: slashStar, Operators: []string{"=>"}, special: scriptRegexp,
		Quotes: []Quote{double, single, {Open: "`", Close: "`", Multiline: true, Template: true}},
	}
	PythonSyntax = Syntax{LineComments: hash, Quotes: longQuotes, Operators: []string{"->", "==", "!=", "<=", ">="}}
	CSyntax      = Syntax{LineComments: slashes, BlockComment: slashStar, Quotes: plainQuotes, special: cLiteral}
	JSONSyntax   = Syntax{LineComments: slashes, BlockComment: slashStar, Quotes: []Quote{double}}
	goSyntax     = Syntax{
		LineComments: slashes, BlockComment: slashStar,
		Quotes: []Quote{double, single, {Open: "`", Close: "`", Raw: true, Multiline: true}},
	}
	rustSyntax = Syntax{
		LineComments: slashes, BlockComment: slashStar, Nested: true, special: rustLiteral,
		Quotes: []Quote{{Open: `"`, Close: `"`, Multiline: true}},
	}
	csharpSyntax = Syntax{
		LineComments: slashes, BlockComment: slashStar,
		Quotes: []Quote{rawLong, {Open: `@"`, Close: `"`, Raw: true, Multiline: true}, double, single},
	}
	kotlinSyntax = Syntax{LineComments: slashes, BlockComment: slashStar, Nested: true, Quotes: []Quote{rawLong, double, single}}
	javaSyntax   = Syntax{LineComments: slashes, BlockComment: slashStar, Quotes: longQuotes}
	hashSyntax   = Syntax{LineComments: hash, Quotes: plainQuotes}
	shellSyntax  = Syntax{LineComments: hash, AfterSpace: true, Quotes: plainQuotes}
	dashSyntax   = Syntax{LineComments: []string{"--"}, Quotes: plainQuotes}
	markupSyntax = Syntax{BlockComment: [2]string{"<!--", "-->"}}
)

// scriptRegexp tells a regular expression from a division, and from the slash of a JSX tag, by the token before it.
func scriptRegexp(text, previous string) (Quote, bool) {
	const beforeValue List = "( [ { , ; : = => ! & | ? + - * % ~ ^ return typeof case in of void yield await else"
	return Quote{Open: "/", Close: "/", classes: true}, text[0] == '/' && (previous == "" || beforeValue.Has(previous))
}

// cLiteral finds the name of a system header, and a raw string.
func cLiteral(text, previous string) (Quote, bool) {
	if text[0] == '<' {
		return Quote{Open: "<", Close: ">", Raw: true}, List("include include_next import").Has(previous)
	}
	n := wordLength(text)
	if !strings.HasPrefix(text[n:], `"`) || !List("R u8R uR UR LR").Has(text[:n]) {
		return Quote{}, false
	}
	const maxDelimiter = 16
	delimiter, _, ok := strings.Cut(text[n+1:min(n+maxDelimiter+2, len(text))], "(")
	return Quote{Open: text[:n+1] + delimiter + "(", Close: ")" + delimiter + `"`, Raw: true, Multiline: true}, ok
}

// rustLiteral finds a character, as opposed to a lifetime, and a raw string.
func rustLiteral(text, _ string) (Quote, bool) {
	if text[0] == '\'' {
		r, size := utf8.DecodeRuneInString(text[1:])
		return single, r == '\\' || strings.HasPrefix(text[1+size:], "'")
	}
	n := wordLength(text)
	if word := text[:n]; word != "r" && word != "br" && word != "cr" {
		return Quote{}, false
	}
	rest := strings.TrimLeft(text[n:], "#")
	opener := text[:len(text)-len(rest)]
	return Quote{Open: opener + `"`, Close: `"` + opener[n:], Raw: true, Multiline: true}, strings.HasPrefix(rest, `"`)
}
