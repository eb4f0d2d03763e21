package guard

import (
	"slices"
	"strings"

	"squiggle/internal/guard/shell"
)

// Stash says what a line does first with git's stash: put changes away, or bring them back.
func Stash(line string) (pushes, pops bool) {
	if !strings.Contains(line, "stash") {
		return false, false
	}
	for _, command := range shell.Written(line) {
		words := append(strings.Fields(command), "push")
		i := slices.Index(words, "stash")
		if i < 0 || !slices.Contains(words[:i], "git") {
			continue
		}
		switch verb := words[i+1]; {
		case shell.Among(verb, "pop apply branch"):
			return false, true
		case shell.Among(verb, "push save") || strings.HasPrefix(verb, "-"):
			return true, false
		}
	}
	return false, false
}
