// Package match finds the lines of a text that a pattern matches. It knows nothing of files.
//
// Three stages each spare the next one work: a Filter rules out whole texts, needles skip to lines
// that may match, and a lazy DFA decides.
package match

import (
	"bytes"
	"context"
	"iter"
	"regexp/syntax"
)

// Options say how to read a pattern.
type Options struct {
	Regex      bool // the syntax of package regexp, but with Unicode's `\w`, `\d`, `\s` and `\b`
	IgnoreCase bool // Unicode simple case folding
}

// A Pattern is a compiled search. It is safe for concurrent use.
//
// A line ends at "\n" or "\r\n" and the pattern sees it without that ending, unless the pattern
// names "\r" itself. Only a pattern that asks for a line break matches across lines.
type Pattern struct {
	forward, backward *syntax.Prog
	alphabet          *alphabet
	needles           []needle // one of them is on the first line of every match
	plain             bool     // every match starts where a needle stops, and nothing before that bears on it
	grams             gramQuery
	multiline         bool
}

// Compile parses a pattern. A malformed one gives a *syntax.Error.
func Compile(pattern string, opts Options) (*Pattern, error) {
	tree, multiline, err := parse(pattern, opts)
	if err != nil {
		return nil, err
	}
	required := requirements(tree)
	p := &Pattern{multiline: multiline, grams: newGramQuery(required)}
	if multiline {
		required = requirements(opening(tree))
	}
	p.needles, p.plain = chooseNeedles(required), isPlain(tree)
	if p.forward, err = syntax.Compile(tree); err != nil {
		return nil, err
	}
	if p.backward, err = syntax.Compile(reversed(tree)); err != nil {
		return nil, err
	}
	p.alphabet = newAlphabet(p.forward, hasNode(tree, testsWords), hasNode(tree, namesCR))
	return p, nil
}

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
