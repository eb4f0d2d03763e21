package lang

import (
	"slices"
	"strings"
)

// An Import is something that a file imports.
type Import struct {
	// Path is as written, without quotes. For Python's `from a import b` it is a.
	Path string
	// Name is that b, which may be "*". Alias is what follows `as`. Only Python has them.
	Name, Alias string
	// Offset is where Path starts in the text.
	Offset int
}

// Imports lists the imports in a text, however broken it is. It gives none for a language whose imports are not known.
func (l *Language) Imports(text string) []Import {
	var read func(c *cursor, previous, t Token)
	switch l.Family {
	case Go:
		read = goImport
	case Script:
		read = scriptImport
	case C:
		read = cInclude
	case Python:
		read = pythonImport
	case Rust:
		read = rustUse
	default:
		return nil
	}
	c := cursor{tokens: slices.DeleteFunc(slices.Collect(l.Syntax.Tokens(text)), func(t Token) bool { return t.Kind == Comment })}
	// Each token is offered to read, with the cursor just past it.
	for c.index < len(c.tokens) {
		read(&c, c.peek(-1), c.take())
	}
	return c.found
}

// A cursor reads tokens, and past their end, empty ones.
type cursor struct {
	tokens []Token
	index  int
	found  []Import
}

func (c *cursor) peek(ahead int) Token {
	if i := c.index + ahead; 0 <= i && i < len(c.tokens) {
		return c.tokens[i]
	}
	return Token{}
}

func (c *cursor) take() Token {
	c.index++
	return c.peek(-1)
}

func (c *cursor) accept(text string) bool {
	if c.peek(0).Text != text {
		return false
	}
	c.index++
	return true
}

// takeString records the next token as an import, if it is a string.
func (c *cursor) takeString() bool {
	t := c.peek(0)
	if t.Kind != String || len(t.Text) < 2 {
		return false
	}
	c.index++
	c.found = append(c.found, Import{Path: t.Text[1 : len(t.Text)-1], Offset: t.Offset})
	return true
}

func goImport(c *cursor, _, t Token) {
	if t.Text != "import" {
		return
	}
	for grouped := c.accept("("); ; c.accept(";") {
		if c.peek(0).Kind == Word || c.peek(0).Text == "." {
			c.take()
		}
		if !c.takeString() || !grouped {
			return
		}
	}
}

func scriptImport(c *cursor, previous, t Token) {
	member := previous.Text == "." && c.peek(-3).Text != "." // as opposed to a spread
	switch {
	case member:
	case (t.Text == "require" || t.Text == "import") && c.accept("("):
		if after := c.peek(1).Text; (after == ")" || after == ",") && !strings.Contains(c.peek(0).Text, "${") {
			c.takeString()
		}
	case t.Indent < 0 && previous.Text != ";" && previous.Text != "}": // prose in markup, not a statement
	case t.Text == "import" && c.takeString():
	case t.Text == "import" || t.Text == "export":
		if c.skipBindings() && c.accept("from") {
			c.takeString()
		}
	}
}

// skipBindings passes what stands between import or export and from, and reports whether there was any.
func (c *cursor) skipBindings() bool {
	start := c.index
	if c.peek(1).Text != "from" {
		c.accept("type")
	}
	if next := c.peek(1).Text; c.peek(0).Kind == Word && (next == "from" || next == ",") {
		c.take()
		c.accept(",")
	}
	if c.accept("*") && c.accept("as") {
		c.take()
	}
	if c.accept("{") {
		for c.peek(0).Kind != Mark || c.peek(0).Text == "," {
			c.take()
		}
		return c.accept("}")
	}
	return c.index > start
}

func cInclude(c *cursor, previous, t Token) {
	if previous.Text == "#" && previous.Indent >= 0 && List("include include_next import").Has(t.Text) {
		c.takeString()
	}
}

func pythonImport(c *cursor, previous, t Token) {
	if t.Indent < 0 && previous.Text != ";" && previous.Text != ":" {
		return
	}
	switch t.Text {
	case "import":
		c.pythonNames("", 0)
	case "from":
		offset := c.peek(0).Offset
		module := c.dottedName()
		if c.accept("import") {
			c.accept("(")
			c.pythonNames(module, offset)
		}
	}
}

// pythonNames records a list of modules, or of the names that come from a module.
func (c *cursor) pythonNames(module string, offset int) {
	for more := true; more; more = c.accept(",") {
		imported := Import{Offset: c.peek(0).Offset}
		imported.Path = c.dottedName()
		if imported.Path == "" && c.accept("*") {
			imported.Path = "*"
		}
		if imported.Path == "" {
			return
		}
		if module != "" {
			imported = Import{Path: module, Name: imported.Path, Offset: offset}
		}
		if c.accept("as") {
			imported.Alias = c.take().Text
		}
		c.found = append(c.found, imported)
	}
}

func (c *cursor) dottedName() string {
	var name strings.Builder
	for afterWord := false; ; {
		t := c.peek(0)
		if t.Text != "." && (afterWord || t.Kind != Word || t.Text == "import") {
			return name.String()
		}
		afterWord = t.Kind == Word
		name.WriteString(c.take().Text)
	}
}

func rustUse(c *cursor, previous, t Token) {
	if t.Text == "use" && previous.Text != "#" || t.Text == "crate" && previous.Text == "extern" {
		c.useTree("", 0)
	}
}

// useTree records each leaf of a tree such as a::{b, c::*}.
func (c *cursor) useTree(prefix string, depth int) {
	const maxDepth = 32
	offset := c.peek(0).Offset
	for {
		if c.peek(0).Kind == Word {
			prefix += "::" + c.take().Text
		}
		if c.peek(0).Text+c.peek(1).Text != "::" {
			break
		}
		c.index += len("::")
	}
	if depth < maxDepth && c.accept("{") {
		for more := true; more && c.peek(0).Text != "}"; more = c.accept(",") {
			c.useTree(prefix, depth+1)
		}
		c.accept("}")
		return
	}
	if !c.accept("*") && c.accept("as") {
		c.take()
	}
	if prefix != "" {
		c.found = append(c.found, Import{Path: strings.TrimSuffix(strings.TrimPrefix(prefix, "::"), "::self"), Offset: offset})
	}
}
