// Package linemap relates the lines of two versions of a text. Lines start at 1.
package linemap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A Map says which lines a change kept, and what replaced the others.
type Map struct {
	Old, New []string
	// Blocks divide both versions, in order. Those that are the same and those that are not take turns.
	Blocks []Block
}

// A Block is a run of lines that the versions share, or in which they differ.
type Block struct {
	Old, New Span
	Same     bool
}

// A Span is a half-open range of lines.
type Span struct{ From, To int }

// Has reports whether a line is in the span.
func (s Span) Has(line int) bool { return s.From <= line && line < s.To }

// Len counts the span's lines.
func (s Span) Len() int { return s.To - s.From }

// Of gives the span's part of a text.
func (s Span) Of(lines []string) []string { return lines[s.From-1 : s.To-1] }

// Split gives the lines of a text, so that a change of line ends is no change.
func Split(text []byte) []string {
	return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
}

// New compares two versions. It aligns them at the lines that each has just once.
func New(old, now []string) *Map {
	m := &Map{Old: old, New: now}
	var unified []string
	if !slices.Equal(old, now) {
		const headerLines = 3
		unified = Split(diff.Diff("", join(old), "", join(now)))[headerLines:]
	}
	o, n := 1, 1
	advance := func(toOld, toNew int, same bool) {
		if toOld == o && toNew == n {
			return
		}
		if len(m.Blocks) == 0 || m.Blocks[len(m.Blocks)-1].Same != same {
			m.Blocks = append(m.Blocks, Block{Span{From: o}, Span{From: n}, same})
		}
		last := &m.Blocks[len(m.Blocks)-1]
		o, n = toOld, toNew
		last.Old.To, last.New.To = o, n
	}
	for _, line := range unified {
		switch line[:min(1, len(line))] {
		case "@":
			var fromOld, count, fromNew int
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,", &fromOld, &count, &fromNew) // diff writes it so
			advance(max(fromOld, 1), max(fromNew, 1), true)                       // an empty text starts at 0
		case " ":
			advance(o+1, n+1, true)
		case "-":
			advance(o+1, n, false)
		case "+":
			advance(o, n+1, false)
		}
	}
	advance(len(old)+1, len(now)+1, true)
	return m
}

func join(lines []string) (text []byte) {
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	return text
}

// Forward says where an old line is now: one line if it was kept, else the lines that replaced it.
func (m *Map) Forward(line int) (to Span, kept bool) {
	shift := 0
	for _, b := range m.Blocks {
		if b.Old.From > line {
			break
		}
		if !b.Same && b.Old.Has(line) {
			return b.New, false
		}
		shift = b.New.To - b.Old.To
	}
	return Span{line + shift, line + shift + 1}, true
}

// Likeliest gives the one present line that an old line most likely became.
func (m *Map) Likeliest(line int) int {
	to, _ := m.Forward(line)
	old := strings.TrimSpace(At(m.Old, line))
	best, longest := to.From, 0
	for i := to.From; i < to.To; i++ {
		now, shared := strings.TrimSpace(At(m.New, i)), 0
		for shared < min(len(old), len(now)) && old[shared] == now[shared] {
			shared++
		}
		if shared > longest {
			best, longest = i, shared
		}
	}
	return best
}

// Written reports whether the change wrote a present line, and if so gives the old lines in whose place.
func (m *Map) Written(line int) (replaced Span, written bool) {
	for _, b := range m.Blocks {
		if !b.Same && b.New.Has(line) {
			return b.Old, true
		}
	}
	return Span{}, false
}

// At gives a line of a text, or "" if it has no such line.
func At(lines []string, line int) string {
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}
