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
	for word := range strings.FieldsSeq(text) {
		choices := shell.Braces(strings.Trim(word, `"'`))
		if len(p.words) == 0 && strings.Index(word, "=") > 0 {
			p.variables = append(p.variables, choices)
		} else {
			p.words = append(p.words, choices)
		}
	}
	return p
}

// matchesCommand compares the first word with the program's bare name, or with its path if the pattern has one.
func (p wordPattern) matchesCommand(c *shell.Command, args []string) bool {
	if len(p.words) == 0 {
		return false
	}
	isProgram := func(choice string) bool {
		if strings.Contains(choice, "/") {
			return shell.Match(path.Clean(choice), path.Clean(args[0]))
		}
		return shell.Match(choice, shell.Program(args[0]))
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

func matchesAny(choices []string, word string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool {
		if strings.Contains(choice, `\*`) { // a star as text, for which a byte stands that no word has
			return shell.Match(strings.ReplaceAll(choice, `\*`, "\x00"), strings.ReplaceAll(word, "*", "\x00"))
		}
		return shell.Match(choice, word)
	})
}

// matchesWords matches a list against a pattern in which a lone star stands for any number of words.
func matchesWords(pattern [][]string, words []string) bool {
	p, i, lastStar, resume := 0, 0, -1, 0
	for i < len(words) {
		switch {
		case p < len(pattern) && isAnyWords(pattern[p]):
			lastStar, resume = p, i
			p++
		case p < len(pattern) && matchesAny(pattern[p], words[i]):
			p, i = p+1, i+1
		case lastStar >= 0:
			resume++
			p, i = lastStar+1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(choices []string) bool { return !isAnyWords(choices) })
}
