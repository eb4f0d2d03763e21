package shell

import (
	"cmp"
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxFrames is far above the stack of a parser at MaxDepth, and far below one that overflows.
const maxFrames = 5000

// shallowReader stops the parser, which has no limit of its own, when it has recursed too deep.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrDepth
	}
	return r.text.Read(p)
}

// A script is a parsed text. With an error, it has the statements before that.
type script struct {
	dialect Dialect
	text    string
	stmts   []*syntax.Stmt
	err     error
}

// A listing is the text of a script, with the language that it is said to be in.
type listing struct {
	dialect Dialect
	text    string
}

// parse tries Zsh for what is not Bash, and Bash for what is not PowerShell, since not every host says which shell it will use.
func parse(dialect Dialect, text string) *script {
	if len(text) > MaxSize {
		return &script{text: text, err: ErrSize}
	}
	if dialect != Bash {
		p := parseWindows(dialect, text)
		if p.err != nil && dialect == PowerShell && !errors.Is(p.err, ErrDepth) {
			if bash := parse(Bash, text); bash.err == nil {
				return bash
			}
		}
		return p
	}
	stmts, err := parseAs(syntax.LangBash, text)
	if err != nil && !errors.Is(err, ErrDepth) {
		if stmts, err := parseAs(syntax.LangZsh, text); err == nil {
			return &script{Bash, text, stmts, nil}
		}
	}
	return &script{Bash, text, stmts, err}
}

// rest is the text after the statements that could be parsed.
func (p *script) rest() string {
	if len(p.stmts) == 0 {
		return p.text
	}
	return p.text[min(len(p.text), int(p.stmts[len(p.stmts)-1].End().Offset())):]
}

func parseAs(lang syntax.LangVariant, text string) (stmts []*syntax.Stmt, failure error) {
	// The loop runs to its end, because the parser may yield again after an error.
	for stmt, err := range syntax.NewParser(syntax.Variant(lang)).StmtsSeq(shallowReader{strings.NewReader(text)}) {
		failure = cmp.Or(failure, err)
		if failure == nil {
			stmts = append(stmts, stmt)
		}
	}
	return stmts, failure
}

// script follows Bash in this shell.
func (s *shell) script(text string) status { return s.scriptIn(Bash, text) }

func (s *shell) scriptIn(dialect Dialect, text string) status {
	s.spend(len(text))
	key := listing{dialect, text}
	if s.scripts[key] == nil {
		s.scripts[key] = parse(dialect, text)
	}
	p := s.scripts[key]
	if errors.Is(p.err, ErrDepth) || errors.Is(p.err, ErrSize) {
		panic(limit{p.err})
	}
	if p.err != nil && s.unparsed == nil {
		s.unparsed = &SyntaxError{Rest: p.rest(), Err: p.err}
	}
	if p.dialect != s.dialect { // which is a new shell
		clear(s.funcs)
	}
	outerText, outerDialect := s.text, s.dialect
	s.text, s.dialect = p.text, p.dialect
	defer func() { s.text, s.dialect = outerText, outerDialect }()
	return s.block(p.stmts)
}

func sourceOf(text string, node syntax.Node) string {
	from, to := int(node.Pos().Offset()), min(len(text), int(node.End().Offset()))
	return strings.TrimRight(text[min(from, to):to], "; &\n")
}
