package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/words"
)

// synonyms are what other tools call our keys.
var synonyms = map[string]string{
	"files": "paths", "glob": "paths", "globs": "paths", "include": "paths",
	"regex": "pattern", "regexp": "pattern", "match": "pattern",
	"cmd": "command", "run": "command", "msg": "message", "hint": "help", "fix": "help",
	"name": "id", "id": "name", "import": "forbid_import",
}

// suggest names the word that was probably meant, or else all that are valid.
func suggest(word string, valid []string) string {
	if meant := nearest(word, valid); meant != "" {
		return fmt.Sprintf("the nearest valid spelling is %q", meant)
	}
	return "the valid ones are " + strings.Join(valid, ", ")
}

// nearest gives the valid word that is a typo away from another, or "".
func nearest(word string, valid []string) (best string) {
	word = strings.ToLower(word)
	if slices.Contains(valid, synonyms[word]) {
		return synonyms[word]
	}
	limit := min(1+len(word)/4, 3)
	for _, candidate := range valid {
		if d := words.Distance(word, candidate); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

// Visible escapes the characters that a terminal would act on, hide or reorder.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
