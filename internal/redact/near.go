package redact

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// near finds a secret that follows its name with no sign of assignment: in prose, as an argument, or as a default.
// Little ties the two together there, so the value has to look like a secret too. It starts from
// the values, since few words have both a digit and a letter.
func near(text string) (found []span) {
	for at := 0; at < len(text); at++ {
		if !isDigit(text[at]) {
			continue
		}
		word := span{skipBack(text, at, isKeyByte), skip(text, at, isKeyByte)}
		at = word.end
		afterEscape := strings.HasSuffix(text[:word.start], `\`) // which in quoted text starts a line
		if value := text[word.start:word.end]; afterEscape || len(value) < 6 || !has(value, isLetter) || isPlaceholder(value) {
			continue
		}
		kind, gap := nameNear(text, word.start)
		if kind == password && (strings.HasSuffix(gap, " is ") || strings.ContainsAny(gap, `"'`) && isQuote(text[word.start-1])) {
			whole := text[word.start:skip(text, word.end, func(c byte) bool { return c > ' ' && !isQuote(c) && c != '\\' })]
			at = word.start + len(strings.TrimRight(whole, ".,;:)"))
			if value := text[word.start:at]; len(value) >= 8 && !strings.ContainsAny(value, "-_./(") &&
				!strings.Contains(strings.ToLower(value), "pass") {
				found = append(found, span{word.start, at})
				continue
			}
		}
		if kind != nothing && isGenerated(text[word.start:word.end]) {
			found = append(found, word)
		}
	}
	return found
}

func isKeyByte(c byte) bool { return isName(c) || c == '+' }
func isQuote(c byte) bool   { return c == '"' || c == '\'' || c == '`' }

// isGenerated is a stricter looksRandom.
func isGenerated(value string) bool {
	return len(value) >= 20 && turns(value, isLetter, isDigit) >= 4 && strings.Count(value, "_") < 2
}

var (
	// linkWords can stand between a name and its value.
	linkWords = strings.Fields("is to value")
	// keyKinds make a secret of the word "key".
	keyKinds = strings.Fields("api access secret license")
	// publicEnds make a name that of something about a secret.
	publicEnds = strings.Fields("ID HASH SHA SHA256 DIGEST NAME UUID VERSION")
)

// nameNear judges the name that comes before an index on its line, and gives what lies between them.
func nameNear(text string, at int) (kind secrecy, gap string) {
	const widest = 96
	line := text[max(0, at-widest):at]
	before := func(at int) (word string, start int) {
		end := skipBack(line, at, func(c byte) bool { return strings.IndexByte(" \t\"'`\\,:?=|)]", c) >= 0 })
		start = skipBack(line, end, isName)
		return line[start:end], start
	}
	name, start := before(len(line))
	if slices.Contains(linkWords, name) {
		name, start = before(start)
	}
	gap = line[start+len(name):]
	if strings.EqualFold(name, "key") {
		if first, _ := before(start); slices.Contains(keyKinds, strings.ToLower(first)) ||
			gap == "=" && start > 0 && strings.IndexByte("?&", line[start-1]) >= 0 {
			return perhaps, gap
		}
	}
	// As in API_TOKEN_PROD.
	if i := strings.LastIndexByte(name, '_'); i > 0 && !has(name, isLower) && !slices.Contains(publicEnds, name[i+1:]) &&
		secrecyOf(name) == nothing {
		return min(secrecyOf(name[:i]), hardly), gap
	}
	return secrecyOf(name), gap
}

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
	valueSign = lazy.Regexp(`^` + pairSign)
	// nameAbove matches up to the word "value". In a diff, the earlier value comes between.
	nameAbove = lazy.Regexp(pairName + `(?:[ \t,]+|` + lineBreak + `(?:-[^\n]*alue[^\n]*\n)?` + margin + `)` + valueKey + `$`)
	// An entry that has its value first starts with it, and the name follows with no dash of its own.
	startsEntry = lazy.Regexp(`(?:- |\{\s*)` + valueKey + `$`)
	nameBelow   = lazy.Regexp(`^` + pairQuote + `(?:[ \t,]+|` + lineBreak + `[+ \t]*)` + valueKey + pairName)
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
