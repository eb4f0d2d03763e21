package shell

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// PowerShell and cmd are parsed into Bash's syntax tree, so that one walk follows all three.
// A value is text with one item on each line. An expression is a statement that prints its value, and an
// operator is a command that reads its left operand from a pipe. Only operators have a plain Lit for a name.

// A scanner is the position in a text that is being parsed. It panics with a limit if the text is wrong.
type scanner struct {
	text      string
	at, depth int
}

// token compiles on first use a pattern for what comes next in a text.
func token(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:` + expr + `)`) })
}

// peek returns the next token if it matches, or else "".
func (p *scanner) peek(re func() *regexp.Regexp) string { return re().FindString(p.text[p.at:]) }

func (p *scanner) take(re func() *regexp.Regexp) string {
	found := p.peek(re)
	p.at += len(found)
	return found
}

func (p *scanner) sees(text string) bool { return strings.HasPrefix(p.text[p.at:], text) }

// before reports whether the text ends here, or goes on with one of some bytes.
func (p *scanner) before(bytes string) bool {
	return p.at == len(p.text) || strings.IndexByte(bytes, p.text[p.at]) >= 0
}

func (p *scanner) eat(text string) bool {
	if !p.sees(text) {
		return false
	}
	p.at += len(text)
	return true
}

func (p *scanner) need(ok bool, what string) {
	if !ok {
		panic(limit{fmt.Errorf("line %d: expected %s", strings.Count(p.text[:p.at], "\n")+1, what)})
	}
}

// nest enters a level of the grammar, and returns the function that leaves it.
func (p *scanner) nest() func() {
	p.depth++
	if p.depth > 4*MaxDepth {
		panic(limit{ErrDepth})
	}
	return func() { p.depth-- }
}

// andOr parses pipelines with && or || between them.
func (p *scanner) andOr(pipeline func() *syntax.Stmt, blanks func() *regexp.Regexp) *syntax.Stmt {
	for stmt := pipeline(); ; {
		switch p.take(blanks); {
		case p.eat("&&"):
			stmt = joined(syntax.AndStmt, stmt, pipeline())
		case p.eat("||"):
			stmt = joined(syntax.OrStmt, stmt, pipeline())
		default:
			return stmt
		}
	}
}

// located makes the text since start the statement's source.
func (p *scanner) located(start int, stmt *syntax.Stmt) *syntax.Stmt {
	stmt.Position, stmt.Semicolon = syntax.NewPos(uint(start), 1, 1), syntax.NewPos(uint(max(p.at-1, start)), 1, 1)
	return stmt
}

// literally and interpolated make the parts of a word.
func literally(text string) syntax.WordPart { return &syntax.SglQuoted{Value: text} }

func interpolated(part syntax.WordPart) syntax.WordPart {
	return &syntax.DblQuoted{Parts: []syntax.WordPart{part}}
}

func variable(name string) syntax.WordPart {
	return interpolated(&syntax.ParamExp{Param: &syntax.Lit{Value: name}})
}

// environment gives the name under which Bash knows a variable of Windows.
func environment(name string) string {
	switch name = strings.ToUpper(name); name {
	case "USERPROFILE":
		return "HOME"
	case "TEMP", "TMP":
		return "TMPDIR"
	case "CD":
		return "PWD"
	}
	return name
}

func wordOf(parts ...syntax.WordPart) *syntax.Word { return &syntax.Word{Parts: parts} }
func textWord(text string) *syntax.Word            { return wordOf(literally(text)) }

// blockWord holds statements that the command which is given it decides how to run.
func blockWord(stmts ...*syntax.Stmt) *syntax.Word { return wordOf(&syntax.ProcSubst{Stmts: stmts}) }

func operation(name string, args ...*syntax.Word) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Args: append([]*syntax.Word{wordOf(&syntax.Lit{Value: name})}, args...)}}
}

func printing(values ...*syntax.Word) *syntax.Stmt { return operation("print", values...) }

// valueOf makes a word of what a statement prints.
func valueOf(stmt *syntax.Stmt) *syntax.Word {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 2 && call.Args[0].Lit() == "print" && stmt.Redirs == nil {
		return call.Args[1]
	}
	return wordOf(interpolated(&syntax.CmdSubst{Stmts: []*syntax.Stmt{stmt}}))
}

func joined(op syntax.BinCmdOperator, x, y *syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: op, X: x, Y: y}}
}

// applied applies an operator to a left operand.
func applied(left *syntax.Stmt, name string, args ...*syntax.Word) *syntax.Stmt {
	return joined(syntax.Pipe, left, operation(name, args...))
}

func grouped(stmts ...*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.Block{Stmts: stmts}}
}

// branch chooses by the value of a condition. otherwise may be nil.
func branch(condition, then, otherwise *syntax.Stmt) *syntax.Stmt {
	clause := &syntax.IfClause{Cond: []*syntax.Stmt{applied(condition, "true?")}, Then: []*syntax.Stmt{then}}
	if otherwise != nil {
		clause.Else = &syntax.IfClause{Then: []*syntax.Stmt{otherwise}}
	}
	return &syntax.Stmt{Cmd: clause}
}

func unknownValue() *syntax.Stmt           { return printing(textWord(Unknown)) }
func maybe(stmt *syntax.Stmt) *syntax.Stmt { return branch(unknownValue(), stmt, nil) }

var (
	redirectToken = token(`[1-6*]?(>&[12]|>>?)`)
	nullToken     = token(`(\$null|nul:?)([\s;|&)}]|$)`)
)

// redirect adds a redirection of output to a statement, if one comes next.
func (p *scanner) redirect(stmt *syntax.Stmt, target func() *syntax.Word) bool {
	stream, rest, found := strings.Cut(p.take(redirectToken), ">")
	if !found {
		return false
	}
	r := &syntax.Redirect{Op: syntax.RdrOut}
	if stream != "" && stream != "*" {
		r.N = &syntax.Lit{Value: stream}
	}
	if rest == ">" {
		r.Op = syntax.AppOut
	}
	for p.eat(" ") {
	}
	switch {
	case strings.HasPrefix(rest, "&"):
		r.Op, r.N, r.Word = syntax.DplOut, &syntax.Lit{Value: "2"}, wordOf(&syntax.Lit{Value: rest[1:]})
	case p.peek(nullToken) != "":
		target()
		r.Word = textWord("/dev/null")
	default:
		r.Word = target()
	}
	stmt.Redirs = append(stmt.Redirs, r)
	return true
}
