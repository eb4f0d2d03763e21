package redact

import (
	"slices"
	"strings"
)

var (
	// typeWords are what stands after `password:` in a declaration or a schema.
	typeWords = strings.Fields("boolean number object unknown symbol bigint bytearray varchar optional hidden")
	// variableWords are in the name of a variable that holds a password.
	variableWords = strings.Fields("pass pwd hash crypt plain")
)

// isPlainSetting reports whether an unquoted word is the value in a line of YAML or of an INI file. The sign is
// at an index. Code can have the same line, so the word and the lines around it must be unlike code's.
func isPlainSetting(text string, sign int, value span) bool {
	word := text[value.start:value.end]
	if len(word) < 6 || has(word, func(c byte) bool { return !isLower(c) && c != '-' }) || isPlaceholder(word) ||
		slices.Contains(typeWords, word) ||
		slices.ContainsFunc(variableWords, func(part string) bool { return strings.Contains(word, part) }) {
		return false
	}
	// Before the name there may be a line number, or the mark of a diff or a list.
	isMargin := func(c byte) bool { return isBlank(c) || isDigit(c) || strings.IndexByte("+-:|", c) >= 0 }
	name := skipBack(text, skipBack(text, sign, isBlank), func(c byte) bool { return isName(c) || c == '.' })
	start, end := skipBack(text, name, isMargin), skip(text, value.end, func(c byte) bool { return isBlank(c) || c == '\r' })
	if start > 0 && text[start-1] != '\n' || end < len(text) && text[end] != '\n' && text[end] != '#' {
		return false
	}
	if text[sign] == '=' {
		return name-start <= 1 && !strings.Contains(text[name:sign], ".") // an assignment in code is mostly indented
	}
	// The last field of a literal, or the last argument, has no comma of its own.
	above := skipBack(text, start, func(c byte) bool { return c <= ' ' })
	below := skip(text, end, func(c byte) bool { return c <= ' ' || isMargin(c) })
	return text[sign] == ':' && value.start > sign+1 &&
		(above == 0 || strings.IndexByte(",({", text[above-1]) < 0) && (below == len(text) || strings.IndexByte(")}", text[below]) < 0)
}
