package redact

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

var (
	// setting matches a name and its value, which is quoted or runs to the end of its line. Yarn puts only a space between the two.
	setting = lazy.Regexp(`(?m)([\w-]+)(?:["']?[ \t]*[:=][ \t]*|" +)` +
		`(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'` + "`" + `]\S*)[ \t\r]*(?:[ \t][#;].*)?$)`)
	// reference matches a value that says where a credential is kept, or that one is still to be filled in.
	reference = lazy.Regexp(`(?i)^(?:\[|[|>][+-]?$|!\w+$|%\w+%$|arn:|enc\[|[\w+]+://|env[:.(]|var\.|your[\W_]|` +
		`(?:x+|todo|change[_-]?me|replace[_-]?me|yes|no|on|off|enabled|disabled)$)|\$\{|\$\(|\.(?:json|ya?ml|pem|key|txt)$`)
)

// Credentials gives the secrets of a file that holds settings and no code. There, any literal value of a sensitive name is one.
func Credentials(text string) []string {
	var found []string
	for at := 0; at < len(text); {
		m := setting().FindStringSubmatchIndex(text[at:])
		if m == nil {
			break
		}
		kind, value := secrecyOf(text[at+m[2]:at+m[3]]), lastGroup(text[at:], m)
		if m[8] >= 0 && text[at+m[3]] == '"' { // in JSON, only a string can be one
			kind = nothing
		}
		if kind == password && len(value) >= 3 || kind == perhaps && len(value) >= 6 ||
			kind == hardly && len(value) >= 12 && has(value, isDigit) && !strings.Contains(value, "/") {
			found = append(found, value)
		}
		at += m[3] // the value may hold a setting, as in //host:4873/:_authToken=x
	}
	return slices.DeleteFunc(append(found, Secrets(text)...), IsPlaceholder)
}

// IsPlaceholder reports whether a setting's value is only a way to get a credential, such as ${NPM_TOKEN}.
func IsPlaceholder(value string) bool { return isPlaceholder(value) || reference().MatchString(value) }

// lastGroup gives the last group that took part in a match.
func lastGroup(text string, m []int) string {
	for m[len(m)-1] < 0 {
		m = m[:len(m)-2]
	}
	return text[m[len(m)-2]:m[len(m)-1]]
}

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
