package match

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"

	"squiggle/internal/lazy"
)

// MaxClasses bounds the uses of `\w`, `\d` and `\s` in a regex, since each may stand for hundreds of ranges.
const MaxClasses = 1000

// parse returns the tree of a pattern, and whether it asks for a line break.
func parse(pattern string, opts Options) (tree *syntax.Regexp, multiline bool, err error) {
	if !opts.Regex {
		pattern = regexp.QuoteMeta(strings.ReplaceAll(pattern, "\r\n", "\n"))
	}
	flags := syntax.Perl &^ syntax.OneLine
	if opts.IgnoreCase {
		flags |= syntax.FoldCase
	}
	// The pattern is parsed as it was sent first, so that an error quotes that.
	if tree, err = syntax.Parse(pattern, flags); err != nil {
		return nil, false, err
	}
	if opts.Regex && len(perlClass().FindAllStringIndex(pattern, MaxClasses+1)) > MaxClasses {
		return nil, false, &syntax.Error{Code: syntax.ErrLarge, Expr: pattern}
	}
	wide, namesBreak := widen(pattern)
	multiline = namesBreak || hasNode(tree, breaksLine)
	if wide != pattern {
		if tree, err = syntax.Parse(wide, flags); err != nil {
			return nil, false, &syntax.Error{Code: syntax.ErrLarge, Expr: pattern}
		}
	}
	anchorToLines(tree)
	return tree.Simplify(), multiline, nil
}

// perlClasses has what `\w`, `\d` and `\s` mean to ripgrep, Python and Rust, as the inside of a class.
// Package syntax takes them for ASCII.
var perlClasses = map[string]string{
	`\w`: `\x{200C}\x{200D}\pL\pM\p{Nd}\p{Nl}\p{Pc}`,
	`\d`: `\p{Nd}`,
	`\s`: `\t-\r\x{85}\pZ`,
}

var wordBounds = sync.OnceValue(func() []rune { return boundsOf("[" + perlClasses[`\w`] + "]") })

func boundsOf(class string) []rune {
	re, _ := syntax.Parse(class, syntax.Perl) // made from perlClasses
	return re.Rune
}

var (
	perlClass         = lazy.Regexp(`\\[wdsWDS]`)
	tokenOutsideClass = lazy.Regexp(`^(?s:\\Q.*?(?:\\E|$)|\\.|\[\^?\]?|.)`)
	tokenInsideClass  = lazy.Regexp(`^(?s:\[:\^?[a-z]+:\]|\\.|.)`)
)

// widen spells out the perlClasses of a valid regex. It also reports a `\n` that is not in a negated
// class, which the tree cannot show: there `[\s\n]` and `(\s|\n)` are just `\s`.
func widen(pattern string) (wide string, namesBreak bool) {
	var out strings.Builder
	tokens, negated := tokenOutsideClass(), false
	for pattern != "" {
		token, inside := tokens.FindString(pattern), tokens == tokenInsideClass()
		pattern = pattern[len(token):]
		members, isPerl := perlClasses[strings.ToLower(token)]
		_, positive := perlClasses[token]
		switch {
		case !inside && token[0] == '[':
			tokens, negated = tokenInsideClass(), strings.HasPrefix(token, "[^")
		case inside && token == "]":
			tokens, negated = tokenOutsideClass(), false
		case token == `\n` || token == "\n":
			namesBreak = namesBreak || !negated
		case positive && inside:
			token = members
		case positive:
			token = "[" + members + "]"
		case isPerl && inside:
			token = spellBounds(boundsOf("[^" + members + "]"))
		case isPerl:
			token = "[^" + members + "]"
		}
		out.WriteString(token)
	}
	return out.String(), namesBreak
}

func spellBounds(bounds []rune) string {
	var out strings.Builder
	for pair := range slices.Chunk(bounds, 2) {
		fmt.Fprintf(&out, `\x{%X}-\x{%X}`, pair[0], pair[1])
	}
	return out.String()
}

// anchorToLines makes `\A` and `\z` mean `^` and `$`, since lines are judged apart from their file.
func anchorToLines(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpBeginText:
		re.Op = syntax.OpBeginLine
	case syntax.OpEndText:
		re.Op = syntax.OpEndLine
	}
	for _, sub := range re.Sub {
		anchorToLines(sub)
	}
}

func hasNode(re *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return hasNode(sub, is) })
}

// breaksLine reports whether re asks for a line break, as `\x0A`, `(?s).` and `[\s\S]` do.
// Classes such as `\s` and `[^x]` merely allow one.
func breaksLine(re *syntax.Regexp) bool {
	if re.Op == syntax.OpCharClass {
		return slices.Equal(re.Rune, []rune("\n\n\r\r")) || slices.Equal(re.Rune, []rune{0, unicode.MaxRune})
	}
	return allowsBreak(re)
}

func allowsBreak(re *syntax.Regexp) bool {
	return re.Op == syntax.OpAnyChar ||
		re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n') ||
		re.Op == syntax.OpCharClass && within(re.Rune, '\n')
}

func namesCR(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\r')
}

func testsWords(re *syntax.Regexp) bool {
	return re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary
}

// opening returns a regex that matches the start of every match of re, within its first line.
func opening(re *syntax.Regexp) *syntax.Regexp {
	crosses := func(re *syntax.Regexp) bool { return hasNode(re, allowsBreak) }
	if !crosses(re) {
		return re
	}
	part := &syntax.Regexp{Op: re.Op, Flags: re.Flags}
	switch re.Op {
	case syntax.OpLiteral:
		part.Rune = re.Rune[:slices.Index(re.Rune, '\n')]
	case syntax.OpCapture, syntax.OpPlus:
		return opening(re.Sub[0])
	case syntax.OpConcat:
		i := slices.IndexFunc(re.Sub, crosses)
		part.Sub = append(slices.Clone(re.Sub[:i]), opening(re.Sub[i]))
	case syntax.OpAlternate:
		for _, branch := range re.Sub {
			part.Sub = append(part.Sub, opening(branch))
		}
	default:
		part.Op = syntax.OpEmptyMatch
	}
	return part
}

// reversed returns a regex that matches what re does, read from the end.
func reversed(re *syntax.Regexp) *syntax.Regexp {
	back := &syntax.Regexp{Op: re.Op, Flags: re.Flags, Rune: re.Rune}
	switch re.Op {
	case syntax.OpLiteral:
		back.Rune = slices.Clone(re.Rune)
		slices.Reverse(back.Rune)
	case syntax.OpBeginLine:
		back.Op = syntax.OpEndLine
	case syntax.OpEndLine:
		back.Op = syntax.OpBeginLine
	}
	for _, sub := range slices.Backward(re.Sub) {
		back.Sub = append(back.Sub, reversed(sub))
	}
	return back
}
