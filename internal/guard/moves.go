package guard

import (
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/guard/shell"
)

// Moves reports whether a line may bring in work from out of sight, so that the files it makes are not the agent's to lose.
func Moves(line string) bool {
	names := func(text string) bool {
		words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
		return slices.ContainsFunc(words, func(word string) bool { return shell.Among(word, "mv stash rename") })
	}
	return names(line) && slices.ContainsFunc(shell.Written(line), func(command string) bool {
		program, _, _ := strings.Cut(command, " ")
		return !shell.Among(program, "echo printf cat tee touch mkdir") && names(command)
	})
}
