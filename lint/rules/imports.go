package rules

import (
	"slices"
	"strings"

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

func importsOf(src *source) []importPath {
	lang, _ := languageOf(src)
	if lang.imports == nil {
		return nil
	}
	return lang.imports(slices.DeleteFunc(lang.lex(src.text), func(t token) bool { return t.kind == commentToken }))
}

// A cursor reads tokens, and past their end, empty ones.
type cursor struct {
	tokens []token
	index  int
	found  []importPath
}

// scan offers each token to read, with the cursor just past it.
func scan(tokens []token, read func(c *cursor, previous, t token)) []importPath {
	c := cursor{tokens: tokens}
	for c.index < len(tokens) {
		read(&c, c.peek(-1), c.take())
	}
	return c.found
}

func (c *cursor) peek(ahead int) token {
	if i := c.index + ahead; 0 <= i && i < len(c.tokens) {
		return c.tokens[i]
	}
	return token{}
}

func (c *cursor) take() token {
	c.index++
	return c.peek(-1)
}

func (c *cursor) accept(text string) bool {
	if c.peek(0).text != text {
		return false
	}
	c.index++
	return true
}

// takeString records the next token as an import, if it is a string.
func (c *cursor) takeString() bool {
	t := c.peek(0)
	if t.kind != stringToken || len(t.text) < 2 {
		return false
	}
	c.index++
	c.found = append(c.found, importPath{path: t.text[1 : len(t.text)-1], offset: t.offset})
	return true
}

func goImports(tokens []token) []importPath {
	return scan(tokens, func(c *cursor, _, t token) {
		if t.text != "import" {
			return
		}
		for grouped := c.accept("("); ; c.accept(";") {
			if c.peek(0).kind == wordToken || c.peek(0).text == "." {
				c.take()
			}
			if !c.takeString() || !grouped {
				return
			}
		}
	})
}

func scriptImports(tokens []token) []importPath {
	return scan(tokens, func(c *cursor, previous, t token) {
		member := previous.text == "." && c.peek(-3).text != "." // as opposed to a spread
		switch {
		case member:
		case (t.text == "require" || t.text == "import") && c.accept("("):
			if after := c.peek(1).text; (after == ")" || after == ",") && !strings.Contains(c.peek(0).text, "${") {
				c.takeString()
			}
		case !t.first && previous.text != ";" && previous.text != "}": // prose in markup, not a statement
		case t.text == "import" && c.takeString():
		case t.text == "import" || t.text == "export":
			if c.skipBindings() && c.accept("from") {
				c.takeString()
			}
		}
	})
}

// skipBindings passes what stands between import or export and from, and reports whether there was any.
func (c *cursor) skipBindings() bool {
	start := c.index
	if c.peek(1).text != "from" {
		c.accept("type")
	}
	if next := c.peek(1).text; c.peek(0).kind == wordToken && (next == "from" || next == ",") {
		c.take()
		c.accept(",")
	}
	if c.accept("*") && c.accept("as") {
		c.take()
	}
	if c.accept("{") {
		for c.peek(0).kind != markToken || c.peek(0).text == "," {
			c.take()
		}
		return c.accept("}")
	}
	return c.index > start
}

func isIncludeWord(word string) bool {
	return word == "include" || word == "include_next" || word == "import"
}

func cIncludes(tokens []token) []importPath {
	return scan(tokens, func(c *cursor, previous, t token) {
		if previous.text == "#" && previous.first && isIncludeWord(t.text) {
			c.takeString()
		}
	})
}

func pythonImports(tokens []token) []importPath {
	return scan(tokens, func(c *cursor, previous, t token) {
		if !t.first && previous.text != ";" && previous.text != ":" {
			return
		}
		switch t.text {
		case "import":
			c.pythonNames("", 0)
		case "from":
			offset := c.peek(0).offset
			if module := c.dottedName(); c.accept("import") {
				c.accept("(")
				c.pythonNames(strings.TrimSuffix(module, ".")+".", offset)
			}
		}
	})
}

// pythonNames records a list of names. Those that come from a module are placed at that module.
func (c *cursor) pythonNames(module string, offset int) {
	for more := true; more; more = c.accept(",") {
		c.accept(`\`)
		if module == "" {
			offset = c.peek(0).offset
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
		if t.text != "." && (afterWord || t.kind != wordToken || t.text == "import") {
			c.accept(`\`)
			return name.String()
		}
		afterWord = t.kind == wordToken
		name.WriteString(c.take().text)
	}
}

func rustUses(tokens []token) []importPath {
	return scan(tokens, func(c *cursor, previous, t token) {
		if t.text == "use" && previous.text != "#" || t.text == "crate" && previous.text == "extern" {
			c.useTree("", 0)
		}
	})
}

// useTree records each leaf of a tree such as a::{b, c::*}.
func (c *cursor) useTree(prefix string, depth int) {
	const maxDepth = 32
	offset := c.peek(0).offset
	for {
		if c.peek(0).kind == wordToken {
			prefix += "::" + c.take().text
		}
		if c.peek(0).text+c.peek(1).text != "::" {
			break
		}
		c.index += len("::")
	}
	if depth < maxDepth && c.accept("{") {
		for more := true; more && c.peek(0).text != "}"; more = c.accept(",") {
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
