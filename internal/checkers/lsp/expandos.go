package lsp

import (
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lang"
)

var (
	expando       = regexp.MustCompile(`(?m)^((?:[\w$]+\.)+)([\w$]+)\s*=[^=]`)
	functionValue = regexp.MustCompile(`^\s*=\s*(async\s+)?(function\b|(\([^()]*\)|[\w$]+)\s*=>)`)
)

// withExpandos puts a script's top-level assignments, such as exports.f = and C.prototype.f =,
// in place of what a server lists within them. Servers list only some, and under other names.
func withExpandos(n *navigation, file string, listed []declaration) []declaration {
	text := n.text(file).text
	var found []declaration
	r := newReader(string(text), &lang.ScriptSyntax)
	for _, m := range expando.FindAllSubmatchIndex(text, -1) {
		d := declaration{spot: spot{file, m[4]}, name: string(text[m[4]:m[5]]), kind: "property", start: m[0], end: m[5]}
		if zone, bracket := r.advance(d.at); zone != inCode || bracket != 0 || d.name == "exports" || d.name == "prototype" {
			continue
		}
		d.owners = slices.DeleteFunc(strings.Split(string(text[m[2]:m[3]]), "."), func(part string) bool {
			return part == "" || token{text: part}.in("module exports prototype")
		})
		d.member, d.end = len(d.owners) > 0, n.reach(d)
		if functionValue.Match(text[m[5]:d.end]) {
			d.kind = "function"
		}
		found = append(found, d)
	}
	for i, d := range listed {
		// Some stretch a function over the assignments to its prototype.
		if slices.ContainsFunc(found, func(e declaration) bool { return d.at < e.start && e.start < d.end }) {
			d.end = d.at
			listed[i].end = n.reach(d)
		}
	}
	return append(found, slices.DeleteFunc(listed, func(d declaration) bool {
		return slices.ContainsFunc(found, func(e declaration) bool { return e.start <= d.at && d.at < e.end })
	})...)
}
