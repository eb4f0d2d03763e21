package match

import (
	"bytes"
	"context"
	"iter"
)

// A Matcher runs a Pattern, and gets faster as it goes. It is for one goroutine and one text at a time.
type Matcher struct {
	pattern *Pattern
	dfa     *dfa
}

// Matcher returns a new Matcher for p.
func (p *Pattern) Matcher() *Matcher {
	return &Matcher{p, newDFA(p)}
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
		n, parts = m.dfa.countInLanes(text)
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
		_, at := m.dfa.find(text[from:])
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
		from = NextLine(text, at)
		if _, found := m.dfa.find(text[LineStart(text, at):from]); found >= 0 && !yield(at) {
			return
		}
	}
}

// spannedLines is Lines for a pattern that crosses lines. The DFA finds the blocks that hold a match,
// and package regexp says which of their lines it takes in.
func (m *Matcher) spannedLines(text []byte, yield func(int) bool) {
	hay := newHaystack(text, m.pattern.needles)
	for from := 0; from < len(text); {
		if m.pattern.needles != nil && hay.next(from) == len(text) {
			return
		}
		start, at := m.dfa.find(text[from:])
		if at < 0 {
			return
		}
		start, from = from+start, NextLine(text, from+at)
		if !m.pattern.linesOfBlock(text[start:from], func(at int) bool { return yield(start + at) }) {
			return
		}
	}
}

// linesOfBlock reports false if yield did.
func (p *Pattern) linesOfBlock(block []byte, yield func(int) bool) bool {
	plain := block
	if !p.keepCR && bytes.IndexByte(block, '\r') >= 0 {
		plain = bytes.ReplaceAll(block, []byte("\r\n"), []byte("\n"))
	}
	line, original := 0, 0 // the start of the same line in plain and in block
	for _, span := range p.re.FindAllIndex(plain, -1) {
		for line < len(plain) && line < max(span[1], span[0]+1) {
			next := NextLine(plain, line)
			touched := span[0] < next || next == len(plain) && plain[next-1] != '\n'
			if touched && !yield(original) {
				return false
			}
			line, original = next, NextLine(block, original)
		}
	}
	return true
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
