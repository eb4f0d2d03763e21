// Package match finds the lines of a text that a pattern matches. It knows nothing of files.
//
// Three stages each spare the next one work: a Filter rules out whole texts, needles skip to lines
// that may match, and a lazy DFA decides.
package match

import "regexp/syntax"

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
