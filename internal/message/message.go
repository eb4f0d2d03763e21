// Package message is the form of all that squiggle says: a fact, its context, and the remedy.
// Code passes messages on as data. Only the fronts make text of them, and nothing parses that text.
package message

import (
	"errors"
	"fmt"
	"strings"
)

// A Message is also an error.
type Message struct {
	Code  Code     `json:"code,omitempty"`
	Text  string   `json:"text"`
	Notes []string `json:"notes,omitempty"`
	Help  string   `json:"help,omitempty"`

	cause error
}

// A Code is the kind of a message, for code that must tell. Traces store it, so none is ever renamed.
type Code string

// The codes. Most messages need none.
const (
	NewErrors   Code = "new-errors"
	Fixed       Code = "fixed"
	NotChecked  Code = "not-checked"
	Pending     Code = "pending" // not checked yet: the result will follow
	NotDone     Code = "not-done"
	MissedEdit  Code = "missed-edit"
	OtherAgent  Code = "other-agent"
	Loop        Code = "loop"
	Silenced    Code = "silenced"
	Guide       Code = "guide"
	TurnSummary Code = "turn-summary"
)

// New formats a message as fmt.Errorf does, and wraps what that would.
func New(format string, args ...any) Message {
	err := fmt.Errorf(format, args...)
	return Message{Text: err.Error(), cause: errors.Unwrap(err)}
}

// From gives an error's message. An error of another type is all text.
func From(err error) Message {
	if m, ok := err.(Message); ok { // wrapping has made its parts into text
		return m
	}
	return Message{Text: err.Error(), cause: err}
}

// WithHelp sets the remedy.
func (m Message) WithHelp(format string, args ...any) Message {
	m.Help = fmt.Sprintf(format, args...)
	return m
}

// WithNote adds a line of context.
func (m Message) WithNote(format string, args ...any) Message {
	m.Notes = append(m.Notes[:len(m.Notes):len(m.Notes)], fmt.Sprintf(format, args...))
	return m
}

// Error gives the message as text. The help comes last, so that text to paste can end it.
func (m Message) Error() string {
	text := m.Text
	for _, note := range m.Notes {
		text += "\nnote: " + note
	}
	if m.Help != "" {
		text += "\nhelp: " + m.Help
	}
	return text
}

// Unwrap gives the error that the message was made from, if any.
func (m Message) Unwrap() error { return m.cause }

// A List is some messages in the order in which they are read.
type List []Message

// Prefix starts each message that stands among a host's own words.
const Prefix = "squiggle: "

// Render gives the text that a host is sent.
func (l List) Render() string { return l.join(Prefix) }

// Plain is Render for where it is clear who speaks.
func (l List) Plain() string { return l.join("") }

// Size is the length of Render's text, with a line end after it.
func (l List) Size() (n int) {
	for _, m := range l {
		n += len(Prefix) + len(m.Error()) + 1
	}
	return n
}

func (l List) join(prefix string) string {
	lines := make([]string, len(l))
	for i, m := range l {
		lines[i] = prefix + m.Error()
	}
	return strings.Join(lines, "\n")
}
