package edit

import (
	"cmp"
	"fmt"
	"strings"
)

// Fix rewrites an edit that differs from its one place only in blanks, so that a host's own tool, which matches
// exactly, makes the change that Prepare would. It also gives a sentence that says so. It reports false for any other edit.
func Fix(files Files, e Edit) (fixed Edit, summary string, ok bool) {
	p := planner{files: files}
	d, r := p.open(e.Path)
	// The host reads UTF-8, takes no lone CR for a line end, and gives one kind of line end to all that it writes.
	if r != nil || !d.onDisk || e.Old == "" || string(d.raw) != d.text || strings.Contains(e.Old+e.New, "\r") ||
		strings.Count(d.text, "\r") != strings.Count(d.text, "\r\n") ||
		strings.Contains(straighten.Replace(d.flat), straighten.Replace(e.Old)) {
		return Edit{}, "", false
	}
	before := d.document
	if p.apply(e) != nil || d.flat == before.flat {
		return Edit{}, "", false
	}
	head, tail := commonEnds(before.flat, d.flat)
	m := before.uniqueLines(span{head, len(before.flat) - tail})
	fixed = Edit{Path: e.Path, Old: before.slice(m), New: d.flat[m.start : len(d.flat)-(len(before.flat)-m.end)]}
	summary = fmt.Sprintf("old_string matched %s but for blanks, so the edit was made there, with %s adjusted to the file's",
		before.place(head), cmp.Or(d.how.String(), "blanks"))
	return fixed, summary, true
}

// uniqueLines widens a span to whole lines, with their ends, whose text is in the file just once.
func (d *document) uniqueLines(m span) span {
	first, last := d.lines(m)
	for reach := 0; ; reach = 2*reach + 1 {
		m = span{d.lineSpan(max(0, first-reach)).start, min(len(d.flat), d.lineSpan(min(d.lineCount()-1, last+reach)).end+1)}
		if m.end-m.start == len(d.flat) || !isBlank(d.slice(m)) && len(occurrences(d.flat, d.slice(m), 2)) == 1 {
			return m
		}
	}
}
