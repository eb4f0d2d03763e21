package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Match matches a whole text against a pattern in which * is any text, and nothing else is special.
func Match(pattern, text string) bool {
	first, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, first)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		var piece string
		piece, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, piece)
		}
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
	}
}

// maxAlternatives bounds what Braces gives.
const maxAlternatives = 1000

// Braces expands a word's braces as the shell does. It returns nil if there would be too many words.
func Braces(text string) (all []string) {
	if !strings.Contains(text, "{") {
		return []string{text}
	}
	word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
	syntax.SplitBraces(word)
	for choice, err := range expand.BracesSeq(nil, word) {
		if err != nil || len(all) == maxAlternatives {
			return nil
		}
		all = append(all, choice.Lit())
	}
	return all
}
