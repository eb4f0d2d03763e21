package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxChoice bounds the spellings that a run of small classes and alternations is expanded into.
const maxChoice = 16

// A literal is text within one line.
type literal struct {
	text string
	fold bool // in any case
}

// A choice is satisfied by text that holds any one of its literals.
type choice []literal

// shortest returns the length of the literal that says least, which is what a choice is worth.
func (c choice) shortest() int {
	return len(slices.MinFunc(c, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// requirements returns choices that every match of re satisfies. re must be simplified.
func requirements(re *syntax.Regexp) []choice {
	if all := spellings(re); all != nil {
		return require(nil, all)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return ofBrokenLiteral(re)
	case syntax.OpCapture, syntax.OpPlus:
		return requirements(re.Sub[0])
	case syntax.OpConcat:
		return ofSequence(re.Sub)
	case syntax.OpAlternate:
		return ofBranches(re.Sub)
	}
	return nil
}

func require(required []choice, c choice) []choice {
	if c.shortest() == 0 {
		return required
	}
	return append(required, c)
}

// isBreak reports a rune that may stand for other bytes than its own: a line break for "\r\n",
// and U+FFFD for any byte that is not UTF-8.
func isBreak(r rune) bool { return r == '\n' || r == utf8.RuneError || !utf8.ValidRune(r) }

func ofBrokenLiteral(re *syntax.Regexp) (required []choice) {
	for piece := range strings.FieldsFuncSeq(string(re.Rune), isBreak) {
		required = append(required, choice{{piece, re.Flags&syntax.FoldCase != 0}})
	}
	return required
}

func ofSequence(parts []*syntax.Regexp) (required []choice) {
	run := choice{{}}
	for _, part := range parts {
		all := spellings(part)
		if longer := product(run, all); longer != nil {
			run = longer
			continue
		}
		required = require(required, run)
		run = all
		if all == nil {
			required, run = append(required, requirements(part)...), choice{{}}
		}
	}
	return require(required, run)
}

// ofBranches joins the most telling requirement of each branch into one.
func ofBranches(branches []*syntax.Regexp) []choice {
	var either choice
	for _, branch := range branches {
		required := requirements(branch)
		if len(required) == 0 {
			return nil
		}
		either = append(either, slices.MaxFunc(required, func(a, b choice) int { return a.shortest() - b.shortest() })...)
	}
	return []choice{either}
}

// spellings returns a choice that lists whole every text that re matches, or nil if they are many.
func spellings(re *syntax.Regexp) choice {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return choice{{}}
	case syntax.OpLiteral:
		if !slices.ContainsFunc(re.Rune, isBreak) {
			return choice{{string(re.Rune), re.Flags&syntax.FoldCase != 0}}
		}
	case syntax.OpCharClass:
		return members(re.Rune)
	case syntax.OpCapture:
		return spellings(re.Sub[0])
	case syntax.OpQuest:
		return union(choice{{}}, spellings(re.Sub[0]))
	case syntax.OpConcat:
		return combine(re.Sub, product)
	case syntax.OpAlternate:
		return combine(re.Sub, union)
	}
	return nil
}

// isPlain reports whether re is no more than a choice of literals in one case.
func isPlain(re *syntax.Regexp) bool {
	return spellings(re) != nil && !hasNode(re, func(re *syntax.Regexp) bool {
		return len(re.Sub) == 0 && re.Op != syntax.OpCharClass && (re.Op != syntax.OpLiteral || re.Flags&syntax.FoldCase != 0)
	})
}

func combine(parts []*syntax.Regexp, join func(a, b choice) choice) choice {
	all := spellings(parts[0])
	for i := 1; i < len(parts) && all != nil; i++ {
		all = join(all, spellings(parts[i]))
	}
	return all
}

// members expands a class of a few runes. A larger one would multiply the literals around it.
func members(bounds []rune) (all choice) {
	const most = 4
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if len(all) == most || isBreak(r) {
				return nil
			}
			all = append(all, literal{text: string(r)})
		}
	}
	return all
}

func union(a, b choice) choice {
	if b == nil || len(a)+len(b) > maxChoice {
		return nil
	}
	return slices.Concat(a, b)
}

func product(heads, tails choice) (all choice) {
	if len(heads)*len(tails) > maxChoice {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, literal{head.text + tail.text, head.fold || tail.fold})
		}
	}
	return all
}
