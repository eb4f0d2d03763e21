package config

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/lazy"
	"squiggle/internal/tomlfile"
)

// A table is a header and the keys under it. The top of the file is a table with no name.
type table struct {
	name   string
	line   int
	repeat bool // written with double brackets
	fields []field
}

// A field is a key and its value. The items of a list are fields with no key.
type field = tomlfile.Node

// header matches a line that is meant to start a table, even with a bracket missing.
var header = lazy.Regexp(`^\s*\[\[?\s*[\w.-]+\s*\]{0,2}\s*(#.*)?\n?$`)

// assignment matches a line that is meant to start a key.
var assignment = lazy.Regexp(`^[\s\x{a0}]*[\w.-]+[\s\x{a0}]*=`)

// readTables reads TOML. If it has a syntax error, each table is read on its own. An entry
// in error is left out, since half of one could mean too much. Elsewhere, only the key is.
func readTables(text string) (tables []table, problems []problem) {
	if tables, failure := readPart(text, 1); failure == nil {
		return tables, nil
	}
	for line, part := range split(text, 1, header()) {
		read, failure := readPart(part, line)
		last := &read[len(read)-1]
		switch {
		case failure == nil:
		case slices.Contains(sections, last.name) || last.name == "" && !strings.HasPrefix(strings.TrimSpace(part), "["):
			var faults []problem
			last.fields, faults = readKeys(part, line)
			problems = append(problems, faults...)
		case last.name == "":
			problems = append(problems, problem{failure.line, failure.text + "; this table is left out"})
		default:
			problems = append(problems, problem{failure.line, failure.text + "; this " + last.name + " is left out"})
			read = read[:len(read)-1]
		}
		tables = append(tables, read...)
	}
	return tables, problems
}

// readKeys reads each key of one table on its own.
func readKeys(text string, firstLine int) (fields []field, problems []problem) {
	for line, part := range split(text, firstLine, assignment()) {
		read, failure := readPart(part, line)
		fields = append(fields, read[len(read)-1].fields...)
		if failure != nil {
			problems = append(problems, problem{failure.line,
				failure.text + "; the lines from there to the next key or table are left out"})
		}
	}
	return fields, problems
}

// split cuts a text before each line that matches, and yields the parts with the numbers of their first lines.
func split(text string, firstLine int, starts *regexp.Regexp) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		lines := slices.Collect(strings.Lines(text))
		for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
			for end < len(lines) && !starts.MatchString(lines[end]) {
				end++
			}
			if !yield(firstLine+start, strings.Join(lines[start:end], "")) {
				return
			}
		}
	}
}

// readPart returns the tables up to the first error. There is always the one with no name.
func readPart(text string, firstLine int) ([]table, *problem) {
	nodes, err := tomlfile.Parse(text, firstLine)
	tables := []table{{line: firstLine}}
	for _, n := range nodes {
		switch last := &tables[len(tables)-1]; n.Kind {
		case unstable.Comment:
		case unstable.Table, unstable.ArrayTable:
			tables = append(tables, table{name: n.Key, line: n.Line, repeat: n.Kind == unstable.ArrayTable})
		default:
			last.fields = append(last.fields, n)
		}
	}
	if err == nil {
		return tables, nil
	}
	failure := problem{err.Line, "this is not valid TOML (" + err.Message + ")"}
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:err.Offset], '\n')+1:], "\n")
	if strings.Contains(err.Message, "escape") {
		failure.text += "; text in 'single quotes' keeps its backslashes"
	} else if strings.ContainsAny(line, "\u00a0“”‘’") {
		failure.text += "; the line has a no-break space or a curly quote"
	}
	return tables, &failure
}
