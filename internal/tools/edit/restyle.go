package edit

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
)

// A restyling rewrites new_string in the style of the text that old_string matched loosely.
type restyling struct {
	old, file, new []string // lines; old and file correspond
	unit           string   // one level of the file's indentation
	makefile       bool
	openStart      bool // the first line continues one of the file, so it has no indentation
	openEnd        bool // the file's line goes on after the last line
}

// restyle returns the text for m. It fails if no one mapping of indentation takes old to the file's
// text, or if that mapping leaves any doubt about a line of the new text.
func (d *document) restyle(m span, old, text string) (string, adjustments, bool) {
	first := d.lineAt(m.start)
	name := strings.ToLower(path.Base(d.name))
	r := restyling{
		old: strings.Split(old, "\n"), file: strings.Split(d.slice(m), "\n"), new: strings.Split(text, "\n"),
		unit:      d.indentUnit(m),
		makefile:  strings.Contains(name, "makefile") || path.Ext(name) == ".mk",
		openStart: m.start > d.lineSpan(first).start,
		openEnd:   !strings.HasSuffix(old, "\n") && trim(d.flat[m.end:d.lineSpan(d.lineAt(m.end)).end]) != "",
	}
	r.openStart = r.openStart || trim(r.old[0]) == ""
	whole, how, ok := r.rewrite()
	indent := indentOf(r.file[0])
	if r.openStart || indentOf(r.old[0]) != "" || indent == "" {
		return whole, how, ok
	}

	// An unindented first line may be part of a block that was sent too shallow,
	// or old_string may just begin at its first word.
	r.openStart, r.file[0] = true, r.file[0][len(indent):]
	rest, restHow, restOK := r.rewrite()
	restIsExact := restHow&indentation == 0 && !isBlank(strings.Join(r.old[1:], ""))
	if restOK && (!ok || restIsExact) {
		return indent + rest, restHow, true
	}
	return whole, how, ok && (!restOK || whole == indent+rest)
}

func (r *restyling) rewrite() (string, adjustments, bool) {
	pairs, how := r.compare()
	lines, kept := r.keep()
	var wanted []string
	for i, line := range r.new {
		if r.indented(i) {
			wanted = append(wanted, depthOf(line))
		}
	}
	m, ok := findMapping(pairs, wanted, r.unit)
	// Only the first line of a block can show its depth, so without that the depth must be right.
	if !ok || r.openStart && trim(r.old[0]) != "" && m.shifts() || r.makefile && m.from == "\t" && m.to != "\t" {
		return "", 0, false
	}
	strip, fixed := r.sentFalseBlanks(), fixedLines(r.new, m.from != m.to)
	for i, line := range r.new {
		if kept[i] {
			continue
		}
		if r.indented(i) {
			indent, _ := m.apply(depthOf(line))
			if fixed[i] && indent != depthOf(line) {
				return "", 0, false
			}
			line = indent + line[len(depthOf(line)):]
		}
		if (strip || how&indentation != 0 && trim(line) == "") && !fixed[i] && !r.runsOn(i) {
			line = strings.TrimRight(line, blanks)
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n"), how, true
}

// depthOf is the indentation of line without the one space that aligns the star of a block comment.
func depthOf(line string) string {
	indent := indentOf(line)
	if spaces := len(indent) - len(strings.TrimRight(indent, " ")); spaces%2 == 1 && strings.HasPrefix(line[len(indent):], "*") {
		return indent[:len(indent)-1]
	}
	return indent
}

// runsOn reports whether the file's text follows on line i of the new text.
func (r *restyling) runsOn(i int) bool { return r.openEnd && i == len(r.new)-1 }

// indented reports whether the blanks that begin line i of the new text are indentation.
func (r *restyling) indented(i int) bool {
	return (i > 0 || !r.openStart) && (trim(r.new[i]) != "" || r.runsOn(i))
}

// compare returns each sent indentation beside the file's, and the ways in which the texts differ.
func (r *restyling) compare() (pairs []indentPair, how adjustments) {
	for i, sent := range r.old {
		if trailingOf(sent) != trailingOf(r.file[i]) {
			how |= trailingBlanks
		}
		if trim(sent) == "" || i == 0 && r.openStart {
			continue
		}
		pair := indentPair{indentOf(sent), indentOf(r.file[i])}
		if depthOf(sent) != pair.sent && depthOf(r.file[i]) != pair.file {
			pair = indentPair{depthOf(sent), depthOf(r.file[i])}
		}
		if pair.sent != pair.file {
			how |= indentation
		}
		if !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs, how
}

// sentFalseBlanks reports whether old_string has trailing blanks that the file lacks.
func (r *restyling) sentFalseBlanks() bool {
	for i, sent := range r.old {
		if trim(sent) != "" && trailingOf(sent) != "" && trailingOf(r.file[i]) == "" {
			return true
		}
	}
	return false
}

// keep gives the lines that the edit does not change their bytes from the file.
func (r *restyling) keep() (lines []string, kept []bool) {
	lines, kept = make([]string, len(r.new)), make([]bool, len(r.new))
	for _, b := range linemap.New(r.old, r.new).Blocks {
		for k := 0; b.Old.Len() == b.New.Len() && k < b.Old.Len(); k++ {
			i, j := b.Old.From-1+k, b.New.From-1+k
			movedStart := r.openStart && (i == 0) != (j == 0)
			movedEnd := r.openEnd && (i == len(r.old)-1) != (j == len(r.new)-1)
			if r.old[i] == r.new[j] && !movedStart && !movedEnd {
				lines[j], kept[j] = r.file[i], true
			}
		}
	}
	return lines, kept
}

var heredoc = lazy.Regexp(`(?:^|[^<])<<[-~]?(?:\s*['"\\]([A-Za-z_]\w*)|([A-Za-z_]\w*)|\s+([A-Z_]+)\b)|<<<['"]?([A-Z_]+)`)

// fixedLines marks the lines whose indentation is content: those inside a multi-line string or a
// heredoc and, if levels change their width, those aligned under a list item's text.
func fixedLines(lines []string, scaled bool) []bool {
	fixed := make([]bool, len(lines))
	closer, docstring := "", false
	for i, line := range lines {
		if closer != "" {
			fixed[i] = !docstring
			if strings.Count(line, closer)%2 == 1 {
				closer = ""
			}
			continue
		}
		closer = opensLiteral(line)
		docstring = i > 0 && len(closer) == 3 && strings.HasPrefix(trim(line), closer) && strings.HasSuffix(trim(lines[i-1]), ":")
		fixed[i] = scaled && i > 0 && strings.HasPrefix(lines[i-1], strings.TrimSuffix(indentOf(line), "  ")+"- ") &&
			strings.HasSuffix(indentOf(line), "  ")
	}
	return fixed
}

// opensLiteral returns what closes the literal that line leaves open, or "".
func opensLiteral(line string) string {
	for _, delimiter := range []string{`"""`, "'''", "`"} {
		if strings.Count(line, delimiter)%2 == 1 {
			return delimiter
		}
	}
	if m := heredoc().FindStringSubmatch(line); m != nil {
		return strings.Join(m[1:], "")
	}
	if strings.Contains(line, `r#"`) && !strings.Contains(line, `"#`) {
		return `"#`
	}
	if strings.HasSuffix(line, `\`) && strings.Count(line, `"`)%2 == 1 {
		return `"`
	}
	return ""
}
