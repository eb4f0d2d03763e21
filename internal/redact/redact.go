// Package redact takes secrets out of text before it is stored.
//
// A secret is known by its shape, as with the keys of well-known services, or by
// its place: after a sensitive name or option, in a URL, or in a private key's armour.
// Colour codes hide nothing.
// Nothing is taken for looking random alone, since hashes, ids and checksums do too.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// Text replaces each secret in a text with Mark. It keeps the number of lines, and takes time in proportion to the text.
func Text(text string) string {
	plain, origins := uncoloured(text)
	found := find(plain)
	if len(found) == 0 {
		return text
	}
	if origins != nil {
		for i, s := range found {
			found[i] = span{origins[s.start], origins[s.end-1] + 1}
		}
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, s := range found {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mark)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// Secrets gives what Text would take out.
func Secrets(text string) (secrets []string) {
	text = Plain(text)
	for _, s := range find(text) {
		secrets = append(secrets, text[s.start:s.end])
	}
	return secrets
}

func find(text string) []span {
	return slices.Concat(shaped(text), privateKeys(text), keyTails(text), assigned(text), paired(text), near(text), placed(text))
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isName(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// skip gives the first index from at whose byte is not in a class.
func skip(text string, at int, class func(byte) bool) int {
	for at < len(text) && class(text[at]) {
		at++
	}
	return at
}

// skipBack gives the start of the run of a class that ends before at.
func skipBack(text string, at int, class func(byte) bool) int {
	for at > 0 && class(text[at-1]) {
		at--
	}
	return at
}

// turns counts the places where a byte of one class follows one of another.
func turns(text string, from, to func(byte) bool) (n int) {
	for i := 1; i < len(text); i++ {
		if from(text[i-1]) && to(text[i]) {
			n++
		}
	}
	return n
}

func has(text string, class func(byte) bool) bool {
	return skip(text, 0, func(c byte) bool { return !class(c) }) < len(text)
}

// colourCode matches a terminal's control sequence, also as quoted text spells it.
var colourCode = lazy.Regexp(`(?:\x1b|\\+(?:u001[bB]|x1[bB]|033))(?:\[[0-9;:?]*[A-Za-z]|\(B)`)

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
