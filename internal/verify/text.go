package verify

import (
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/words"
)

// Text describes a result in at most about budget bytes. It is empty if nothing is
// new, flaky, hindered, halted or unchecked. The message of a failure in a hidden file is left out.
func (r Result) Text(name string, show func(rel string) string, hidden func(rel string) bool, budget int) string {
	if r.Unchecked != "" {
		return words.Clip(fmt.Sprintf("not checked: %s (%s)", name, r.Unchecked), budget)
	}
	if len(r.New) == 0 {
		note := r.Hindered
		if len(r.Flaky) > 0 {
			note = r.flaky()
		}
		if r.Halted != "" {
			note = fmt.Sprintf("the run stopped early at %s, so later tests were not checked; %s", words.Clip(r.Halted, maxMessage), note)
			note = strings.TrimSuffix(note, "; ")
		}
		if note == "" {
			return ""
		}
		return words.Clip(fmt.Sprintf("note: %s: %s", name, note), budget)
	}
	var notes string
	if len(r.Old) > 0 {
		notes += fmt.Sprintf("\nnote: not counted: %s from before the changes", words.Count(len(r.Old), "failure"))
	}
	if len(r.Unknown) > 0 {
		notes += fmt.Sprintf("\nnote: not counted: %s that may be old or the sandbox's", words.Count(len(r.Unknown), "failure"))
	}
	if len(r.Flaky) > 0 {
		notes += "\nnote: " + r.flaky()
	}
	if len(notes) > budget/4 {
		notes = ""
	}
	const rest = "\n  and %d more; run the tests to see them all"
	text := fmt.Sprintf("%s: %s", name, words.Count(len(r.New), "new failure"))
	for i, f := range r.New {
		room := budget - len(text) - len(notes)
		if i < len(r.New)-1 {
			room -= len(fmt.Sprintf(rest, len(r.New)))
		}
		line := "\n  " + f.text(show, hidden)
		if len(line) > room && i > 0 {
			return text + fmt.Sprintf(rest, len(r.New)-i) + notes
		}
		text += words.Clip(line, room)
	}
	return text + notes
}

func (f Failure) text(show func(string) string, hidden func(string) bool) string {
	var parts []string
	if f.Path != "" {
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s:%d", show(f.Path), f.Line), ":0"))
	}
	if f.Test != "" {
		parts = append(parts, words.Clip(f.Test, maxMessage))
	}
	if f.Message != "" && (f.Path == "" || !hidden(f.Path)) {
		parts = append(parts, f.Message)
	}
	return cmp.Or(strings.Join(parts, ": "), "failed")
}

func (r Result) flaky() string {
	return words.Some(r.Flaky, 3) + " failed in only one of two runs, which counts as flaky"
}

// maxMessage is the most bytes of a Failure's Message.
const maxMessage = 240
