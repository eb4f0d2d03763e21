package edit

import (
	"strconv"
	"strings"

	"squiggle/internal/lazy"
)

// This file recognises what models put into an edit that was never in the file.

// numbered matches the start of a line as cat -n, grep -n and the hosts' read tools list it.
var numbered = lazy.Regexp(`^[ \t]*L?(\d+)(?:\t|→|: ?| ?[|│] ?|-|  ?|$)`)

// stripLineNumbers returns s without the numbers of a listing, if its lines count up by one.
// The first line may lack its number, since a selection often starts after it.
func stripLineNumbers(s string) (string, bool) {
	lines := strings.Split(s, "\n")
	found, next := 0, 0
	for i, line := range lines {
		m := numbered().FindStringSubmatch(line)
		if m == nil {
			if i > 0 && !isBlank(line) {
				return s, false
			}
			continue
		}
		n, err := strconv.Atoi(m[1])
		if err != nil || found > 0 && n != next {
			return s, false
		}
		// A lone number counts only with a separator that code would not have.
		if strings.ContainsAny(m[0][strings.Index(m[0], m[1]):], "\t→│") {
			found++
		}
		lines[i], found, next = line[len(m[0]):], found+1, n+1
	}
	if bare := strings.Join(lines, "\n"); found > 1 && !isBlank(bare) {
		return bare, true
	}
	return s, false
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, "'", "\\`", "`")

// unescape undoes one level of escaping too many.
func unescape(s string) (string, bool) {
	plain := unescaper.Replace(s)
	return plain, plain != s && !isBlank(plain)
}

const (
	commentOpen  = `(?://+|#+|--|;+|\{?/\*+|<!--)`
	commentClose = `(?:\*/\}?|-->)?`
	dots         = `(?:\.\.\.+|…)`
	omission     = `(?:rest of|remainder of|remaining|existing|unchanged|same as before|as before|omitted|` +
		`previous code|other (?:methods|functions|fields|cases|code))`
)

var (
	bareEllipsis = lazy.Regexp(`^` + commentOpen + `?\s*[(\[]?` + dots + `[)\]]?\s*` + commentClose + `$`)
	// A worded ellipsis has a space after its dots, which tells it from a spread such as ...existing.
	wordedEllipsis = lazy.Regexp(`(?i)^(?:` +
		commentOpen + `?\s*[(\[]?` + dots + `\s+(?:\w+\s+){0,3}[(\[]?(?:` + omission + `|rest)\b.{0,50}|` +
		commentOpen + `\s*[(\[]?(?:the |keep )?` + omission + `\b.{0,40}` + dots + `[)\]]?\s*` + commentClose + `|` +
		commentOpen + `\s*[(\[]?(?:the )?(?:rest|remainder)\b.{0,40}\b(?:unchanged|the same|as before|omitted)[.)\]]?\s*` + commentClose +
		`)$`)
)

func hasEllipsis(s string) bool { return strings.Contains(s, "...") || strings.Contains(s, "…") }

// isEllipsis reports whether a line may stand for code that was left out.
func isEllipsis(line string) bool {
	return bareEllipsis().MatchString(trim(line)) || wordedEllipsis().MatchString(trim(line))
}

// placeholder returns a line of the new text, such as "// ... rest unchanged", that stands for code
// which the edit would delete. Bare dots are code in Python, and an edit that only inserts deletes nothing.
func placeholder(e Edit) string {
	old, text := flatten(e.Old), flatten(e.New)
	if strings.Contains(text, old) {
		return ""
	}
	find := func(s string) string {
		for line := range strings.Lines(s) {
			line = strings.TrimSpace(line)
			bareComment := hasEllipsis(line) && strings.Trim(line, ".…()[]") != "" && bareEllipsis().MatchString(line)
			if len(line) < 2*quoteWidth && wordedEllipsis().MatchString(line) || bareComment && shrinks(old, text) {
				return line
			}
		}
		return ""
	}
	if line := find(text); line != "" && find(old) == "" {
		return line
	}
	return ""
}

func shrinks(old, text string) bool { return strings.Count(text, "\n") < strings.Count(old, "\n") }
