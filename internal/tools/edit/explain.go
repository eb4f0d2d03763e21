package edit

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/words"
)

// explainMiss says what the file has in place of an old_string that could not be applied.
func explainMiss(files Files, d *document, e Edit) *refusal {
	r := refuseMiss("old_string is not in %s", d.name)
	if d.flat == "" {
		r.note("the file is empty")
		return r.advise("send an empty old_string to fill it")
	}
	old, near, ok := d.findNear(r, files, e)
	if !ok {
		return r
	}
	d.describe(r, near, old)
	offered := d.offer(r, near, old, "send this as old_string")
	if offered && indentsDiffer(d.slice(near.span), old) {
		r.note("new_string will then be written as sent, so indent it as the file does")
	}
	return r
}

// findNear gives the old text of an edit that missed, less what no file ever had, and the text that is closest to that.
// If none is close, or the miss has a likelier cause, it finishes r with that and reports false.
func (d *document) findNear(r *refusal, files Files, e Edit) (old string, near candidate, ok bool) {
	old, text := flatten(e.Old), flatten(e.New)
	if bare, ok := stripLineNumbers(old); ok {
		r.note("the old text has line numbers from a listing, which are not in the file; leave them out of the new text too")
		old = bare
		text, _ = stripLineNumbers(text)
	} else if plain, ok := unescape(old); ok && len(d.loose(plain))+strings.Count(d.flat, plain) > 0 {
		r.note(`the old text has escapes such as \n or \" where the file has the characters themselves; check the new text too`)
		old = plain
	}

	near, found := d.closest(old)
	if m, ok := d.alreadyApplied(old, text, near.span, found); ok {
		r.note("the new text is already at %s, so this change may have been made before", d.place(m.start))
		r.Help = "if so, leave it out; otherwise read " + d.lineRange(m) + " and send its present text"
		return old, near, false
	}
	if found && fold(d.slice(near.span)) == fold(old) {
		return old, near, true
	}
	switch other := elsewhere(files, d, old); {
	case other != "" && found:
		r.note("that text is at %s", other)
		d.describe(r, near, old)
		r.Help = "if that is the place, edit that file; otherwise read " + d.lineRange(near.span)
	case other != "":
		r.note("that text is at %s", other)
		r.Help = "if that is the place, edit that file"
	case found:
		return old, near, true
	default:
		r.note("nothing in the file is close to it")
		r.Help = "read " + d.name + " again and copy the text from there"
	}
	return old, near, false
}

// indentsDiffer reports whether two versions of the same lines are indented otherwise.
func indentsDiffer(a, b string) bool {
	linesA, linesB := nonBlankLines(a), nonBlankLines(b)
	return len(linesA) == len(linesB) && !slices.EqualFunc(linesA, linesB, func(a, b string) bool { return indentOf(a) == indentOf(b) })
}

// alreadyApplied finds new_string where old_string would have been.
func (d *document) alreadyApplied(old, text string, near span, isNear bool) (span, bool) {
	if isBlank(text) {
		return span{}, false
	}
	found := occurrences(d.flat, text, maxPlaces)
	if changesOnlyMargins(old, text) { // then the blanks are the change, and must be all there
		found = slices.DeleteFunc(found, d.leavesOutBlanks)
	} else if len(found) == 0 {
		found = d.loose(text)
	}
	for _, m := range found {
		first, last := d.lines(m)
		nearFirst, nearLast := d.lines(near)
		covers := isNear && first <= nearFirst && nearLast <= last && 2*len(text) >= len(trim(d.slice(near)))
		whole := !words.Splits(d.flat, m.start) && !words.Splits(d.flat, m.end)
		if whole && (covers || len(found) == 1 && (!isNear || len(trim(text)) >= distinctive && !overlap(m, near))) {
			return m, true
		}
	}
	return span{}, false
}

// leavesOutBlanks reports whether m has a part of its first line's indentation, or stops short of blanks that end its last.
func (d *document) leavesOutBlanks(m span) bool {
	_, last := d.lines(m)
	rest := d.flat[m.end:max(m.end, d.lineSpan(last).end)]
	return d.startsInIndentation(m.start) || rest != "" && trim(rest) == ""
}

func overlap(a, b span) bool { return a.start < b.end && b.start < a.end }

// describe adds the notes that place a near match and tell it from old.
func (d *document) describe(r *refusal, near candidate, old string) {
	const shown = 3
	differences := d.differences(near.span, old)
	start := d.place(d.firstWord(near.span))
	if len(differences) == 0 {
		r.note("the text starts at %s", start)
	}
	for i, diff := range differences[:min(len(differences), shown)] {
		if i == 0 {
			r.note("the closest text starts at %s and %s", start, diff.words)
		} else {
			r.note("%s:%d %s", d.name, diff.line+1, diff.words)
		}
	}
	if more := len(differences) - shown; more > 0 {
		r.Notes[len(r.Notes)-1] += " (and " + words.Count(more, "more difference") + ")"
	}
	if len(near.rivals) > 0 {
		var places []string
		for _, line := range near.rivals {
			places = append(places, fmt.Sprintf("%s:%d", d.name, line+1))
		}
		r.note("text about as close is at %s", strings.Join(places, ", "))
	}
}

// firstWord returns the offset of the first character of m that is not a blank or a line end.
func (d *document) firstWord(m span) int {
	if rest := strings.TrimLeft(d.slice(m), blanks+"\n"); rest != "" {
		return m.end - len(rest)
	}
	return m.start
}

func (d *document) lineRange(m span) string {
	first, last := d.lines(m)
	if first == last {
		return fmt.Sprintf("line %d of %s", first+1, d.name)
	}
	return fmt.Sprintf("lines %d-%d of %s", first+1, last+1, d.name)
}
