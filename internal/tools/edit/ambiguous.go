package edit

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"squiggle/internal/words"
)

const placesListed = 8

// ambiguous refuses an edit that matches exactly in several places.
func (d *document) ambiguous(found []span, e Edit) *refusal {
	r := refuseMiss("old_string matches %s in %s", countPlaces(found), d.name)
	r.Notes = d.tellApart(found, false)
	return r.advise("add the text around the one you mean to old_string and new_string, or set %s to change them all",
		cmp.Or(e.AllName, "replace_all"))
}

// looselyAmbiguous refuses one that matches in several places but for blanks.
func (d *document) looselyAmbiguous(found []span) *refusal {
	r := refuseMiss("old_string is not in %s as sent, and matches %s if blanks at the ends of lines are ignored",
		d.name, countPlaces(found))
	r.Notes = d.tellApart(found, true)
	return r.advise("send the one you mean with the file's own indentation, and with the text around it if need be")
}

func countPlaces(found []span) string {
	if len(found) >= maxPlaces {
		return fmt.Sprintf("%d or more places", maxPlaces)
	}
	return words.Count(len(found), "place")
}

// tellApart gives a note for each of the first few places, with what it comes under and after.
func (d *document) tellApart(found []span, withIndent bool) (notes []string) {
	for _, m := range found[:min(len(found), placesListed)] {
		var parts []string
		line := d.lineAt(d.firstWord(m))
		if withIndent {
			parts = append(parts, "indented by "+blankWords(indentOf(d.line(line))))
		}
		outer := d.enclosing(line)
		if outer != "" {
			parts = append(parts, "under "+quote(outer))
		}
		if above := trim(d.line(max(line-1, 0))); line > 0 && above != "" && above != outer {
			parts = append(parts, "after "+quote(above))
		}
		notes = append(notes, strings.TrimSpace(d.place(d.firstWord(m))+" "+strings.Join(parts, ", ")))
	}
	if more := len(found) - placesListed; more > 0 {
		notes = append(notes, fmt.Sprintf("and %d more, which a search for the text lists", more))
	}
	return notes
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
