package shell

import "strings"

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

// Braces expands each {a,b} of a word. Braces with no comma between them are text. It returns nil if there would be too many words.
func Braces(word string) (all []string) {
	for open := 0; open < len(word); open++ {
		if word[open] == '\\' {
			open++
			continue
		}
		if word[open] != '{' {
			continue
		}
		choices, rest := SplitCommas(word[open+1:])
		if len(choices) < 2 || rest == "" {
			continue
		}
		for _, choice := range choices {
			more := Braces(word[:open] + choice + rest[1:])
			all = append(all, more...)
			if more == nil || len(all) > maxAlternatives {
				return nil
			}
		}
		return all
	}
	return []string{word}
}

// SplitCommas splits a text at the commas that are outside braces. It stops at a } that closes nothing, where rest starts.
func SplitCommas(text string) (parts []string, rest string) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && strings.IndexAny(text[i+1:], `{}\`) == 0:
			i++
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return append(parts, text[start:i]), text[i:]
		case c == '}':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:]), ""
}
