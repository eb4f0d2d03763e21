package edit

import (
	"fmt"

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
