package shell

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

type powerShellParser struct{ scanner }

// powerShellText has the plain form of each character that PowerShell takes for another.
var powerShellText = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ",
	"‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")

var (
	blankToken    = token("(?s)([ \t]|`\n|<#.*?#>|#[^\n]*)*")
	keywordToken  = token(`[a-z]+[\s({;})]|[a-z]+$`)
	labelToken    = token(`:\w+\s+`)
	targetToken   = token(` +[$:]?\w+`)
	usingToken    = token(`[^\n;]*`)
	verbatimToken = token(`[^\n|]*`)
	pipeToken     = token(`\s*\|([^|]|$)`)
	headerToken   = token(`[^{]*`)
	nameToken     = token(`[^\s({]+`)
	assignToken   = token(`([-+*/%]|\?\?)?=`)
	// expressionToken starts an expression, where anything else starts a command.
	expressionToken = token(`[$(@'"\[{!,+]|-[^-]|--\$|(0x[\da-f]+|\d*\.?\d+(e\d+)?)[dl]?([kmgt]b)?([\s;,|)}\]+*/%=-]|\.\.|$)`)
)

func (p *powerShellParser) blanks() { p.take(blankToken) }

func (p *powerShellParser) lines() {
	for p.blanks(); p.eat("\n"); {
		p.blanks()
	}
}

// keyword gives the next word in lower case, if it has only letters.
func (p *powerShellParser) keyword() string {
	return strings.ToLower(strings.TrimRightFunc(p.peek(keywordToken), func(r rune) bool { return !unicode.IsLetter(r) }))
}

// next takes a keyword or a sign if it comes next, on this line or a later one.
func (p *powerShellParser) next(word string) bool {
	start := p.at
	p.lines()
	if p.keyword() == word || len(word) == 1 && p.sees(word) {
		p.at += len(word)
		return true
	}
	p.at = start
	return false
}

func (p *powerShellParser) expect(sign string) {
	p.lines()
	p.need(p.eat(sign), sign)
}

// more skips to the next statement, and reports whether there is one before the text or a bracket ends.
func (p *powerShellParser) more() bool {
	for p.lines(); p.eat(";"); {
		p.lines()
	}
	return !p.before(")}")
}

func (p *powerShellParser) statements(end string) (stmts []*syntax.Stmt) {
	for p.more() {
		stmts = append(stmts, p.statement())
	}
	p.expect(end)
	return stmts
}

func (p *powerShellParser) block() *syntax.Stmt {
	p.expect("{")
	return grouped(p.statements("}")...)
}

func (p *powerShellParser) condition() *syntax.Stmt {
	p.expect("(")
	return grouped(p.statements(")")...)
}

func (p *powerShellParser) statement() *syntax.Stmt {
	defer p.nest()()
	p.lines()
	p.take(labelToken)
	start := p.at
	for p.sees("[") { // the attributes of a param block
		p.typeName()
		p.lines()
	}
	if !p.next("param") {
		p.at = start
	} else if p.next("(") {
		return p.parameters()
	}
	keyword := p.keyword()
	p.at += len(keyword)
	if stmt := p.compound(keyword); stmt != nil {
		return stmt
	}
	p.at = start
	return p.chain()
}

// compound parses what follows a keyword. It returns nil for any other word.
func (p *powerShellParser) compound(keyword string) *syntax.Stmt {
	switch keyword {
	case "if":
		return p.conditional()
	case "foreach":
		p.expect("(")
		p.lines()
		name := p.variableName()
		p.need(p.next("in"), "in")
		return applied(grouped(p.statements(")")...), "each", textWord(name), blockWord(p.block()))
	case "for", "while":
		return grouped(applied(p.condition(), "discard"), maybe(p.block()))
	case "do":
		body := maybe(p.block())
		p.need(p.next("while") || p.next("until"), "while or until")
		return grouped(body, applied(p.condition(), "discard"))
	case "switch":
		return p.cases()
	case "try":
		stmt := grouped(p.block(), operation("discard"))
		for p.next("catch") {
			p.take(headerToken)
			stmt = joined(syntax.OrStmt, stmt, p.block())
		}
		if p.next("finally") {
			return grouped(stmt, p.block())
		}
		return stmt
	case "function", "filter":
		p.lines()
		name, parameters := strings.ToLower(p.take(nameToken)), grouped()
		if p.next("(") {
			parameters = p.parameters()
		}
		name = name[strings.IndexByte(name, ':')+1:] // without its scope
		return &syntax.Stmt{Cmd: &syntax.FuncDecl{Name: &syntax.Lit{Value: name}, Body: grouped(parameters, p.block())}}
	case "begin", "process", "end", "trap":
		p.take(headerToken)
		return maybe(p.block())
	case "class", "enum":
		p.take(headerToken)
		p.bracketed('{', '}')
		return grouped()
	case "using":
		p.take(usingToken)
		return grouped()
	case "break", "continue":
		p.take(targetToken)
		return operation("leave", textWord(keyword))
	case "return", "exit", "throw":
		value := grouped()
		if p.blanks(); !p.before("\n;)}") {
			value = p.chain()
		}
		return grouped(value, operation("leave", textWord(keyword)))
	}
	return nil
}

func (p *powerShellParser) conditional() *syntax.Stmt {
	defer p.nest()()
	condition, then := p.condition(), p.block()
	switch {
	case p.next("elseif"):
		return branch(condition, then, p.conditional())
	case p.next("else"):
		return branch(condition, then, p.block())
	}
	return branch(condition, then, nil)
}

// cases parses a switch, any of whose branches may be taken.
func (p *powerShellParser) cases() *syntax.Stmt {
	var subject []*syntax.Word
	for !p.next("{") {
		p.lines()
		subject = append(subject, p.argument())
	}
	var branches []*syntax.Stmt
	for p.more() {
		branches = append(branches, operation("discard", p.argument()), maybe(p.block()))
	}
	p.expect("}")
	return applied(printing(subject...), "each", textWord("$_"), blockWord(branches...))
}

// parameters parses a function's, after the opening parenthesis. Each gets its default, and then what the caller gave.
func (p *powerShellParser) parameters() *syntax.Stmt {
	var stmts []*syntax.Stmt
	var valued, switches string
	for !p.next(")") {
		list := &valued
		for p.lines(); p.sees("["); p.lines() {
			if p.typeName() == "[switch]" {
				list = &switches
			}
		}
		name, value := p.variableName(), unknownValue()
		if p.next("=") {
			value = p.expression(0, false)
		}
		*list += " " + name[1:]
		stmts = append(stmts, applied(value, "=", textWord(name)))
		p.next(",")
	}
	return grouped(append(stmts, operation("param", textWord(valued), textWord(switches)))...)
}

func (p *powerShellParser) chain() *syntax.Stmt {
	stmt := p.andOr(p.pipeline, blankToken)
	stmt.Background = p.eat("&")
	p.need(stmt.Background || p.before("\n;)}]"), "the end of the statement")
	return stmt
}

func (p *powerShellParser) pipeline() (stmt *syntax.Stmt) {
	p.lines()
	start := p.at
	if p.peek(expressionToken) == "" {
		stmt = p.command()
	} else {
		stmt = p.expression(0, true)
		if sign := p.take(assignToken); sign != "" {
			return p.located(start, assignment(stmt, sign, p.statement()))
		}
		for p.redirect(stmt, p.argument) {
			p.blanks()
		}
	}
	for p.peek(pipeToken) != "" {
		p.expect("|")
		p.lines()
		stmt = joined(syntax.Pipe, stmt, p.command())
	}
	return p.located(start, stmt)
}

// assignment makes the variables in a target unknown, unless it is a single one that is set or added to.
func assignment(target *syntax.Stmt, sign string, value *syntax.Stmt) *syntax.Stmt {
	var names []*syntax.Word
	for node := range syntax.Preorder(target) {
		if v, ok := node.(*syntax.ParamExp); ok {
			names = append(names, textWord(v.Param.Value))
		}
	}
	if _, plain := target.Cmd.(*syntax.CallExpr); !plain || len(names) != 1 || sign != "=" && sign != "+=" {
		return applied(applied(value, "unknown", valueOf(target)), "=", names...)
	}
	return applied(value, sign, names...)
}

func (p *powerShellParser) command() *syntax.Stmt {
	call := &syntax.CallExpr{}
	stmt := &syntax.Stmt{Cmd: call}
	_ = p.eat("&") || p.eat(". ")
	for p.blanks(); !p.before("\n;|&)}"); p.blanks() {
		switch {
		case p.eat("--% "):
			for word := range strings.FieldsSeq(p.take(verbatimToken)) {
				call.Args = append(call.Args, textWord(strings.Trim(word, `"`)))
			}
		case !p.redirect(stmt, p.argument):
			call.Args = append(call.Args, p.arguments())
		}
	}
	p.need(len(call.Args) > 0, "a command")
	return stmt
}

// arguments parses one argument, or several with commas between.
func (p *powerShellParser) arguments() *syntax.Word {
	list := []*syntax.Word{p.argument()}
	for p.blanks(); p.eat(","); p.blanks() {
		p.lines()
		list = append(list, p.argument())
	}
	return valueOf(printing(list...))
}
