package edit

import (
	"fmt"
	"strings"
	"unicode"

	"squiggle/internal/words"
)

const (
	placesListed = 8
	contextReach = 30 // lines searched on each side for what makes a place unique
)

// ambiguous lists the places of an old_string that fits several, exactly or but for blanks.
func (d *document) ambiguous(found []span, loosely bool) *refusal {
	times := fmt.Sprintf("%d places", len(found))
	if len(found) >= maxPlaces {
		times = fmt.Sprintf("%d or more places", maxPlaces)
	}
	r := refuseMiss("old_string matches %s in %s", times, d.name).
		advise("add the text around the one you mean to old_string and new_string, or set replace_all to change them all")
	if loosely {
		r = refuseMiss("old_string is not in %s as sent, and matches %s if blanks at the ends of lines are ignored", d.name, times).
			advise("send the one you mean with the file's own indentation, and with the text around it if need be")
	}
	for i, m := range found[:min(len(found), placesListed)] {
		var parts []string
		if loosely {
			parts = append(parts, "indented by "+blankWords(indentOf(d.line(d.lineAt(d.firstWord(m))))))
		}
		outer := d.enclosing(d.lineAt(d.firstWord(m)))
		if outer != "" {
			parts = append(parts, "under "+quote(outer))
		}
		if mark := d.landmark(found, i); mark != "" && !strings.HasSuffix(mark, quote(outer)) {
			parts = append(parts, mark)
		}
		r.note("%s", strings.TrimSpace(d.place(d.firstWord(m))+" "+strings.Join(parts, ", ")))
	}
	if more := len(found) - placesListed; more > 0 {
		r.note("and %d more, which a search for the text lists", more)
	}
	return r
}

// enclosing returns the unindented line, most often a declaration, that an indented line is under.
func (d *document) enclosing(line int) string {
	if indentOf(d.line(line)) == "" {
		return ""
	}
	for i := line - 1; i >= max(0, line-2000); i-- {
		if text := d.line(i); text != "" && unicode.IsLetter(rune(text[0])) {
			return trim(text)
		}
	}
	return ""
}

// landmark words the nearest text that found[which] has beside it and no other place has.
func (d *document) landmark(found []span, which int) string {
	for distance := range contextReach {
		for _, side := range []int{-1, 1} {
			text := d.beside(found[which], side, distance)
			unique := text != ""
			for i := 0; unique && i < len(found); i++ {
				unique = i == which || d.beside(found[i], side, distance) != text
			}
			if unique {
				return landmarkWords(text, side, distance)
			}
		}
	}
	return ""
}

func landmarkWords(text string, side, distance int) string {
	word := "before "
	if side < 0 {
		word = "after "
	}
	if distance > 1 {
		word = words.Count(distance, "line") + " " + word
	}
	return word + quote(text)
}

// beside returns the line at a distance above (side -1) or below m.
// At distance 0 that is what m's own line has next to it.
func (d *document) beside(m span, side, distance int) string {
	const reach = quoteWidth / 2
	first, last := d.lines(m)
	switch {
	case distance == 0 && side < 0:
		return trim(strings.ToValidUTF8(d.flat[max(d.lineSpan(first).start, m.start-reach):m.start], ""))
	case distance == 0:
		return trim(strings.ToValidUTF8(d.flat[m.end:max(m.end, min(d.lineSpan(last).end, m.end+reach))], ""))
	case side < 0 && first >= distance:
		return trim(d.line(first - distance))
	case side > 0 && last+distance < d.lineCount():
		return trim(d.line(last + distance))
	}
	return ""
}
