package edit

import (
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/message"
)

// ExplainHunk adds to a fact, in at most budget bytes, what a file has in place of the lines of a patch's hunk.
// e has those lines before and after the change.
func ExplainHunk(files Files, e Edit, fact message.Message, budget int) message.Message {
	d, ok := readable(files, e.Path)
	if !ok {
		return fact
	}
	r := &refusal{Message: fact}
	old, near, ok := d.findNear(r, files, e)
	if ok {
		near.span = d.lineRun(d.lines(near.span))
		d.describe(r, near, old)
		d.offer(r, near, old, "the hunk's context and `-` lines must be these whole lines")
	}
	return r.fit(budget)
}

// ExplainPlaces adds to a fact, in at most budget bytes, what tells apart the places at which a hunk fits.
// Each has the same number of lines, and is given by its first, counted from 0.
func ExplainPlaces(files Files, path string, firsts []int, lines int, fact message.Message, budget int) message.Message {
	d, ok := readable(files, path)
	if !ok {
		return fact
	}
	var found []span
	for _, first := range firsts {
		if first < d.lineCount() {
			found = append(found, d.lineRun(first, first+max(lines, 1)-1))
		}
	}
	r := &refusal{Message: fact}
	r.Notes = d.tellApart(found, false)
	return r.fit(budget)
}

// Explain says in at most budget bytes why a host's own edit tool, which matches exactly but for line
// ends and curly quotes, did not find old_string just once. A difference in blanks is explained here,
// where Prepare would adjust to it. It reports false if the text matches now or the file cannot be read.
func Explain(files Files, e Edit, budget int) (message.Message, bool) {
	d, ok := readable(files, e.Path)
	if !ok || e.Old == "" {
		return message.Message{}, false
	}
	old := flatten(e.Old)
	found := occurrences(d.flat, old, maxPlaces)
	matches := len(found)
	if matches == 0 {
		matches = len(occurrences(straighten.Replace(d.flat), straighten.Replace(old), 2))
	}
	switch {
	case matches == 1 || matches > 1 && e.All:
		return message.Message{}, false
	case len(found) > 1:
		return d.ambiguous(found, e).fit(budget), true
	}
	if found := d.loose(old); len(found) > 1 {
		return d.looselyAmbiguous(found).fit(budget), true
	}
	return explainMiss(files, d, e).fit(budget), true
}

var straighten = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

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
		m = d.lineRun(first-reach, last+reach)
		m.end = min(m.end+1, len(d.flat))
		if m.end-m.start == len(d.flat) || !isBlank(d.slice(m)) && len(occurrences(d.flat, d.slice(m), 2)) == 1 {
			return m
		}
	}
}
