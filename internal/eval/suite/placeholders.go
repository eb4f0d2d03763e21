package suite

import (
	"maps"
	"slices"
	"strings"
)

const (
	promptMark = "{prompt}"
	folderMark = "{suite}"
)

// misplacedPrompt finds a word that would mix the prompt with other text, as a shell's script does.
func misplacedPrompt(argv []string) (string, bool) {
	for _, word := range argv {
		before, after, found := strings.Cut(word, promptMark)
		option := strings.HasPrefix(before, "-") && strings.HasSuffix(before, "=") && !strings.Contains(before, " ")
		if found && (after != "" || before != "" && !option) {
			return word, true
		}
	}
	return "", false
}

// TakesPrompt reports whether the prompt is one of the command's words. If not, it goes to standard input.
func (a Arm) TakesPrompt() bool {
	return slices.ContainsFunc(a.Command, func(word string) bool { return strings.Contains(word, promptMark) })
}

// Fill replaces the placeholders in some words. What is put in is not looked at again.
func (a Arm) Fill(words []string, prompt string) (filled []string) {
	replacer := strings.NewReplacer(promptMark, prompt, folderMark, a.Folder)
	for _, word := range words {
		filled = append(filled, replacer.Replace(word))
	}
	return filled
}

// Environ gives the arm's variables.
func (a Arm) Environ() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		env = append(env, name+"="+strings.ReplaceAll(a.Env[name], folderMark, a.Folder))
	}
	return env
}

// Inputs are the paths beside the suite that the arm's commands name.
func (a Arm) Inputs() []string {
	words := slices.Concat(append([][]string{a.Command}, a.Setup...)...)
	return a.Fill(slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, folderMark) }), "")
}
