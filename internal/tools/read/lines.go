package read

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"squiggle/internal/words"
)

const (
	defaultLimit = 2000 // lines
	maxLineBytes = 2000
)

// A document is a file's text under the name that the model knows it by.
type document struct {
	name  string
	text  []byte
	lines int
}

func newDocument(name string, text []byte) document {
	lines := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		lines++
	}
	return document{name, text, lines}
}

// showRange shows limit lines from first on, which must be a line of d.
func (d document) showRange(first, limit int) string {
	if limit == 0 {
		limit = defaultLimit
	}
	out, last := d.numbered(first, first-1+min(limit, d.lines))
	if last < d.lines {
		out += fmt.Sprintf("\nnote: shown are lines %d-%d of %d\nhelp: offset: %d goes on", first, last, d.lines, last+1)
	}
	return out
}

// numbered prints the lines from first to last, or as many as fit, and returns the last one printed.
func (d document) numbered(first, last int) (out string, printed int) {
	var rows []string
	number, size, clipped, firstClipped := 0, 0, 0, 0
	for line := range bytes.Lines(d.text) {
		number++
		if number < first {
			continue
		}
		if number > last || size > budget {
			break
		}
		line = trimEnding(line)
		row := fmt.Sprintf("%d\t%s", number, clip(line, maxLineBytes))
		if len(line) > maxLineBytes {
			clipped++
			if clipped == 1 {
				firstClipped = number
			}
		}
		rows, size, printed = append(rows, row), size+len(row)+1, number
	}
	if clipped > 0 {
		rows = append(rows, fmt.Sprintf("note: %s clipped, the first at %s:%d; search_code shows the part of a line around a match",
			words.Count(clipped, "long line"), d.name, firstClipped))
	}
	return strings.Join(rows, "\n"), printed
}

func trimEnding(line []byte) []byte {
	if line, ok := bytes.CutSuffix(line, []byte("\n")); ok {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return line
}

// clip keeps at most width bytes of line, and counts the rest.
func clip(line []byte, width int) string {
	if len(line) <= width {
		return string(line)
	}
	for width > 0 && !utf8.RuneStart(line[width]) {
		width--
	}
	return fmt.Sprintf("%s[… %s]", line[:width], words.Count(utf8.RuneCount(line[width:]), "more character"))
}
