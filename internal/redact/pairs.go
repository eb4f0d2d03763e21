package redact

import "strings"

// Parts of the patterns below. Before a line can stand a file's name, a number or a diff's mark, and it may all be within quoted text.
const (
	pairQuote = `(?:\\*["'])?`
	pairSign  = pairQuote + `[ \t]*[:=][ \t]*`
	pairName  = `(?:[Nn]ame|[Kk]ey)` + pairSign + pairQuote + `([\w.-]+)` + pairQuote
	lineBreak = `[ \t,]*(?:\r?\n|(?:\\+r)?\\+n)`
	margin    = `(?:\S*[ \t]+|[ \t]*\d+[\t→][ \t]*)?`
	valueKey  = pairQuote + `(?:Parameter)?`
)

var (
	valueSign = lazy(`^` + pairSign)
	// nameAbove matches up to the word "value". In a diff, the earlier value comes between.
	nameAbove = lazy(pairName + `(?:[ \t,]+|` + lineBreak + `(?:-[^\n]*alue[^\n]*\n)?` + margin + `)` + valueKey + `$`)
	// An entry that has its value first starts with it, and the name follows with no dash of its own.
	startsEntry = lazy(`(?:- |\{\s*)` + valueKey + `$`)
	nameBelow   = lazy(`^` + pairQuote + `(?:[ \t,]+|` + lineBreak + `[+ \t]*)` + valueKey + pairName)
)

// pairReach is how far from a value its name is looked for.
const pairReach = 300

// paired finds the values of entries that have a sensitive name in a field of its own, as the variables of a Kubernetes container do.
func paired(text string) (found []span) {
	for at := 1; at < len(text); {
		i := strings.Index(text[at:], "alue")
		if i < 0 {
			break
		}
		before := text[max(0, at+i-1-pairReach) : at+i-1]
		at += i + len("alue")
		sign := valueSign().FindString(text[at:min(len(text), at+pairReach)])
		if sign == "" {
			continue
		}
		value, quoted := valueAt(text, at+len(sign), true)
		if !quoted { // YAML's may have any mark, but one in braces ends with them
			inWord := func(c byte) bool { return c > ' ' && c != '\\' && !isQuote(c) }
			value.end = skip(text[:min(len(text), at+longestValue)], value.start, inWord)
			value.end = value.start + len(strings.TrimRight(text[value.start:value.end], ",}]"))
		}
		name := nameAbove().FindStringSubmatch(before)
		if startsEntry().MatchString(before) {
			name = nameBelow().FindStringSubmatch(text[value.end:min(len(text), value.end+pairReach)])
		}
		if name == nil {
			continue
		}
		word := text[value.start:value.end]
		isCode := !quoted && (isExpression(word) || strings.ContainsAny(name[0], `"'`) && !strings.Contains(name[0], "\n"))
		if kind := secrecyOf(name[1]); kind != nothing && !isCode && isSecret(word, kind, true, true) {
			found, at = append(found, value), value.end
		}
	}
	return found
}
