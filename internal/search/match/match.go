// Package match finds the lines of a text that a pattern matches. It knows nothing of files.
//
// Three stages each spare the next one work: a Filter rules out whole texts, needles skip to lines
// that may match, and a lazy DFA decides.
package match

import (
	"bytes"
	"context"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Options say how to read a pattern.
type Options struct {
	Regex      bool // the syntax of package regexp, in place of literal text
	IgnoreCase bool // Unicode simple case folding
}

// A Pattern is a compiled search. It is safe for concurrent use.
//
// A line ends at "\n" or "\r\n" and the pattern sees it without that ending, unless the pattern
// names "\r" itself. Only a pattern that asks for a line break matches across lines.
type Pattern struct {
	re        *regexp.Regexp
	prog      *syntax.Prog
	alphabet  *alphabet
	needles   []needle
	trigrams  trigramQuery
	multiline bool
	keepCR    bool
}

// Compile parses a pattern. A malformed one gives a *syntax.Error.
func Compile(pattern string, opts Options) (*Pattern, error) {
	tree, err := parse(pattern, opts)
	if err != nil {
		return nil, err
	}
	p := &Pattern{multiline: hasNode(tree, breaksLine), keepCR: hasNode(tree, namesCR)}
	if p.re, err = regexp.Compile(tree.String()); err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	required := requirements(tree)
	p.trigrams, p.needles = newTrigramQuery(required), chooseNeedles(required)
	if p.multiline {
		return p, nil
	}
	if p.prog, err = syntax.Compile(tree); err != nil {
		return nil, err
	}
	p.alphabet = newAlphabet(p.prog)
	return p, nil
}

func parse(pattern string, opts Options) (*syntax.Regexp, error) {
	flags := syntax.Perl &^ syntax.OneLine
	if opts.IgnoreCase {
		flags |= syntax.FoldCase
	}
	if !opts.Regex {
		pattern = regexp.QuoteMeta(strings.ReplaceAll(pattern, "\r\n", "\n"))
	}
	return syntax.Parse(pattern, flags)
}

func hasNode(re *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return hasNode(sub, is) })
}

// breaksLine reports whether re asks for a line break, as `\n`, `[\r\n]` and `[\s\S]` do.
// Classes such as `\s` and `[^x]` merely allow one.
func breaksLine(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		return slices.Equal(re.Rune, []rune("\n\n\r\r"))
	}
	return false
}

func namesCR(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\r')
}

// Locate returns the byte range of the first match within one line, or 0, 0.
func (p *Pattern) Locate(line []byte) (start, end int) {
	if at := p.re.FindIndex(line); at != nil {
		return at[0], at[1]
	}
	return 0, 0
}

// A Matcher runs a Pattern, and gets faster as it goes. It is for one goroutine and one text at a time.
type Matcher struct {
	pattern *Pattern
	dfa     *dfa
}

// Matcher returns a new Matcher for p.
func (p *Pattern) Matcher() *Matcher {
	if p.multiline {
		return &Matcher{pattern: p}
	}
	return &Matcher{pattern: p, dfa: newDFA(p.prog, p.alphabet, p.keepCR)}
}

// Lines yields, in order, one offset for each matching line: that of some byte of the line or of its
// ending. A match across lines yields every line that it touches.
func (m *Matcher) Lines(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		switch {
		case m.pattern.multiline:
			m.pattern.spannedLines(text, yield)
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
		for range m.Lines(text[:end]) {
			n++
		}
		text = text[end:]
	}
	return n
}

func (m *Matcher) everyLine(text []byte, yield func(int) bool) {
	for from := 0; from < len(text); {
		at := m.dfa.find(text[from:])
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
		if m.dfa.find(text[LineStart(text, at):from]) >= 0 && !yield(at) {
			return
		}
	}
}

// spannedLines is Lines for a pattern that crosses lines, which is left to package regexp.
func (p *Pattern) spannedLines(text []byte, yield func(int) bool) {
	plain := text
	if !p.keepCR && bytes.IndexByte(text, '\r') >= 0 {
		plain = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	line, original := 0, 0 // the start of the same line in plain and in text
	for _, span := range p.re.FindAllIndex(plain, -1) {
		for line < len(plain) && line < max(span[1], span[0]+1) {
			next := NextLine(plain, line)
			if span[0] < next && !yield(original) {
				return
			}
			line, original = next, NextLine(text, original)
		}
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
