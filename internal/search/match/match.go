// Package match finds the lines of a text that a pattern matches. It knows nothing of files.
//
// Three stages each spare the next one work: a Filter rules out whole texts, needles skip to lines
// that may match, and a lazy DFA decides.
package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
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
	grams     gramQuery
	multiline bool
	keepCR    bool
}

// Compile parses a pattern. A malformed one gives a *syntax.Error.
func Compile(pattern string, opts Options) (*Pattern, error) {
	tree, source, err := parse(pattern, opts)
	if err != nil {
		return nil, err
	}
	p := &Pattern{multiline: hasNode(tree, breaksLine), keepCR: hasNode(tree, namesCR)}
	if p.re, err = regexp.Compile(source); err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	required := requirements(tree)
	p.grams, p.needles = newGramQuery(required), chooseNeedles(required)
	if p.prog, err = syntax.Compile(tree); err != nil {
		return nil, err
	}
	p.alphabet = newAlphabet(p.prog, p.multiline)
	return p, nil
}

// parse returns the tree of a pattern, and a regex that means the same without any options.
func parse(pattern string, opts Options) (tree *syntax.Regexp, source string, err error) {
	if !opts.Regex {
		pattern = regexp.QuoteMeta(strings.ReplaceAll(pattern, "\r\n", "\n"))
	}
	flags, prefix := syntax.Perl&^syntax.OneLine, "(?m)"
	if opts.IgnoreCase {
		flags, prefix = flags|syntax.FoldCase, "(?mi)"
	}
	if tree, err = syntax.Parse(pattern, flags); err != nil {
		return nil, "", err
	}
	if anchorToLines(tree) {
		return tree, tree.String(), nil // too slow to do always: it spells out the cases of every class
	}
	return tree, prefix + pattern, nil
}

// anchorToLines makes `\A` and `\z` mean `^` and `$`, since lines are judged apart from their file.
func anchorToLines(re *syntax.Regexp) (changed bool) {
	switch re.Op {
	case syntax.OpBeginText:
		re.Op, changed = syntax.OpBeginLine, true
	case syntax.OpEndText:
		re.Op, changed = syntax.OpEndLine, true
	}
	for _, sub := range re.Sub {
		changed = anchorToLines(sub) || changed
	}
	return changed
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
		return slices.Equal(re.Rune, []rune("\n\n\r\r")) || slices.Equal(re.Rune, []rune{0, unicode.MaxRune})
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
