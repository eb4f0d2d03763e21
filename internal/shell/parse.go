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

// parse reads a text as Bash, or else as Zsh. With an error, it returns the statements before that.
func parse(text string) ([]*syntax.Stmt, error) {
	stmts, err := parseAs(syntax.LangBash, text)
	if err != nil && !errors.Is(err, ErrDepth) {
		if stmts, err := parseAs(syntax.LangZsh, text); err == nil {
			return stmts, nil
		}
	}
	return stmts, err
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

// script follows a text in this shell.
func (s *shell) script(text string) status {
	s.spend(len(text))
	stmts, err := parse(text)
	if errors.Is(err, ErrDepth) {
		panic(limit{ErrDepth})
	}
	if err != nil && s.unparsed == nil {
		s.unparsed = &SyntaxError{Rest: text, Err: err}
		if len(stmts) > 0 {
			s.unparsed.Rest = text[min(len(text), int(stmts[len(stmts)-1].End().Offset())):]
		}
	}
	outer := s.text
	s.text = text
	defer func() { s.text = outer }()
	return s.block(stmts)
}

func sourceOf(text string, node syntax.Node) string {
	from, to := int(node.Pos().Offset()), min(len(text), int(node.End().Offset()))
	return strings.TrimRight(text[min(from, to):to], "; &\n")
}

// Written returns each simple command of a line as it is written, whether or not it would run.
func Written(line string) (commands []string) {
	stmts, _ := parse(line) // Follow reports the error
	for _, stmt := range stmts {
		for node := range syntax.Preorder(stmt) {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				commands = append(commands, sourceOf(line, call))
			}
		}
	}
	return commands
}
