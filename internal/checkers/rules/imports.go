package rules

import (
	"slices"
	"strings"

	"squiggle/internal/lang"

	"github.com/bmatcuk/doublestar/v4"
)

// An importPath is something that a file imports.
type importPath struct {
	path   string
	offset int
	// separator is set for Python and Rust, where naming a module also names those around it.
	separator string
}

func (p importPath) matches(glob string) bool {
	if p.separator == "" {
		return doublestar.MatchUnvalidated(glob, p.path)
	}
	glob, path := strings.ReplaceAll(glob, p.separator, "/"), strings.ReplaceAll(p.path, p.separator, "/")
	return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
}

// importReaders find the imports among tokens that are no comments.
var importReaders = map[lang.Family]func([]lang.Token) []importPath{
	lang.Go: goImports, lang.Script: scriptImports, lang.C: cIncludes, lang.Python: pythonImports, lang.Rust: rustUses,
}

func importsOf(src *source) []importPath {
	read := importReaders[lang.Of(src.path).Family]
	if read == nil {
		return nil
	}
	return read(slices.DeleteFunc(src.tokens(), func(t lang.Token) bool { return t.Kind == lang.Comment }))
}

// A cursor reads tokens, and past their end, empty ones.
type cursor struct {
	tokens []lang.Token
	index  int
	found  []importPath
}

// scan offers each token to read, with the cursor just past it.
func scan(tokens []lang.Token, read func(c *cursor, previous, t lang.Token)) []importPath {
	c := cursor{tokens: tokens}
	for c.index < len(tokens) {
		read(&c, c.peek(-1), c.take())
	}
	return c.found
}

func (c *cursor) peek(ahead int) lang.Token {
	if i := c.index + ahead; 0 <= i && i < len(c.tokens) {
		return c.tokens[i]
	}
	return lang.Token{}
}

func (c *cursor) take() lang.Token {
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
	if t.Kind != lang.String || len(t.Text) < 2 {
		return false
	}
	c.index++
	c.found = append(c.found, importPath{path: t.Text[1 : len(t.Text)-1], offset: t.Offset})
	return true
}

func goImports(tokens []lang.Token) []importPath {
	return scan(tokens, func(c *cursor, _, t lang.Token) {
		if t.Text != "import" {
			return
		}
		for grouped := c.accept("("); ; c.accept(";") {
			if c.peek(0).Kind == lang.Word || c.peek(0).Text == "." {
				c.take()
			}
			if !c.takeString() || !grouped {
				return
			}
		}
	})
}

func scriptImports(tokens []lang.Token) []importPath {
	return scan(tokens, func(c *cursor, previous, t lang.Token) {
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
	})
}

// skipBindings passes what stands between import or export and from, and reports whether there was any.
func (c *cursor) skipBindings() bool {
	start := c.index
	if c.peek(1).Text != "from" {
		c.accept("type")
	}
	if next := c.peek(1).Text; c.peek(0).Kind == lang.Word && (next == "from" || next == ",") {
		c.take()
		c.accept(",")
	}
	if c.accept("*") && c.accept("as") {
		c.take()
	}
	if c.accept("{") {
		for c.peek(0).Kind != lang.Mark || c.peek(0).Text == "," {
			c.take()
		}
		return c.accept("}")
	}
	return c.index > start
}

func cIncludes(tokens []lang.Token) []importPath {
	return scan(tokens, func(c *cursor, previous, t lang.Token) {
		if previous.Text == "#" && previous.Indent >= 0 && lang.List("include include_next import").Has(t.Text) {
			c.takeString()
		}
	})
}

func pythonImports(tokens []lang.Token) []importPath {
	return scan(tokens, func(c *cursor, previous, t lang.Token) {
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
				c.pythonNames(strings.TrimSuffix(module, ".")+".", offset)
			}
		}
	})
}

// pythonNames records a list of names. Those that come from a module are placed at that module.
func (c *cursor) pythonNames(module string, offset int) {
	for more := true; more; more = c.accept(",") {
		if module == "" {
			offset = c.peek(0).Offset
		}
		name := c.dottedName()
		if name == "" && !c.accept("*") {
			return
		}
		c.found = append(c.found, importPath{strings.TrimSuffix(module+name, "."), offset, "."})
		if c.accept("as") {
			c.take()
		}
	}
}

func (c *cursor) dottedName() string {
	var name strings.Builder
	for afterWord := false; ; {
		t := c.peek(0)
		if t.Text != "." && (afterWord || t.Kind != lang.Word || t.Text == "import") {
			return name.String()
		}
		afterWord = t.Kind == lang.Word
		name.WriteString(c.take().Text)
	}
}

func rustUses(tokens []lang.Token) []importPath {
	return scan(tokens, func(c *cursor, previous, t lang.Token) {
		if t.Text == "use" && previous.Text != "#" || t.Text == "crate" && previous.Text == "extern" {
			c.useTree("", 0)
		}
	})
}

// useTree records each leaf of a tree such as a::{b, c::*}.
func (c *cursor) useTree(prefix string, depth int) {
	const maxDepth = 32
	offset := c.peek(0).Offset
	for {
		if c.peek(0).Kind == lang.Word {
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
		c.found = append(c.found, importPath{strings.TrimSuffix(strings.TrimPrefix(prefix, "::"), "::self"), offset, "::"})
	}
}
