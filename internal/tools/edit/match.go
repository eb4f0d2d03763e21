package edit

import "strings"

const (
	maxPlaces       = 100       // matches counted before an old_string is simply ambiguous
	maxReplacements = 1_000_000 // made by one replace_all
)

// A splice puts text in place of a span of the document's text (not of flat).
type splice struct {
	span
	text string
}

// adjustments are the ways in which an edit was fitted to its file.
type adjustments uint8

const (
	lineEnds adjustments = 1 << iota
	trailingBlanks
	indentation
	// shallow is no adjustment but a warning that one may be due: see startsInIndentation.
	shallow
	// stranded is another warning: see strandsIndentation.
	stranded
)

func (a adjustments) String() string {
	var names []string
	for i, name := range []string{"line ends", "trailing blanks", "indentation"} {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// locate returns the splices that make the edit. With none and no refusal, old_string is not there.
func (d *document) locate(e Edit) (splices []splice, how adjustments, r *refusal) {
	if e.Old == "" {
		return []splice{{text: e.New}}, 0, nil
	}
	found := d.exact(e)
	switch {
	case len(found) == 0:
		return d.locateLoosely(e)
	case len(found) > maxReplacements:
		return nil, 0, refuse("old_string is in %s over %d times", d.name, maxReplacements).advise("use a shell command")
	case len(found) > 1 && !e.All:
		return nil, 0, d.ambiguous(d.flatSpans(found...), e)
	}
	deliberate, flatNew := setsLineEnds(e), flatten(e.New)
	for _, m := range found {
		same := d.text[m.start:m.end] == e.Old
		s := splice{m, e.New}
		if !same || !deliberate {
			s = d.fit(d.flatSpans(m)[0], flatNew)
			if !same || strings.Contains(s.text, "\r") {
				how |= lineEnds
			}
		}
		if len(found) == 1 && strings.Contains(strings.TrimSpace(flatNew), "\n") && d.startsInIndentation(d.flatOffset(m.start)) {
			how |= shallow
		}
		if e.New == "" && d.strandsIndentation(d.flatSpans(m)[0]) {
			how |= stranded
		}
		splices = append(splices, s)
	}
	return splices, how, nil
}

// startsInIndentation reports whether a match has some of its line's indentation but not all.
// It is exact, so it is applied as sent, but further lines of the new text are likely too shallow.
func (d *document) startsInIndentation(offset int) bool {
	line := d.lineAt(offset)
	column := offset - d.lineSpan(line).start
	return column > 0 && column < len(indentOf(d.line(line)))
}

// strandsIndentation reports whether deleting m leaves its line's indentation in front of the next line.
func (d *document) strandsIndentation(m span) bool {
	if !strings.HasSuffix(d.slice(m), "\n") || m.end == len(d.flat) {
		return false
	}
	before := d.flat[d.lineSpan(d.lineAt(m.start)).start:m.start]
	return before != "" && trim(before) == ""
}

// setsLineEnds reports whether the edit is about carriage returns themselves, and is to be taken literally.
func setsLineEnds(e Edit) bool {
	return strings.Contains(e.New, "\r") || strings.HasSuffix(e.Old, "\r") || flatten(e.Old) == flatten(e.New)
}

// exact returns the spans of text (not of flat) that equal old_string but for line ends.
//
// A model cannot see line ends and sends "\n" for all of them, so a match beside its CRLF twin is
// ambiguous. A CR is sent on purpose, so with one a literal match comes first.
func (d *document) exact(e Edit) []span {
	if strings.Contains(e.Old, "\r") {
		if found := search(d.text, e.Old, e.All); len(found) > 0 {
			return found
		}
	}
	found := search(d.flat, flatten(e.Old), e.All)
	for i, m := range found {
		found[i] = span{d.textOffset(m.start), d.textOffset(m.end)}
	}
	return found
}

// search counts overlapping matches when there must be just one, and goes left to right for all.
func search(s, sub string, all bool) []span {
	if all {
		return findAll(s, sub, maxReplacements+1, len(sub))
	}
	return occurrences(s, sub, maxPlaces)
}

func (d *document) flatSpans(inText ...span) []span {
	spans := make([]span, len(inText))
	for i, m := range inText {
		spans[i] = span{d.flatOffset(m.start), d.flatOffset(m.end)}
	}
	return spans
}

// fit returns the splice that makes the span m read as text, with the file's line ends. It leaves out
// what does not change, so the lines sent for context keep their own ends in a mixed file.
func (d *document) fit(m span, text string) splice {
	head, tail := commonEnds(d.slice(m), text)
	m, text = span{m.start + head, m.end - tail}, text[head:len(text)-tail]
	s := splice{span{d.textOffset(m.start), d.textOffset(m.end)}, text}
	if d.flat == d.text || !strings.Contains(text, "\n") {
		return s
	}
	var out strings.Builder
	at := m.start // walks the replaced lines, whose ends the new ones take in turn
	for line := range strings.Lines(text) {
		if body, ended := strings.CutSuffix(line, "\n"); ended {
			line = body + d.lineEnd(at)
		}
		out.WriteString(line)
		if next := d.lineSpan(d.lineAt(at)).end + 1; next <= m.end {
			at = next
		}
	}
	s.text = out.String()
	return s
}
