package edit

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/words"
)

// maxComparisons bounds a loose search in a file of very many equal lines.
const maxComparisons = 20_000_000

// locateLoosely applies an edit whose old_string differs from one place only in blanks at the ends of lines.
func (d *document) locateLoosely(e Edit) ([]splice, adjustments, *refusal) {
	old, text := flatten(e.Old), flatten(e.New)
	if blanksAreData(d.name) || changesOnlyMargins(old, text) {
		return nil, 0, nil
	}
	old, text = dropSharedIndent(old, text)
	found, how := d.loose(old), adjustments(0)
	if last, ok := d.looseAtEnd(old); ok {
		if len(found) == 0 {
			old, text, how = strings.TrimSuffix(old, "\n"), strings.TrimSuffix(text, "\n"), lineEnds
		}
		found = append(found, last)
	}
	if len(found) > 1 {
		return nil, 0, d.looselyAmbiguous(found)
	}
	if len(found) == 0 || d.within(found[0], flatten(e.New)) {
		return nil, 0, nil
	}
	text, more, ok := d.restyle(found[0], old, text)
	if !ok {
		return nil, 0, nil
	}
	if line, ok := d.gappedTwin(old); ok && more&indentation != 0 {
		r := refuseMiss("old_string is not in %s as sent", d.name)
		r.note("it is at %s with other indentation, and at %s:%d with one more line", d.place(d.firstWord(found[0])), d.name, line+1)
		return nil, 0, r.advise("read both, and send the one you mean with the file's own indentation")
	}
	s := d.fit(found[0], text)
	if strings.Contains(s.text+e.Old, "\r") {
		how |= lineEnds
	}
	return []splice{s}, how | more, nil
}

// blanksAreData knows the formats where a blank at either end of a line is a field or a marker.
func blanksAreData(name string) bool {
	return slices.Contains([]string{".tsv", ".diff", ".patch"}, strings.ToLower(path.Ext(name)))
}

// changesOnlyMargins reports whether an edit is about just what a loose match ignores.
func changesOnlyMargins(old, text string) bool {
	return slices.EqualFunc(strings.Split(old, "\n"), strings.Split(text, "\n"), func(a, b string) bool { return trim(a) == trim(b) })
}

// dropSharedIndent cuts off the indentation of a following line, when both texts end in the same.
func dropSharedIndent(old, text string) (string, string) {
	if end := trailingOf(old); strings.HasSuffix(old, "\n"+end) && strings.HasSuffix(text, "\n"+end) {
		return strings.TrimSuffix(old, end), strings.TrimSuffix(text, end)
	}
	return old, text
}

// within reports whether m lies in an occurrence of text, blanks aside, as it does when an edit
// that wraps or extends a block is sent a second time.
func (d *document) within(m span, text string) bool {
	first, last := d.lines(m)
	reach := strings.Count(text, "\n")
	around := d.lineRun(first-reach, last+reach)
	key, matched := fold(text), fold(d.slice(m))
	return key != matched && strings.Contains(key, matched) && strings.Contains(fold(d.slice(around)), key)
}

// gappedTwin returns the first line of a place that is old with one more line inside.
// A text written from memory, as wrong indentation suggests, may well lack a line.
func (d *document) gappedTwin(old string) (int, bool) {
	lines := strings.Split(strings.TrimSpace(old), "\n")
	for first, work := 0, 0; first+len(lines) < d.lineCount() && work < maxComparisons; first++ {
		i, gaps := 0, 0
		for ; i < len(lines) && gaps < 2; work++ {
			if trim(d.line(first+i+gaps)) == trim(lines[i]) {
				i++
			} else if i == 0 {
				break
			} else {
				gaps++
			}
		}
		if i == len(lines) && gaps == 1 {
			return first, true
		}
	}
	return 0, false
}

// loose returns the places whose lines equal those of old but for blanks at their ends. Whether the
// indentation maps is not asked here: a twin that is nested otherwise still makes a match doubtful.
func (d *document) loose(old string) (found []span) {
	if isBlank(old) {
		return nil
	}
	lines := strings.Split(old, "\n")
	cores := make([]string, len(lines))
	anchor := 0
	for i, line := range lines {
		cores[i] = trim(line)
		if len(cores[i]) > len(cores[anchor]) {
			anchor = i
		}
	}
	work := 0
	for first := 0; first+len(lines) <= d.lineCount() && len(found) < maxPlaces; first++ {
		if !strings.Contains(d.line(first+anchor), cores[anchor]) {
			continue
		}
		i := 1
		for i < len(lines)-1 && trim(d.line(first+i)) == cores[i] {
			i++
		}
		work += i
		if work > maxComparisons {
			return nil
		}
		if i < len(lines)-1 {
			continue
		}
		if m, ok := d.looseEnds(first, lines); ok {
			found = append(found, m)
		}
	}
	return found
}

// looseAtEnd matches an old that ends in a line break with the end of a file that does not.
func (d *document) looseAtEnd(old string) (span, bool) {
	if body, ok := strings.CutSuffix(old, "\n"); ok && !strings.HasSuffix(d.flat, "\n") {
		if found := d.loose(body); len(found) > 0 && trim(d.flat[found[len(found)-1].end:]) == "" {
			return found[len(found)-1], true
		}
	}
	return span{}, false
}

// looseEnds matches the first and the last of lines, which may be parts of the file's lines.
func (d *document) looseEnds(first int, lines []string) (m span, ok bool) {
	top, bottom := d.lineSpan(first), d.lineSpan(first+len(lines)-1)
	end, ok := looseEnd(d.slice(bottom), lines[len(lines)-1])
	if !ok {
		return span{}, false
	}
	if len(lines) == 1 {
		// A blank before a few words is more likely a separator than an indentation the file lacks.
		line := d.slice(top)
		return span{top.start, top.start + end}, trim(line[end:]) == "" || indentOf(line) != ""
	}
	start, ok := looseStart(d.slice(top), lines[0])
	return span{top.start + start, bottom.start + end}, ok
}

// looseStart returns where in line a match begins whose first line is sent.
func looseStart(line, sent string) (int, bool) {
	core, body := trim(sent), strings.TrimRight(line, blanks)
	switch {
	case core == "":
		return len(line), true
	case core == trim(line):
		return 0, true
	}
	start := len(body) - len(core)
	return start, indentOf(sent) == "" && strings.HasSuffix(body, core) && !words.Splits(line, start)
}

// looseEnd returns where in line a match ends whose last line is sent.
func looseEnd(line, sent string) (int, bool) {
	core := trim(sent)
	if core == "" {
		return 0, sent == ""
	}
	end := len(indentOf(line)) + len(core)
	switch {
	case !strings.HasPrefix(line[len(indentOf(line)):], core):
		return 0, false
	case trailingOf(sent) == "":
		return end, !words.Splits(line, end)
	case trim(line[end:]) == "":
		return len(line), true
	}
	return end + len(trailingOf(sent)), strings.HasPrefix(line[end:], trailingOf(sent))
}
