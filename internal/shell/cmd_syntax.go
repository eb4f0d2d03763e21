package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A cmdParser reads the language of cmd.exe.
type cmdParser struct {
	scanner
	groups int    // parentheses that are open
	loops  string // the letters of the variables of the loops around
}

var (
	cmdBlankToken   = token(`([ \t]|\^\n)*`)
	cmdGapToken     = token(`([\s&@]|(:|rem\b)[^\n]*)*`)
	cmdKeywordToken = token(`(if|for|set|else)\b`)
	cmdTestToken    = token(`(/i +)?(not +)?(exist +|defined +|errorlevel +)?`)
	cmdCompareToken = token(` *(==|equ|neq|lss|leq|gtr|geq)`)
	cmdLoopToken    = token(`(.*?)%%?(\w) +in *\(`)
	cmdDoToken      = token(`\)\s*do\b`)
	cmdSetToken     = token(` *(/[ap] +)?"?[^=\n&]+=`)
	cmdQueryToken   = token("\\s*['`].*?['`]\\s*\\)")
	cmdLetterToken  = token(`%%?(~[fdpnxsatz]*)?[a-z\d*]`)
	cmdNameToken    = token(`%[a-z_][\w()]*(:[^%\n]*)?%|![a-z_]\w*!`)
)

func (p *cmdParser) more() bool {
	p.take(cmdGapToken)
	return !p.before(")")
}

func (p *cmdParser) statement() *syntax.Stmt {
	start := p.at
	stmt := p.andOr(p.pipeline, cmdBlankToken)
	p.need(p.at > start, "a command")
	return stmt
}

func (p *cmdParser) pipeline() *syntax.Stmt {
	p.take(cmdGapToken)
	start := p.at
	stmt := p.command()
	for !p.sees("||") && p.eat("|") {
		stmt = joined(syntax.Pipe, stmt, p.command())
	}
	return p.located(start, stmt)
}

// body parses what an if or a for governs, which is the rest of the line.
func (p *cmdParser) body() *syntax.Stmt {
	stmts := []*syntax.Stmt{p.statement()}
	for p.eat("&") {
		stmts = append(stmts, p.statement())
	}
	return grouped(stmts...)
}

func (p *cmdParser) command() *syntax.Stmt {
	defer p.nest()()
	p.take(cmdGapToken)
	start, call := p.at, &syntax.CallExpr{}
	stmt := &syntax.Stmt{Cmd: call}
	switch keyword := strings.ToLower(p.take(cmdKeywordToken)); {
	case keyword == "if":
		return p.conditional()
	case keyword == "for":
		return p.loop()
	case keyword == "set" && p.peek(cmdSetToken) != "":
		return p.assignment()
	case keyword == "" && p.eat("("):
		block := &syntax.Block{}
		for p.groups++; p.more(); {
			block.Stmts = append(block.Stmts, p.statement())
		}
		p.need(p.eat(")"), ")")
		p.groups, stmt.Cmd = p.groups-1, block
	default:
		p.at = start
	}
	for p.take(cmdBlankToken); !p.before(p.ends("")); p.take(cmdBlankToken) {
		switch {
		case p.redirect(stmt, p.word):
		case p.eat("<"):
			stmt.Redirs = append(stmt.Redirs, &syntax.Redirect{Op: syntax.RdrIn, Word: p.word()})
		case stmt.Cmd != call: // an else
			return stmt
		default:
			call.Args = append(call.Args, p.word())
		}
	}
	if len(call.Args) == 0 {
		call.Args = append(call.Args, textWord("rem"))
	}
	return stmt
}

func (p *cmdParser) conditional() *syntax.Stmt {
	p.take(cmdBlankToken)
	test, condition := strings.ToLower(p.take(cmdTestToken)), unknownValue()
	switch left := p.until(" \t="); {
	case strings.Contains(test, "exist"):
		condition = operation("exist", left)
	case p.take(cmdCompareToken) != "":
		p.word()
	}
	if strings.Contains(test, "not") {
		condition = applied(condition, "-not")
	}
	then := p.body()
	if strings.EqualFold(p.peek(cmdKeywordToken), "else") {
		p.take(cmdKeywordToken)
		return branch(condition, then, p.body())
	}
	return branch(condition, then, nil)
}

func (p *cmdParser) loop() *syntax.Stmt {
	header := cmdLoopToken().FindStringSubmatch(p.take(cmdLoopToken))
	p.need(header != nil, "a variable and a list")
	options, list := strings.ToLower(header[1]), &syntax.CallExpr{Args: []*syntax.Word{textWord("for")}}
	items := &syntax.Stmt{Cmd: list}
	if query := strings.Trim(p.take(cmdQueryToken), " \t\n'`)"); query != "" {
		p.at--
		items = operation("cmd", textWord(strings.ReplaceAll(query, "^", "")))
	}
	for p.take(cmdGapToken); !p.before(")|"); p.take(cmdGapToken) {
		list.Args = append(list.Args, p.until(" \t,;)"))
		_ = p.eat(",") || p.eat(";")
	}
	p.need(p.take(cmdDoToken) != "", "do")
	switch _, root, recursive := strings.Cut(strings.NewReplacer("/R", "/r", "/D", "", "/d", "").Replace(header[1]), "/r"); {
	case recursive:
		top := cmdParser{scanner: scanner{text: `"` + cmp.Or(strings.Trim(root, ` "`), ".") + `"`}}
		list.Args = append([]*syntax.Word{textWord("for/r"), top.word()}, list.Args[1:]...)
	case strings.Contains(options, "/f") && items.Cmd == list:
		list.Args[0] = textWord("type")
	case strings.Contains(options, "/l"), strings.Contains(options, "tokens"):
		items = applied(items, "unknown")
	}
	outer := p.loops
	p.loops += header[2]
	defer func() { p.loops = outer }()
	return applied(items, "each", textWord("%"+header[2]), blockWord(p.body()))
}

func (p *cmdParser) assignment() *syntax.Stmt {
	target := p.take(cmdSetToken)
	name := textWord(environment(strings.Trim(target[strings.LastIndexAny(target, ` "`)+1:], "=")))
	var value *syntax.Stmt
	if strings.Contains(target, `"`) {
		value = printing(p.quotedUntil(" ", true))
		p.take(cmdBlankToken)
	} else {
		value = printing(p.quotedUntil("", false))
	}
	if strings.Contains(target, "/") { // a sum, or input
		value = unknownValue()
	}
	return applied(value, "=", name)
}

// ends lists the bytes that end a command, with some others.
func (p *cmdParser) ends(others string) string {
	return others + "\n&|" + strings.Repeat(")", min(p.groups, 1))
}

func (p *cmdParser) word() *syntax.Word { return p.until(" \t<>") }

func (p *cmdParser) until(ends string) *syntax.Word {
	p.take(cmdBlankToken)
	return p.quotedUntil(ends, false)
}

func (p *cmdParser) quotedUntil(ends string, quoted bool) *syntax.Word {
	var text strings.Builder
	var parts []syntax.WordPart
	for ends = p.ends(ends); !p.before("\n") && (quoted || !p.before(ends)); {
		if part := p.variable(); part != nil {
			parts = append(parts, literally(text.String()), part)
			text.Reset()
		} else if p.eat(`"`) {
			quoted = !quoted
		} else {
			_ = !quoted && p.at+1 < len(p.text) && p.eat("^")
			text.WriteByte(p.text[p.at])
			p.at++
		}
	}
	return wordOf(append(parts, literally(text.String()))...)
}

// variable parses one, or returns nil. A part of one, as in %~nf, is unknown.
func (p *cmdParser) variable() syntax.WordPart {
	if name := p.take(cmdNameToken); name != "" {
		return variable(environment(strings.Trim(name, "%!")))
	}
	found := p.peek(cmdLetterToken)
	if found == "" || !strings.ContainsAny(found[len(found)-1:], p.loops+"0123456789*") && !strings.HasPrefix(found, "%%") {
		return nil
	}
	p.at += len(found)
	return variable("%" + strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(found, "%"), "~f"), "~"))
}
