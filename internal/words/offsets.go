package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Offsets finds a phrase in a text wherever it neither starts nor ends inside a name or number.
func Offsets(text, phrase string) (offsets []int) {
	inName := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	splits := func(at int) bool {
		return inName(utf8.DecodeLastRuneInString(text[:at])) && inName(utf8.DecodeRuneInString(text[at:]))
	}
	for at := 0; phrase != ""; at += len(phrase) {
		i := strings.Index(text[at:], phrase)
		if i < 0 {
			break
		}
		at += i
		if !splits(at) && !splits(at+len(phrase)) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}
