package read

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/message"
	"squiggle/internal/words"
)

const maxCandidates = 12

func (d document) showSymbol(o outline, symbol string) (string, error) {
	found := o.find(symbol)
	if len(found) == 0 {
		return "", d.unknown(o, symbol)
	}
	x, ok := o.joined(found)
	if !ok {
		return "", d.ambiguous(o, symbol, found)
	}
	m, last := d.numbered(x.extent.first, x.extent.last)
	m.Text = fmt.Sprintf("%s:%d: %s\n%s", d.name, x.line, x.fullName(), m.Text)
	if x.group != (span{}) && x.group != x.extent {
		m = m.WithNote("it is one item of the declaration on lines %d-%d", x.group.first, x.group.last)
	}
	namesakes := o.filter(func(other decl) bool { return other.name == x.name && !slices.Contains(found, other) && !other.minor })
	if x.owner == "" && len(namesakes) > 0 {
		m = m.WithNote("these have the same name:%s", d.candidates(namesakes))
	}
	m.Notes = append(m.Notes, d.syntaxNotes(o)...)
	if left := x.extent.last - last; left > 0 {
		m = m.WithNote("it has %s", words.Count(left, "more line"))
		m = m.WithHelp("offset: %d and limit: %d, without symbol, go on", last+1, left)
	}
	return m.Error(), nil
}

// joined makes one declaration of the overloads of a function, or of a property's accessors, if nothing lies between them.
func (o outline) joined(found []decl) (decl, bool) {
	x, first := found[0], slices.Index(o.decls, found[0])
	for i, next := range found[1:] {
		if !o.overloads || next != o.decls[first+1+i] || next.fullName() != x.fullName() {
			return x, false
		}
		x.extent.last = max(x.extent.last, next.extent.last)
	}
	return x, true
}

// decoration is what surrounds a name in source but is no part of it, as in `func (c *Cache[K]).Get()`.
var decoration = lazy.Regexp(`^(func|type|var|const|def|class|function) |^#+ |\[.*?\]|\(\w+ |[(*)]`)

// find returns the declarations that fit the strictest reading of symbol that any fits.
func (o outline) find(symbol string) []decl {
	plain := decoration().ReplaceAllString(strings.Replace(strings.ReplaceAll(symbol, "::", "."), ") ", ").", 1), "")
	local := strings.TrimPrefix(plain[strings.LastIndex(plain, "/")+1:], o.scope+".")
	readings := []func(decl) bool{
		func(x decl) bool { return x.fullName() == symbol || x.summary == symbol },
		func(x decl) bool { return x.fullName() == plain },
		func(x decl) bool { return x.fullName() == local },
		func(x decl) bool { return strings.Contains(local, ".") && strings.HasSuffix(x.fullName(), "."+local) },
		func(x decl) bool { return x.name == local && !x.minor },
		func(x decl) bool { return x.name == local },
	}
	for _, fits := range readings {
		if found := o.filter(fits); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (o outline) filter(keep func(decl) bool) []decl {
	return slices.DeleteFunc(slices.Clone(o.decls), func(x decl) bool { return !keep(x) })
}

func (d document) ambiguous(o outline, symbol string, found []decl) error {
	first := found[0]
	lines := first.extent
	help := fmt.Sprintf("offset: %d and limit: %d, without symbol, show the first", lines.first, lines.last-lines.first+1)
	if len(o.find(first.fullName())) == 1 {
		help = fmt.Sprintf("send one of these names, such as symbol: %q", first.fullName())
	}
	return message.New("%q names %s in %s:%s", symbol, words.Count(len(found), o.noun), d.name, d.candidates(found)).WithHelp("%s", help)
}

func (d document) unknown(o outline, symbol string) error {
	m := message.New("%s has no %s named %q", d.name, o.noun, symbol)
	m.Notes = d.syntaxNotes(o)
	if len(o.decls) == 0 {
		return m.WithHelp("it has none at all; read it without symbol")
	}
	name := symbol[strings.LastIndex(symbol, ".")+1:]
	slices.SortStableFunc(o.decls, func(a, b decl) int { return similarity(name, b.name) - similarity(name, a.name) })
	return m.WithNote("it has these, the closest first:%s", d.candidates(o.decls)).
		WithHelp("send one of these names; outline: true lists the file, and search_code looks in others")
}

func (d document) candidates(decls []decl) string {
	var out strings.Builder
	for _, x := range decls[:min(len(decls), maxCandidates)] {
		fmt.Fprintf(&out, "\n  %s:%d: %s", d.name, x.line, words.Window([]byte(x.fullName()), 0, maxSummaryBytes))
	}
	if len(decls) > maxCandidates {
		fmt.Fprintf(&out, "\n  and %d more", len(decls)-maxCandidates)
	}
	return out.String()
}

// similarity grows with the pairs of adjacent letters that two names share, and falls with the rest.
func similarity(want, name string) int {
	want, name = "^"+strings.ToLower(want)+"$", "^"+strings.ToLower(name)+"$"
	shared := 0
	for i := range len(want) - 1 {
		if strings.Contains(name, want[i:i+2]) {
			shared++
		}
	}
	return 1000 * shared / (len(want) + len(name))
}
