package rules

import (
	"errors"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"

	"mvdan.cc/sh/v3/syntax"
)

// shellExtensions give the shell of a file that names none.
var shellExtensions = map[string]string{
	".sh": "sh", ".bash": "bash", ".bats": "bats", ".zsh": "zsh", ".dash": "dash",
	".bashrc": "bash", ".bash_profile": "bash", ".profile": "sh", ".envrc": "bash", ".zshrc": "zsh",
}

// dialects lists the grammars of which a shell's script must fit one. The first words the error.
// What sh is differs among systems.
var dialects = map[string][]syntax.LangVariant{
	"sh":   {syntax.LangBash, syntax.LangPOSIX},
	"ash":  {syntax.LangBash, syntax.LangPOSIX},
	"dash": {syntax.LangBash, syntax.LangPOSIX},
	"bash": {syntax.LangBash},
	"bats": {syntax.LangBats},
	"mksh": {syntax.LangMirBSDKorn},
	"zsh":  {syntax.LangZsh, syntax.LangBash},
}

// shellOf names the interpreter of a script.
func shellOf(src *source) string {
	first, _, _ := strings.Cut(src.text, "\n")
	command, ok := strings.CutPrefix(first, "#!")
	if !ok || src.ext() == ".bats" {
		return shellExtensions[src.ext()]
	}
	for word := range strings.FieldsSeq(command) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}

var shellTemplate = lazy.Regexp(`(?m)^[ \t]*\{\{|\{%[-+ ]|<%[-= ]|%\{[ ~]`)

func parseShell(src *source) *syntaxError {
	grammars := dialects[shellOf(src)]
	if len(grammars) == 0 {
		return nil
	}
	failure, ok := errors.AsType[syntax.ParseError](shellError(src.text, grammars[0]))
	if !ok || slices.ContainsFunc(grammars[1:], func(other syntax.LangVariant) bool { return shellError(src.text, other) == nil }) {
		return nil
	}
	switch {
	case shellTemplate().MatchString(src.text):
		return template
	case !certain(src, failure, grammars[0]):
		return &syntaxError{message: "its syntax is beyond the parser; the shell's -n option checks it", passedOver: true}
	}
	return &syntaxError{offset: int(failure.Pos.Offset()), message: failure.Text}
}

func shellError(text string, dialect syntax.LangVariant) error {
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(strings.NewReader(text)) {
		if err != nil || endsScript(statement) {
			return err
		}
	}
	return nil
}

var (
	// deferred matches the errors in what shells parse only when they run it, and by looser rules.
	deferred = lazy.Regexp("arithmetic|expression|parameter|expansion|ternary|must follow a name|matching `\\$?\\(\\(`|" +
		"invalid (var|func) name|inline variables|negate a command")
	unclosed = lazy.Regexp("statement must end with `(fi|done|esac)`")
	// looseForms are what bash reads in ways of its own: a regular expression, and a here-document that ends with its substitution.
	looseForms = lazy.Regexp(`=~|\$\(.*<<`)
)

// certain reports whether the shell itself would refuse what the parser did.
// The parser knows only part of zsh, so there only a block that is open at the end of the file counts.
func certain(src *source, failure syntax.ParseError, dialect syntax.LangVariant) bool {
	if dialect == syntax.LangZsh {
		return failure.Incomplete && unclosed().MatchString(failure.Text)
	}
	_, line := src.line(int(failure.Pos.Line()))
	return unclosed().MatchString(failure.Text) || !deferred().MatchString(failure.Text) && !looseForms().MatchString(line)
}

// endsScript reports whether the shell reads no further than a top-level statement.
// What follows may be an archive, or a program in another language.
func endsScript(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	name := literal(call.Args[0])
	return name == "exit" || name == "exec" && len(call.Args) > 1
}

// literal gives a word without its quotes, which a script that is also Python puts around exec.
func literal(word *syntax.Word) (text string) {
	syntax.Walk(word, func(node syntax.Node) bool {
		switch part := node.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		}
		return true
	})
	return text
}
