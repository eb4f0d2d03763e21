package match

import (
	"bytes"
	"context"
	"iter"
)

// A Matcher runs a Pattern, and gets faster as it goes. It is for one goroutine and one text at a time.
type Matcher struct {
	pattern             *Pattern
	lines, ends, starts *dfa
}

// Matcher returns a new Matcher for p.
func (p *Pattern) Matcher() *Matcher {
	return &Matcher{p, newDFA(p, judgeLine), newDFA(p, findEnd), newDFA(p, findStart)}
}

// Lines yields, in order, one offset for each matching line: that of some byte of the line or of its
// ending. A match across lines yields every line that it touches.
func (m *Matcher) Lines(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		switch {
		case m.pattern.multiline:
			m.spannedLines(text, yield)
		case m.pattern.needles != nil:
			m.linesAtNeedles(text, yield)
		default:
			m.everyLine(text, yield)
		}
	}
}

// Count returns the number of matching lines, or fewer if ctx ends first.
func (m *Matcher) Count(ctx context.Context, text []byte) (n int) {
	const stride = 1 << 20 // bytes between looks at ctx
	for len(text) > 0 && ctx.Err() == nil {
		end := len(text)
		if end > stride && !m.pattern.multiline {
			end = NextLine(text, stride)
		}
		n, text = n+m.count(text[:end]), text[end:]
	}
	return n
}

func (m *Matcher) count(text []byte) (n int) {
	parts := [laneCount][]byte{text}
	if !m.pattern.multiline && m.pattern.needles == nil {
		n, parts = m.lines.countInLanes(text)
	}
	for _, part := range parts {
		for range m.Lines(part) {
			n++
		}
	}
	return n
}

func (m *Matcher) everyLine(text []byte, yield func(int) bool) {
	for from := 0; from < len(text); {
		at := m.lines.find(text[from:])
		if at < 0 || !yield(from+at) {
			return
		}
		from = NextLine(text, from+at)
	}
}

func (m *Matcher) linesAtNeedles(text []byte, yield func(int) bool) {
	hay := newHaystack(text, m.pattern.needles)
	for from := 0; from < len(text); {
		at := hay.next(from)
		if at >= len(text) {
			return
		}
		start := at
		if !m.pattern.plain {
			start = LineStart(text, at)
		}
		from = NextLine(text, at)
		if m.lines.find(text[start:from]) >= 0 && !yield(at) {
			return
		}
	}
}

// find returns an offset within the first matching line of text, or -1. Unless the pattern is plain,
// text must begin at the start of a line.
func (d *dfa) find(text []byte) int {
	for at, s := 0, d.starts[edge]; ; {
		at, s = d.run(text, at, s)
		if at == len(text) {
			if s != d.starts[edge] && d.step(s, lineEnd) < 0 {
				return at - 1
			}
			return -1
		}
		c, size := d.alphabet.first(text[at:])
		s = d.step(s, c)
		if s < 0 {
			return at
		}
		at += size
	}
}

// LineStart returns the offset of the line that holds text[at].
func LineStart(text []byte, at int) int {
	return bytes.LastIndexByte(text[:at], '\n') + 1
}

// NextLine returns the offset of the line after the one that holds text[at], or len(text).
func NextLine(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}
