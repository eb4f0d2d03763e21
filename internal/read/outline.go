package read

import (
	"fmt"
	"path/filepath"
	"strings"

	"squiggle/internal/words"
)

const maxSummaryBytes = 240

// An outline is the structure of a file, whatever its language.
type outline struct {
	decls  []decl // in the order of the file
	noun   string // what the language calls one
	scope  string // a name that may qualify any of them, such as Go's package
	broken int    // the line of the first syntax error, or 0
}

// A decl is a named part of a file.
type decl struct {
	owner, name string // owner is the type of a method or field
	summary     string // one line, without a body
	line        int    // where it is named
	extent      span   // with its doc comment
	group       span   // of the declaration that it is one item of, if any
	minor       bool   // found by name, but left out of the outline
}

// A span is a range of lines, counted from 1, with both ends included.
type span struct{ first, last int }

func (d decl) fullName() string {
	if d.owner == "" {
		return d.name
	}
	return d.owner + "." + d.name
}

// An outliner finds what it can in text. Broken source is normal input.
type outliner func(text []byte) outline

// outlinerFor returns nil for a language that has no outliner. It is the one place that knows
// where outlines come from.
func outlinerFor(path string) outliner {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".go":
		return outlineGo
	case ".md", ".markdown", ".mdx":
		return outlineMarkdown
	}
	return nil
}

func (d document) noOutliner(symbol string) error {
	help := "read it with offset and limit, or find a declaration's line with search_code"
	if symbol != "" {
		name := symbol[strings.LastIndexAny(symbol, ".:")+1:]
		help = fmt.Sprintf("search_code with pattern: %q and path: %q gives its line; send that as offset", name, d.name)
	}
	return fmt.Errorf("symbol and outline work for Go and Markdown only, and %s (%s) is neither\nhelp: %s",
		d.name, words.Count(d.lines, "line"), help)
}

// showOutline lists the declarations named on line from or later.
func (d document) showOutline(o outline, from int) string {
	decls := o.filter(func(x decl) bool { return !x.minor && x.line >= from })
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s in %s", d.name, words.Count(len(decls), o.noun), words.Count(d.lines-max(from-1, 0), "line"))
	for i, x := range decls {
		if out.Len() > budget {
			fmt.Fprintf(&out, "\nnote: %d more are not shown\nhelp: outline with offset: %d goes on", len(decls)-i, max(x.line, from+1))
			break
		}
		fmt.Fprintf(&out, "\n%d", x.line)
		if x.extent.last > x.line {
			fmt.Fprintf(&out, "-%d", x.extent.last)
		}
		fmt.Fprintf(&out, "\t%s", clip([]byte(x.summary), maxSummaryBytes))
	}
	return out.String() + d.syntaxNote(o)
}

func (d document) syntaxNote(o outline) string {
	if o.broken == 0 {
		return ""
	}
	return fmt.Sprintf("\nnote: a syntax error at %s:%d may hide or cut short a %s", d.name, o.broken, o.noun)
}
