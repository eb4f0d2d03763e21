package redact

import (
	"slices"
	"strings"
)

// colourCode matches a terminal's control sequence, also as quoted text spells it.
var colourCode = lazy(`(?:\x1b|\\+(?:u001[bB]|x1[bB]|033))(?:\[[0-9;:?]*[A-Za-z]|\(B)`)

// Plain takes colour codes out of a text.
func Plain(text string) string {
	plain, _ := uncoloured(text)
	return plain
}

// uncoloured also gives the index in text of each byte that is left, or nil if all are.
func uncoloured(text string) (plain string, origins []int) {
	if !slices.ContainsFunc([]string{"\x1b", "1b[", "1B[", "033["}, func(hint string) bool { return strings.Contains(text, hint) }) {
		return text, nil
	}
	var out strings.Builder
	done := 0
	for _, code := range append(colourCode().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		out.WriteString(text[done:code[0]])
		for ; done < code[0]; done++ {
			origins = append(origins, done)
		}
		done = code[1]
	}
	return out.String(), origins
}
