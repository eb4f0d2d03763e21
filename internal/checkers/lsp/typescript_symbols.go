package lsp

import (
	"bytes"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

var scriptNaming = naming{
	syntax: &lang.ScriptSyntax, amend: withExpandos,
	declares: func(before, after string) bool {
		switch {
		case strings.HasSuffix(before, "."):
			return assigned().MatchString(after)
		case strings.HasPrefix(before, "import "):
			return false
		}
		return scriptDeclarer().MatchString(before) || scriptMember().MatchString(before) && memberTail().MatchString(after)
	},
	topLevel: lazy.Regexp(`(?m)^(?:(?:export |default |declare |abstract |async )*(function|class|interface|type|enum|const|let|` +
		`var) |exports\.)([\w$]+)`),
	home: func(file, _ string) string {
		if module, ok := strings.CutSuffix(file, ".d.ts"); ok {
			return module + ".js"
		}
		return file
	},
	reserved: `await break case catch class const continue debugger default delete do else enum export extends false finally for
		function if implements import in instanceof interface let new null package private protected public return static
		super switch this throw true try typeof undefined var void while with yield arguments eval`,
	soft: "abstract as asserts async declare from get global infer is keyof module namespace of override readonly satisfies set " +
		"type unique using",
	base:    lazy.Regexp(`\b(?:extends|implements)\s+(?:[\w$]+\.)*([A-Z][\w$]*)`),
	foreign: ".vue .svelte .astro",
	lookup:  lazy.Regexp(`\b(spyOn|stub|Reflect\.\w+|hasOwn|hasOwnProperty|defineProperty)\([^()]*$`),
	fixed: func(d declaration, _, newName string) string {
		const implicit lang.List = "constructor toString toJSON valueOf then"
		if d.member && (implicit.Has(d.name) || implicit.Has(newName)) {
			return "the language calls a member of that name by itself"
		}
		return ""
	},
}

var (
	assigned       = lazy.Regexp(`^\s*=[^=]`)
	scriptDeclarer = lazy.Regexp(`\b(function|class|interface|type|enum|namespace|module|const|let|var|using|get|set|public|` +
		`private|protected|readonly|static|abstract|async|override|accessor|declare)[\s*#]+$`)
	scriptMember = lazy.Regexp(`(^|[{};,\[]|@\w+(\(.*\))?\s)[\s*#]*$`)
	memberTail   = lazy.Regexp(`^\s*([(<:=?!;,}\]]|$)`)
)

var (
	expando       = lazy.Regexp(`(?m)^((?:[\w$]+\.)+)([\w$]+)\s*=[^=]`)
	functionValue = lazy.Regexp(`^\s*=\s*(async\s+)?(function\b|(\([^()]*\)|[\w$]+)\s*=>)`)
)

// withExpandos puts a script's top-level assignments, such as exports.f = and C.prototype.f =,
// in place of what a server lists within them. Servers list only some, and under other names.
func withExpandos(n *navigation, file string, listed []declaration) []declaration {
	text := n.text(file).text
	var found []declaration
	r := newReader(string(text), &lang.ScriptSyntax)
	for _, m := range expando().FindAllSubmatchIndex(text, -1) {
		d := declaration{spot: spot{file, m[4]}, name: string(text[m[4]:m[5]]), kind: "property", start: m[0], end: m[5]}
		if zone, bracket := r.advance(d.at); zone != inCode || bracket != 0 || d.name == "exports" || d.name == "prototype" {
			continue
		}
		d.owners = slices.DeleteFunc(strings.Split(string(text[m[2]:m[3]]), "."), func(part string) bool {
			return part == "" || lang.List("module exports prototype").Has(part)
		})
		d.member, d.end = len(d.owners) > 0, n.reach(d)
		if functionValue().Match(text[m[5]:d.end]) {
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

// imports reports whether a name is only brought in, which some servers list as a declaration.
func (n *navigation) imports(d declaration) bool {
	if len(d.owners) > 0 || d.callable() {
		return false
	}
	whole := n.text(d.file).text
	text := whole[:d.at]
	if open := bytes.LastIndexByte(text, '{'); open > bytes.LastIndexByte(text, '}') {
		text = text[:open+1]
	}
	return importLine().Match(lineBefore(text, len(text))) || required().Match(whole[d.at:min(d.at+maxContext, len(whole))])
}

var (
	importLine    = lazy.Regexp(`^\s*(import\b|export\s+(type\s+)?[{*])`)
	required      = lazy.Regexp(`^[\w$\s,:}]*=\s*require\(`)
	objectLiteral = lazy.Regexp(`^[^=]*=\s*(\{|class\b|[\w.]+\(\{)|^\w+\??:\s*\{`)
)

// holdsFunction reports whether what a server lists under a variable or property may be locals.
func (n *navigation) holdsFunction(d declaration) bool {
	return lang.List("variable constant property").Has(d.kind) && !objectLiteral().Match(n.text(d.file).text[d.at:max(d.at, d.end)])
}
