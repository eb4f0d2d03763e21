package redact

import (
	"slices"
	"strings"
)

var (
	// setting matches a name and its value, which is quoted or runs to the end of its line. Yarn puts only a space between the two.
	setting = lazy(`(?m)([\w-]+)(?:["']?[ \t]*[:=][ \t]*|" +)` +
		`(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'` + "`" + `]\S*)[ \t\r]*(?:[ \t][#;].*)?$)`)
	// reference matches a value that says where a credential is kept, or that one is still to be filled in.
	reference = lazy(`(?i)^(?:\[|[|>][+-]?$|!\w+$|%\w+%$|arn:|enc\[|[\w+]+://|env[:.(]|var\.|your[\W_]|` +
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
