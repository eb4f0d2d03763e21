package lsp

import (
	"bytes"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// maxHeader bounds a header, in bytes.
const maxHeader = 2000

// header gives a declaration's text from the start of its name's line up to its body.
func (n *navigation) header(d declaration) string {
	text := n.text(d.file).text
	from := d.at - len(lineBefore(text, d.at))
	if len(d.owners) > 0 && d.start > from && d.start <= d.at && bytes.ContainsAny(text[from:d.start], "{(,;") {
		from = d.start // It shares its owner's line.
	}
	end := d.at
	for depth := 0; end < min(len(text), d.at+maxHeader); end++ {
		b := text[end]
		if depth == 0 && (b == '\n' || b == ';' || b == '{' && opensBody(text[d.at:end])) {
			break
		}
		if strings.IndexByte("([{", b) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", b) >= 0 {
			depth--
		}
		// Only a list of parameters is worth following over several lines.
		if depth < 0 || b == '\n' && !d.callable() && !arrowStart().Match(text[d.at:end]) || b == ',' && depth == 0 && end >= d.end {
			break
		}
	}
	return strings.ToValidUTF8(strings.TrimSpace(strings.ReplaceAll(string(text[from:end]), "\r", "")), "")
}

var arrowStart = lazy.Regexp(`^[^=\n]*=\s*(async\s*)?(<.*>)?\(\s*(\w+\??:|\{|\r?$)`)

// opensBody reports whether a brace after some text starts a body, as opposed to a type or a value.
func opensBody(before []byte) bool {
	before = bytes.TrimSpace(before)
	return len(before) > 0 && strings.IndexByte(":=<|&,", before[len(before)-1]) < 0
}

// reach gives the end of a declaration. Some servers give a variable no more than its name.
func (n *navigation) reach(d declaration) int {
	text, syntax := n.text(d.file).text, n.lang.naming.syntax
	if d.end > d.at+len(d.name) || syntax == nil {
		return d.end
	}
	return d.at + newReader(string(text[d.at:]), syntax).statementEnd("")
}

var preambleLine = lazy.Regexp(`^\s*(//|/\*|\*[\s/]|\*$|#\s|#:|#\[|#$|@|template\s*<)`)

// preamble gives the start of the comments and decorators that lead to a declaration.
func (n *navigation) preamble(d declaration) int {
	text := n.text(d.file).text
	start := min(d.start, d.at)
	for start -= len(lineBefore(text, start)); start > 0 && text[start-1] == '\n'; {
		line := lineBefore(text, start-1)
		if !preambleLine().Match(line) {
			break
		}
		start -= len(line) + 1
	}
	return start
}

var (
	commentLine = lazy.Regexp(`^\s*(//+|/\*+|\*+/|\*+|#:?) ?(.*?)\s*(\*+/)?\s*$`)
	docstring   = lazy.Regexp(`^:[ \t]*(?:#.*)?\r?\n\s*[rRuU]?(?s:"""(.*?)"""|'''(.*?)''')`)
)

// doc gives a declaration's docstring, or else the comment above it.
func (n *navigation) doc(d declaration) string {
	text := n.text(d.file).text
	var lines []string
	for line := range strings.Lines(string(text[n.preamble(d):min(d.start, d.at)])) {
		if m := commentLine().FindStringSubmatch(line); m != nil && strings.HasSuffix(line, "\n") {
			lines = append(lines, m[2])
		}
	}
	body := string(text[d.at:max(d.at, d.end)])
	if m := docstring().FindStringSubmatch(body[newReader(body, &lang.PythonSyntax).statementEnd(":"):]); m != nil {
		lines = strings.Split(m[1]+m[2], "\n")
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// signature is a declaration's header, with those of its members.
func (n *navigation) signature(d declaration) string {
	text := n.header(d)
	for _, other := range n.declared[d.file] {
		if other.at > d.at && other.at < d.end && slices.Equal(other.owners, append(slices.Clip(d.owners), d.name)) {
			text += "\n  " + strings.Join(strings.Fields(n.header(other)), " ")
		}
	}
	return text
}
