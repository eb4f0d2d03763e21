package guide

import "strings"

// A YAML library cannot read the front matter as a whole, because what users write there is often not YAML,
// or not text to YAML: `paths: **/*.go` is an alias, `- undefined: x` a mapping, and `description: Use when: ...`
// an error. So it is cut into keys and items here, and the library reads what is in quotes.

// A field is a key at the top of the front matter, in lower case, and its value.
type field struct {
	key   string
	line  int
	lines []string // from after the colon up to the next key
}

// A value is a text and the line on which it starts.
type value struct {
	raw  string
	line int
}

var noFrontMatter = problem(1, "start the file with a line of ---, then description and triggers, then --- again", "it has no front matter")

var plainBlanks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

func frontMatter(text string) (fields []field, fault *Problem) {
	opened, indent := 0, -1
	number := 0
	for line := range strings.Lines(plainBlanks.Replace(text)) {
		number, line = number+1, strings.TrimRight(line, " \t\n")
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
			last.lines = append(last.lines, line)
		case content == "" || content[0] == '#':
		default:
			key, rest, ok := strings.Cut(content, ":")
			key = strings.ToLower(strings.Trim(key, "\"' \t"))
			if !ok || strings.ContainsAny(key, " \t") {
				const help = "indent it if it goes on from the line above, or end the front matter with --- before it"
				return nil, problem(number, help, "this line is not `key: value`")
			}
			fields, indent = append(fields, field{key, number, []string{rest}}), depth
		}
	}
	if opened == 0 {
		return nil, noFrontMatter
	}
	return nil, problem(opened, "end it with a line of ---", "the front matter does not end")
}

func isItem(content string) bool {
	return content == "-" || strings.HasPrefix(content, "-") && strings.IndexAny(content[1:], " \t\n") == 0
}

// value gives the field's value from its first line that is neither empty nor a comment.
func (f field) value() value {
	for i, line := range f.lines {
		if plain(line, comment) != "" {
			return value{strings.TrimSpace(strings.Join(f.lines[i:], "\n")), f.line + i}
		}
	}
	return value{line: f.line}
}
