package guide

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"

	"go.yaml.in/yaml/v4"
)

// braces matches a glob's alternatives, with those inside them.
const braces = `\{(?:\{[^}\n]*\}|[^}\n])*\}`

var (
	// quoted matches the quoted text at the start, also in a word processor's quotes, and openQuote the start of one.
	quoted      = lazy.Regexp(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|“[^”]*”|‘[^’]*’)`)
	openQuote   = lazy.Regexp(`^["'“‘]`)
	blockHeader = lazy.Regexp(`^[|>][-+1-9]*(?:[ \t]+#.*)?(?:\n|$)`)
	lineBreak   = lazy.Regexp(`\s*\n\s*`)
	comment     = lazy.Regexp(`(?m)(?:^|[ \t])#.*`)
	// proseComment leaves a # that starts a word, as in "see #12".
	proseComment = lazy.Regexp(`(?m)(?:^[ \t]*#| # ).*`)
	// betweenCommas matches up to a comma that is not in a glob's braces.
	betweenCommas = lazy.Regexp(`(?:\\[{}\\]|` + braces + `|[^,])+`)
	// plainItem matches an unquoted item of a list in brackets. Brackets and braces in it are those of a glob.
	plainItem = lazy.Regexp(`^(?:#.*|(?: #.*|` + braces + `|\[[^\]\n]*\]|[^,\]\n])+)`)
)

// text reads a value as one text.
func (v value) text(comments lazy.Pattern) (string, *Problem) {
	text := strings.TrimSpace(v.raw)
	switch inQuotes, header := quoted().FindString(text), blockHeader().FindString(text); {
	case header != "":
		return strings.Join(strings.Fields(text[len(header):]), " "), nil
	case inQuotes == "" && openQuote().MatchString(text):
		return "", problem(v.line, "close it", "a quote is not closed")
	// With more after them, the quotes are part of the text, as in `"os" imported and not used`.
	case inQuotes != "" && plain(text[len(inQuotes):], comment) == "":
		return unquote(inQuotes), nil
	}
	text = plain(text, comments)
	if text == "~" || text == "null" {
		return "", nil
	}
	return text, nil
}

// plain gives a text as one line, without its comments.
func plain(text string, comments lazy.Pattern) string {
	if strings.ContainsAny(text, "#\n") {
		text = lineBreak().ReplaceAllString(comments().ReplaceAllString(text, ""), " ")
	}
	return strings.TrimSpace(text)
}

// unquote reads a quoted text as YAML. One that is not, such as "src\*.go", stands for what is between its quotes.
func unquote(text string) (value string) {
	runes := []rune(text)
	inner := string(runes[1 : len(runes)-1])
	if !strings.ContainsAny(inner, "\\'\n") {
		return inner
	}
	if (text[0] == '"' || text[0] == '\'') && yaml.Unmarshal([]byte(text), &value) == nil {
		return value
	}
	return lineBreak().ReplaceAllString(inner, " ")
}

// list reads a value as a list of texts. One text is a list of one, or with commas is split at them.
func (v value) list(commas bool) (items []value, fault *Problem) {
	parts, fault := v.parts(commas)
	splits := commas && len(parts) == 1 && !isItem(v.raw) && !strings.HasPrefix(v.raw, "[")
	for _, part := range parts {
		text, fault := part.text(comment)
		if fault != nil {
			return nil, fault
		}
		texts := []string{text}
		if splits {
			texts = betweenCommas().FindAllString(text, -1)
		}
		for _, text := range texts {
			if strings.TrimSpace(text) != "" {
				items = append(items, value{strings.TrimSpace(text), part.line})
			}
		}
	}
	return items, fault
}

// parts splits a list into its items, which are still unread.
func (v value) parts(commas bool) (parts []value, fault *Problem) {
	lines := strings.Split(v.raw, "\n")
	switch {
	case isItem(lines[0]):
		for i, line := range lines {
			if content := strings.TrimSpace(line); isItem(content) {
				parts = append(parts, value{content[1:], v.line + i})
			} else {
				parts[len(parts)-1].raw += "\n" + line
			}
		}
	case strings.HasPrefix(v.raw, "|") && blockHeader().MatchString(v.raw):
		for i, line := range lines[1:] {
			parts = append(parts, value{line, v.line + 1 + i})
		}
	case strings.HasPrefix(v.raw, "["):
		return flowList(v.raw[1:], v.line)
	case commas && openQuote().MatchString(v.raw):
		return flowList(v.raw+"\n]", v.line)
	default:
		return []value{v}, nil
	}
	return parts, nil
}

// flowList splits what follows a [ on a line.
func flowList(text string, opened int) (parts []value, fault *Problem) {
	for rest, line := text, opened; ; {
		trimmed := strings.TrimLeft(rest, " \t\n,")
		line += strings.Count(rest[:len(rest)-len(trimmed)], "\n")
		switch {
		case trimmed == "":
			return nil, unclosedList(opened)
		case trimmed[0] == ']' && plain(trimmed[1:], comment) != "":
			return nil, problem(line, "put quotes around a text that has brackets", "something follows the end of a list")
		case trimmed[0] == ']':
			return slices.DeleteFunc(parts, func(part value) bool { return part.raw[0] == '#' }), nil
		}
		part := quoted().FindString(trimmed)
		if part == "" {
			part = plainItem().FindString(trimmed)
		}
		parts = append(parts, value{part, line})
		rest, line = trimmed[len(part):], line+strings.Count(part, "\n")
	}
}

func unclosedList(line int) *Problem {
	return problem(line, "end the list with ]", "a list is not closed")
}
