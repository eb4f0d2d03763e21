package guide

import (
	"slices"
	"strings"
)

// Front matter is read here, and not by a YAML library, because every value is text, and what people
// write for it is often not YAML or not text to YAML: `paths: **/*.go` is an alias,
// `- undefined: x` a mapping, and `description: Use when: ...` an error. The tests hold this
// reader to a library's reading of valid YAML.

// A field is a key at the top of the front matter, and its value, still unread.
type field struct {
	key  string // in lower case
	line int
	// first is the rest of the key's line, and more are the lines up to the next key.
	first string
	more  []string
}

var noFrontMatter = problem(1, "start the file with a line of ---, then description and triggers, then --- again", "it has no front matter")

func frontMatter(text string) (fields []field, fault *Problem) {
	opened, indent := 0, -1
	for number := 1; text != ""; number++ {
		var line string
		line, text = cutLine(text)
		content := strings.TrimLeft(line, " \t")
		depth := len(line) - len(content)
		switch {
		case opened == 0 && content == "":
		case opened == 0 && content != "---":
			return nil, noFrontMatter
		case opened == 0:
			opened = number
		case (content == "---" || content == "...") && depth <= max(indent, 0):
			return fields, nil
		case len(fields) > 0 && (content == "" || content[0] == '#' || depth > indent || isItem(content) || content[0] == ']'):
			last := &fields[len(fields)-1]
			last.more = append(last.more, line)
		case content == "" || content[0] == '#':
		default:
			key, value, ok := strings.Cut(content, ":")
			key = strings.ToLower(strings.Trim(key, `"' `+"\t"))
			if !ok || strings.ContainsAny(key, " \t") {
				return nil, problem(number, "indent it if it goes on from the line above, or end the front matter with --- before it", "this line is not `key: value`")
			}
			fields, indent = append(fields, field{key: key, line: number, first: strings.TrimLeft(value, " \t")}), depth
		}
	}
	if opened == 0 {
		return nil, noFrontMatter
	}
	return nil, problem(opened, "end it with a line of ---", "the front matter does not end")
}

// cutLine takes a line, however it ends, without the blanks at its end and with plain spaces for no-break ones.
func cutLine(text string) (line, rest string) {
	line = text
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		line, rest = text[:i], strings.TrimPrefix(strings.TrimPrefix(text[i:], "\r"), "\n")
	}
	return strings.TrimRight(strings.ReplaceAll(line, "\u00a0", " "), " \t"), rest
}

func isItem(content string) bool {
	return content == "-" || strings.HasPrefix(content, "- ") || strings.HasPrefix(content, "-\t")
}

// An item is one text of a value.
type item struct {
	text string
	line int
}

// start gives the value's lines from the first that has something on it, and that line's number.
func (f field) start() (lines []string, number int) {
	lines, number = append([]string{f.first}, f.more...), f.line
	for len(lines) > 0 && uncomment(lines[0]) == "" {
		lines, number = lines[1:], number+1
	}
	return lines, number
}

// text reads the value as one text. A # that starts a word stays, as in "see #12".
func (f field) text() (string, *Problem) {
	lines, number := f.start()
	if len(lines) == 0 {
		return "", nil
	}
	if isBlockHeader(lines[0]) {
		return strings.Join(lines[1:], " "), nil
	}
	whole := strings.TrimSpace(strings.Join(lines, "\n"))
	switch text, rest, ok := unquote(whole); {
	case ok && onlyComments(rest):
		return text, nil
	case !ok && isQuote(whole):
		return "", unclosedQuote(number)
	case whole[0] == '[' && !strings.Contains(whole, "]"):
		return "", unclosedList(number)
	case isNull(whole):
		return "", nil
	}
	text, _, _ := strings.Cut(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return uncomment(line) == "" }), " "), " # ")
	return text, nil
}

func unclosedList(line int) *Problem {
	return problem(line, "end the list with ]", "a list is not closed")
}

// list reads the value as a list. One text is a list of one, or with commas is split at them.
func (f field) list(commas bool) ([]item, *Problem) {
	lines, number := f.start()
	if len(lines) == 0 {
		return nil, nil
	}
	switch first := strings.TrimSpace(lines[0]); {
	case isItem(first):
		return blockList(lines, number)
	case first[0] == '[':
		return flowList(strings.TrimSpace(strings.Join(lines, "\n"))[1:], number, true)
	case isBlockHeader(first) && first[0] == '|':
		return literalList(lines[1:], number+1), nil
	case commas && isQuote(first):
		if items, fault := flowList(strings.Join(lines, "\n"), number, false); fault != nil || len(items) != 1 {
			return items, fault
		}
	}
	text, fault := scalar(lines, number)
	if fault != nil || text == "" {
		return nil, fault
	}
	if !commas {
		return []item{{text, number}}, nil
	}
	var items []item
	for _, part := range splitOutsideBraces(text) {
		if strings.TrimSpace(part) != "" {
			items = append(items, item{part, number})
		}
	}
	return items, nil
}

// literalList reads a block of text as one item for each line.
func literalList(lines []string, number int) (items []item) {
	for i, line := range lines {
		if uncomment(line) != "" {
			items = append(items, item{line, number + i})
		}
	}
	return items
}

func blockList(lines []string, number int) (items []item, fault *Problem) {
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && !isItem(strings.TrimSpace(lines[end])) {
			end++
		}
		lines[0] = strings.TrimSpace(lines[0])[1:]
		text, fault := scalar(lines[:end], number)
		if fault != nil {
			return nil, fault
		}
		if text != "" {
			items = append(items, item{text, number})
		}
		lines, number = lines[end:], number+end
	}
	return items, nil
}

// flowList reads items with commas between them, up to a ] if it is bracketed.
func flowList(text string, number int, bracketed bool) (items []item, fault *Problem) {
	opened := number
	for {
		rest := strings.TrimLeft(text, " \t,")
		var value string
		switch {
		case rest == "" && bracketed:
			return nil, unclosedList(opened)
		case rest == "":
			return items, nil
		case rest[0] == '\n':
			text, number = rest[1:], number+1
			continue
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			text = rest[len(comment):]
			continue
		case rest[0] == ']' && (!bracketed || !onlyComments(rest[1:])):
			return nil, problem(number, "put quotes around a text that has brackets", "something follows the end of a list")
		case rest[0] == ']':
			return items, nil
		case isQuote(rest):
			var ok bool
			if value, text, ok = unquote(rest); !ok {
				return nil, unclosedQuote(number)
			}
		default:
			end := plainEnd(rest)
			value, text = uncomment(rest[:end]), rest[end:]
		}
		if value != "" {
			items = append(items, item{value, number})
		}
		number += strings.Count(rest[:len(rest)-len(text)], "\n")
	}
}
