package guard

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/shell"
)

// A wordPattern matches a list of words. Each of its words is a set of alternatives, in which "*" is any text.
type wordPattern struct {
	variables [][]string // the NAME=value words that it starts with
	words     [][]string
}

func newWordPattern(text string) (p wordPattern) {
	for word := range fieldsOf(text) {
		choices := alternatives(strings.Trim(word, `"'`))
		if len(p.words) == 0 && strings.Index(word, "=") > 0 {
			p.variables = append(p.variables, choices)
		} else {
			p.words = append(p.words, choices)
		}
	}
	return p
}

// maxAlternatives bounds what one word expands to.
const maxAlternatives = 1000

// alternatives expands each {a,b} of a word. Braces with no comma between them are text.
func alternatives(word string) []string {
	before, rest, _ := strings.Cut(word, "{")
	inner, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(inner, ",") {
		return []string{word}
	}
	var all []string
	for _, end := range alternatives(after) {
		for choice := range strings.SplitSeq(inner, ",") {
			if len(all) < maxAlternatives {
				all = append(all, before+choice+end)
			}
		}
	}
	return all
}

// matchesCommand compares the first word with the program's bare name, or with its path if the pattern has one.
func (p wordPattern) matchesCommand(c *shell.Command, args []string) bool {
	if len(p.words) == 0 {
		return false
	}
	isProgram := func(choice string) bool {
		if strings.Contains(choice, "/") {
			return matchesWord(path.Clean(choice), path.Clean(args[0]))
		}
		return matchesWord(choice, shell.Program(args[0]))
	}
	if isAnyWords(p.words[0]) {
		return matchesWords(p.words, slices.Concat([]string{shell.Program(args[0])}, args[1:])) && p.isSet(c)
	}
	return slices.ContainsFunc(p.words[0], isProgram) && matchesWords(p.words[1:], args[1:]) && p.isSet(c)
}

// isSet reports whether the line has set each of the pattern's variables.
func (p wordPattern) isSet(c *shell.Command) bool {
	return !slices.ContainsFunc(p.variables, func(choices []string) bool {
		return !slices.ContainsFunc(c.Variables(), func(pair string) bool { return matchesAny(choices, pair) })
	})
}

func isAnyWords(choices []string) bool { return len(choices) == 1 && choices[0] == "*" }

func matchesWords(pattern [][]string, words []string) bool {
	return wildcard(pattern, words, isAnyWords, matchesAny)
}

func matchesAny(choices []string, word string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return matchesWord(choice, word) })
}

func matchesWord(pattern, word string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == word
	}
	return wildcard([]byte(pattern), []byte(word), func(p byte) bool { return p == '*' }, func(a, b byte) bool { return a == b })
}

// wildcard matches a list against a pattern in which a star stands for any number of items.
func wildcard[P, T any](pattern []P, items []T, isStar func(P) bool, same func(P, T) bool) bool {
	p, i, lastStar, resume := 0, 0, -1, 0
	for i < len(items) {
		switch {
		case p < len(pattern) && isStar(pattern[p]):
			lastStar, resume = p, i
			p++
		case p < len(pattern) && same(pattern[p], items[i]):
			p, i = p+1, i+1
		case lastStar >= 0:
			resume++
			p, i = lastStar+1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(item P) bool { return !isStar(item) })
}
