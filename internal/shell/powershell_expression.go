package shell

import (
	"cmp"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// operatorTokens are the binary operators, from the loosest.
var operatorTokens = []func() *regexp.Regexp{
	token(`-(and|or|xor)\b|\?\s|:\s`),
	token(`\?\?\s|-(b(and|or|xor)|sh[lr]|is(not)?|as|join|[ci]?(eq|ne|[gl][te]|(not)?(like|match|contains|in)|replace|split))\b`),
	token(`[-+*/%]=|-f\b|-[a-z]|[-+*/%]|\.\.`),
}

var (
	unaryToken    = token(`-(not|bnot|split|join)\b|\+\+|--|[-+!,]`)
	stepToken     = token(`\+\+|--`)
	operandToken  = token(`[$(@'"\[{\d]|-\d`)
	numberToken   = token(`(\d*\.?\d\w*)+`)
	variableToken = token(`[$@](\{[^}]*\}|(\w+:)?([\pL\w]+|\?)|[$^])`)
	memberToken   = token(`\??\.(\s*[\pL_]\w*|\d+)|::\w+`)
	computedToken = token(`(\.|::)[$'"(]`)
	keyToken      = token(`[\pL\w.-]+`)
	hereToken     = token(`@['"][ \t]*\n`)
	// flagToken is a parameter's name. A value may follow the colon.
	flagToken = token(`-[a-z]\w*:`)
)

// expression parses operators from a level on. In a method's arguments, commas make no list.
func (p *powerShellParser) expression(level int, lists bool) *syntax.Stmt {
	if level == len(operatorTokens) {
		return p.list(lists)
	}
	left := p.expression(level+1, lists)
	for {
		op := strings.ToLower(p.peek(operatorTokens[level]))
		if op == "" || len(op) == 2 && level == 2 && op != "-f" && op != ".." { // an assignment, or a looser operator
			return left
		}
		p.at += len(op)
		left = applied(left, op, valueOf(p.expression(level+1, lists)))
	}
}

func (p *powerShellParser) list(allowed bool) *syntax.Stmt {
	first := p.unary()
	items := []*syntax.Word{valueOf(first)}
	for p.blanks(); allowed && p.eat(","); p.blanks() {
		items = append(items, valueOf(p.unary()))
	}
	if len(items) == 1 {
		return first
	}
	return printing(items...)
}

func (p *powerShellParser) unary() *syntax.Stmt {
	defer p.nest()()
	p.lines()
	switch op := strings.ToLower(p.take(unaryToken)); op {
	case "":
	case "!", "-not":
		return applied(p.unary(), "-not")
	default:
		return applied(p.unary(), "unknown")
	}
	if !p.sees("[") {
		return p.members(p.primary(), "")
	}
	name := p.typeName()
	if p.sees("::") || p.sees(".") {
		return p.members(unknownValue(), name)
	}
	switch p.blanks(); {
	case p.peek(operandToken) == "":
		return unknownValue()
	case name == "[void]":
		return applied(p.unary(), "discard")
	}
	return p.unary() // a cast
}

func (p *powerShellParser) typeName() string {
	return strings.Replace(strings.ToLower(p.bracketed('[', ']')), "[system.", "[", 1)
}

// bracketed skips to the bracket that closes the one which comes next, and returns both with what is between them.
func (p *powerShellParser) bracketed(open, shut byte) string {
	start := p.at
	for depth := 0; depth > 0 || p.at == start; {
		p.blanks()
		p.need(p.at < len(p.text), string(shut))
		switch p.text[p.at] {
		case '\'', '"':
			p.primary()
			continue
		case open:
			depth++
		case shut:
			depth--
		}
		p.at++
	}
	return p.text[start:p.at]
}

// members parses the properties, methods and indexes after a value, or after the type that is named.
func (p *powerShellParser) members(value *syntax.Stmt, typeName string) *syntax.Stmt {
	for ; ; typeName = "" {
		name := typeName + strings.ToLower(strings.Join(strings.Fields(strings.TrimPrefix(p.take(memberToken), "?")), ""))
		switch {
		case name != typeName:
		case p.peek(computedToken) != "":
			_ = p.eat(".") || p.eat("::")
			value, name = applied(value, "unknown", valueOf(p.primary())), "."+Unknown
		case p.eat("["):
			value = applied(value, "unknown", valueOf(p.expression(0, true)))
			p.expect("]")
			continue
		case p.take(stepToken) != "":
			return assignment(value, "++", grouped())
		default:
			return value
		}
		var args []*syntax.Word
		switch {
		case p.sees("{"):
			args = append(args, valueOf(p.primary()))
		case p.eat("("):
			for !p.next(")") {
				args = append(args, valueOf(p.expression(0, false)))
				p.next(",")
			}
		default:
			value = applied(value, "property", textWord(name))
			continue
		}
		if Among(name, ".add .addrange .insert .insertrange .push .enqueue") { // these change the list itself
			value = assignment(value, name, printing(args...))
			continue
		}
		value = joined(syntax.Pipe, value, &syntax.Stmt{Cmd: &syntax.CallExpr{Args: append([]*syntax.Word{textWord(name + "()")}, args...)}})
	}
}

func (p *powerShellParser) primary() *syntax.Stmt {
	defer p.nest()()
	switch {
	case p.eat("("), p.eat("$("), p.eat("@("):
		return printing(valueOf(grouped(p.statements(")")...)))
	case p.eat("{"):
		return printing(blockWord(p.statements("}")...))
	case p.eat("@{"):
		var values []*syntax.Word
		for p.more() {
			if p.take(keyToken) == "" {
				values = append(values, valueOf(p.unary()))
			}
			p.expect("=")
			values = append(values, valueOf(p.statement()))
		}
		p.expect("}")
		return operation("unknown", values...)
	case p.peek(hereToken) != "":
		quote := p.take(hereToken)[1:2]
		if p.eat(quote + "@") {
			return printing(textWord(""))
		}
		return printing(wordOf(p.quoted("\n" + quote + "@")...))
	case p.eat("'"), p.eat(`"`):
		return printing(wordOf(p.quoted(p.text[p.at-1 : p.at])...))
	case p.peek(numberToken) != "":
		return printing(textWord(p.take(numberToken)))
	}
	return printing(wordOf(p.variable()))
}

// variableName keeps PowerShell's own variables apart from the environment's by their "$".
func (p *powerShellParser) variableName() string {
	found := p.take(variableToken)
	p.need(found != "", "a value")
	name := strings.ToLower(strings.Trim(found[1:], "{}"))
	if env, ok := strings.CutPrefix(name, "env:"); ok || name == "home" || name == "pwd" {
		return cmp.Or(environment(env), Unknown)
	}
	return "$" + strings.Replace(name[strings.IndexByte(name, ':')+1:], "psitem", "_", 1)
}

func (p *powerShellParser) variable() syntax.WordPart {
	name := p.variableName()
	if value, ok := map[string]string{"$true": "True", "$false": "False", "$null": ""}[name]; ok {
		return literally(value)
	}
	return variable(name)
}

// quoted parses a string up to its end.
func (p *powerShellParser) quoted(end string) []syntax.WordPart {
	return p.expandable(!strings.Contains(end, "'"), func(text *strings.Builder) bool {
		for len(end) == 1 && p.eat(end+end) {
			text.WriteString(end)
		}
		p.need(p.at < len(p.text), "the end of the string")
		return p.eat(end)
	})
}

// expandable parses text, with its variables and escapes if it expands, until it is told to stop.
func (p *powerShellParser) expandable(expands bool, stop func(*strings.Builder) bool) (parts []syntax.WordPart) {
	var text strings.Builder
	add := func(part syntax.WordPart) {
		parts = append(parts, literally(text.String()), part)
		text.Reset()
	}
	for !stop(&text) {
		switch {
		case expands && p.sees("$("):
			add(valueOf(p.primary()).Parts[0])
		case expands && p.sees("$") && p.peek(variableToken) != "":
			add(p.variable())
		case expands && p.at+1 < len(p.text) && p.eat("`"):
			text.WriteString(escapes.Replace(p.text[p.at : p.at+1]))
			p.at++
		default:
			text.WriteByte(p.text[p.at])
			p.at++
		}
	}
	return append(parts, literally(text.String()))
}

var escapes = strings.NewReplacer("n", "\n", "r", "", "t", "\t")

// argumentEnds are the bytes that end an argument without quotes.
const argumentEnds = " \t\n;|&(){},"

// argument parses one of a command. A word that may name a parameter starts with a Lit.
func (p *powerShellParser) argument() *syntax.Word {
	p.blanks()
	start := p.at
	if flag := p.take(flagToken); flag != "" && p.before(`$('"@ `) {
		return wordOf(append([]syntax.WordPart{&syntax.Lit{Value: flag}}, p.argument().Parts...)...)
	}
	p.at = start
	named := p.take(variableToken) != ""
	whole := named && p.before(argumentEnds+".[>")
	p.at = start
	if whole || !named && (p.sees("$(") || p.before(`({'"@`)) {
		return valueOf(p.members(p.primary(), ""))
	}
	p.need(!p.before(argumentEnds+"<"), "an argument")
	var parts []syntax.WordPart
	if p.eat("-") {
		parts = append(parts, &syntax.Lit{Value: "-"})
	}
	for !p.before(argumentEnds) && !p.sees("`\n") {
		if p.eat("'") || p.eat(`"`) {
			parts = append(parts, p.quoted(p.text[p.at-1:p.at])...)
		} else {
			parts = append(parts, p.expandable(true, func(*strings.Builder) bool { return p.before(argumentEnds+`'"`) || p.sees("`\n") })...)
		}
	}
	p.need(len(parts) > 0, "an argument")
	return wordOf(parts...)
}
