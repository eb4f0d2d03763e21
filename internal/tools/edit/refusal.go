package edit

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

const (
	refusalBudget = 8000 // bytes for one of Prepare's errors
	quoteWidth    = 80   // bytes of a file's or a model's text inside a sentence
)

// A refusal is a message that is being put together. Its most important notes come first.
type refusal struct {
	message.Message
	// shortHelp is set if Help ends with text to paste, which must never be cut. It stands in when that does not fit.
	shortHelp string
}

func refuse(format string, args ...any) *refusal {
	return &refusal{Message: message.New(format, args...)}
}

// refuseMiss is for an old_string that is not in the file just once.
func refuseMiss(format string, args ...any) *refusal {
	return &refusal{Message: message.Message{Code: message.MissedEdit, Text: fmt.Sprintf(format, args...)}}
}

func (r *refusal) note(format string, args ...any) { r.Message = r.WithNote(format, args...) }

func (r *refusal) advise(format string, args ...any) *refusal {
	r.Help = fmt.Sprintf(format, args...)
	return r
}

// fit finishes the message in at most budget bytes. It gives up the text to paste first, whole, and then the last notes.
func (r *refusal) fit(budget int) message.Message {
	m := r.Message
	m.Text += "; nothing was changed"
	tooLong := func() bool { return len(m.Error()) > budget }
	if tooLong() && r.shortHelp != "" {
		m.Help = r.shortHelp
	}
	for tooLong() && len(m.Notes) > 0 {
		m.Notes = m.Notes[:len(m.Notes)-1]
	}
	if tooLong() {
		m.Text, m.Help = words.Clip(m.Text, budget), ""
	}
	return m
}

func quote(s string) string { return "`" + words.Clip(s, quoteWidth) + "`" }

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
