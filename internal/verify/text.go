package verify

import (
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

// Summary is one line of at most budget bytes. It is empty if nothing is new, flaky, hindered, halted or unchecked.
func (r Result) Summary(name string, budget int) string {
	if r.Unchecked != "" {
		return words.Clip(fmt.Sprintf("not checked: %s (%s)", name, r.Unchecked), budget)
	}
	if len(r.New) > 0 {
		return fmt.Sprintf("%s: %s", name, words.Count(len(r.New), "new failure"))
	}
	var notes []string
	if r.Halted != "" {
		notes = append(notes, fmt.Sprintf("the run stopped early at %s, so later tests were not checked", words.Clip(r.Halted, maxMessage)))
	}
	if note := cmp.Or(r.flaky(), r.Hindered); note != "" {
		notes = append(notes, note)
	}
	if len(notes) == 0 {
		return ""
	}
	return words.Clip(fmt.Sprintf("note: %s: %s", name, strings.Join(notes, "; ")), budget)
}

// Details lists the new failures, if there are any, in at most about budget bytes.
// The message of a failure in a hidden file is left out.
func (r Result) Details(show func(rel string) string, hidden func(rel string) bool, budget int) (m message.Message) {
	if len(r.New) == 0 {
		return m
	}
	if len(r.Old) > 0 {
		m = m.WithNote("not counted: %s from before the changes", words.Count(len(r.Old), "failure"))
	}
	if len(r.Unknown) > 0 {
		m = m.WithNote("not counted: %s that may be old or the sandbox's", words.Count(len(r.Unknown), "failure"))
	}
	if len(r.Flaky) > 0 {
		m.Notes = append(m.Notes, r.flaky())
	}
	if len(m.Error()) > budget/4 {
		m.Notes = nil
	}
	const rest = "  and %d more; run the tests to see them all"
	var lines []string
	left := budget - len(m.Error())
	for i, f := range r.New {
		line, room := "  "+f.text(show, hidden), left-1
		if i < len(r.New)-1 {
			room -= len(fmt.Sprintf(rest, len(r.New))) + 1
		}
		if len(line) > room && i > 0 {
			lines = append(lines, fmt.Sprintf(rest, len(r.New)-i))
			break
		}
		line = words.Clip(line, room)
		lines, left = append(lines, line), left-len(line)-1
	}
	m.Text = strings.Join(lines, "\n")
	return m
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
	if len(r.Flaky) == 0 {
		return ""
	}
	return words.Some(r.Flaky, 3) + " failed in only one of two runs, which counts as flaky"
}

// maxMessage is the most bytes of a Failure's Message.
const maxMessage = 240
