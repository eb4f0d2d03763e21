package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	refusalBudget = 8000 // bytes for one of Prepare's errors
	quoteWidth    = 80   // bytes of a file's or a model's text inside a sentence
)

// A refusal is a message in parts, so that it can be shortened without cutting what is to be pasted.
type refusal struct {
	fact  string
	rest  string   // finished lines that follow the fact
	notes []string // the most important first
	help  string
	paste string // the file's exact text, which follows the help and ends the message
	// instead replaces help and paste when they do not fit.
	instead string
	missed  bool // see Error.Missed
}

func refuse(format string, args ...any) *refusal {
	return &refusal{fact: fmt.Sprintf(format, args...)}
}

// refuseMiss is for an old_string that is not in the file just once.
func refuseMiss(format string, args ...any) *refusal {
	return &refusal{fact: fmt.Sprintf(format, args...), missed: true}
}

func (r *refusal) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *refusal) advise(format string, args ...any) *refusal {
	r.help = fmt.Sprintf(format, args...)
	return r
}

// render returns at most budget bytes. It gives up the text to paste first, whole, and then the last notes.
func (r refusal) render(budget int) string {
	if len(r.String()) > budget && r.paste != "" {
		r.help, r.paste = r.instead, ""
	}
	for len(r.String()) > budget && len(r.notes) > 0 {
		r.notes = r.notes[:len(r.notes)-1]
	}
	return clip(r.String(), budget)
}

func (r refusal) String() string {
	const unchanged = "nothing was changed"
	lines := []string{r.fact, r.rest}
	if !strings.Contains(r.fact, unchanged) {
		lines[0] += "; " + unchanged
	}
	for _, note := range r.notes {
		lines = append(lines, "note: "+note)
	}
	if r.help != "" {
		lines = append(lines, "help: "+r.help, r.paste)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// WithNote adds a line to an explanation, before its help, so that the text to paste stays last.
func WithNote(explanation, note string) string {
	if note == "" {
		return explanation
	}
	if before, help, ok := strings.Cut(explanation, "\nhelp: "); ok {
		return before + "\n" + note + "\nhelp: " + help
	}
	return explanation + "\n" + note
}

// clip shortens s to at most width bytes, and marks the cut.
func clip(s string, width int) string {
	const mark = "…"
	if len(s) <= width {
		return s
	}
	if width < len(mark) {
		return ""
	}
	end := width - len(mark)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}

func quote(s string) string { return "`" + clip(s, quoteWidth) + "`" }
