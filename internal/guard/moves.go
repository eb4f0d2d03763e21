package guard

import (
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/access"
	"squiggle/internal/guard/shell"
)

// Moves reports whether a line may bring in work from out of sight, so that the files it makes are not the agent's to lose.
func Moves(line string) bool {
	names := func(text string) bool {
		words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
		return slices.ContainsFunc(words, func(word string) bool { return shell.Among(word, "mv stash rename") })
	}
	secret := func(word string) bool { return access.Secret(strings.Trim(word, `"';&|()<>`)) }
	if !names(line) && !slices.ContainsFunc(strings.Fields(line), secret) {
		return false
	}
	return slices.ContainsFunc(shell.Written(line), func(command string) bool {
		words := strings.Fields(command)
		if len(words) > 2 && shell.Among(words[0], "cp rsync install ln") && slices.ContainsFunc(words[1:len(words)-1], secret) {
			return true // the copy of a secret may become the only one
		}
		return len(words) > 0 && !shell.Among(words[0], "echo printf cat tee touch mkdir") && names(command)
	})
}
