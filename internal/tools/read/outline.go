package read

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/lint"
)

const maxSummaryBytes = 240

// An outline is the structure of a file, whatever its language.
type outline struct {
	decls  []decl // in the order of the file
	noun   string // what the language calls one
	scope  string // a name that may qualify any of them, such as Go's package
	broken int    // the line of the first syntax error, or 0
	// overloads is set if one name may have several declarations in a row.
	overloads bool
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

// outline is the one place that knows where outlines come from. Broken source is normal input.
func (d document) outline(path string, text []byte, server func() ([]lint.Declaration, error)) (outline, error) {
	switch lang.Of(filepath.ToSlash(path)).Family {
	case lang.Go:
		return outlineGo(text), nil
	case lang.Markdown:
		return outlineMarkdown(text), nil
	}
	if server == nil {
		return outline{}, errors.New("no language server is in use for this kind of file")
	}
	list, err := server()
	o := outline{noun: "declaration", overloads: true, scope: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	for _, x := range list {
		// The server may have seen another version of the file.
		extent := span{max(min(x.First, d.lines), 1), max(min(x.Last, d.lines), 1)}
		depth := len(strings.FieldsFunc(x.Owner, func(r rune) bool { return r == '.' }))
		summary := strings.Repeat("  ", depth) + x.Summary
		o.decls = append(o.decls, decl{owner: x.Owner, name: x.Name, summary: summary, line: x.Line, extent: extent})
	}
	return o, err
}

func (d document) noOutline(symbol string, why error) error {
	help := "read it with offset and limit, or find a declaration's line with search_code"
	if symbol != "" {
		name := symbol[strings.LastIndexAny(symbol, ".:")+1:]
		help = fmt.Sprintf("search_code with pattern: %q and path: %q gives its line; send that as offset", name, d.name)
	}
	return message.New("%s (%s) has no outline: %w", d.name, words.Count(d.lines, "line"), why).WithHelp("%s", help)
}

// showOutline lists the declarations named on line from or later.
func (d document) showOutline(o outline, from int) string {
	decls := o.filter(func(x decl) bool { return !x.minor && x.line >= from })
	var out strings.Builder
	m := message.Message{Notes: d.syntaxNotes(o)}
	fmt.Fprintf(&out, "%s: %s in %s", d.name, words.Count(len(decls), o.noun), words.Count(d.lines-max(from-1, 0), "line"))
	for i, x := range decls {
		if out.Len() > budget {
			m = m.WithNote("%d more are not shown", len(decls)-i).WithHelp("outline with offset: %d goes on", max(x.line, from+1))
			break
		}
		fmt.Fprintf(&out, "\n%d", x.line)
		if x.extent.last > x.line {
			fmt.Fprintf(&out, "-%d", x.extent.last)
		}
		fmt.Fprintf(&out, "\t%s", words.Window([]byte(x.summary), 0, maxSummaryBytes))
	}
	m.Text = out.String()
	return m.Error()
}

func (d document) syntaxNotes(o outline) []string {
	if o.broken == 0 {
		return nil
	}
	return []string{fmt.Sprintf("a syntax error at %s:%d may hide or cut short a %s", d.name, o.broken, o.noun)}
}
