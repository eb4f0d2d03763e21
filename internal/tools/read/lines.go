package read

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/textfile"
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
	m, last := d.numbered(first, first-1+min(cmp.Or(limit, defaultLimit), d.lines))
	if last < d.lines {
		m = m.WithNote("shown are lines %d-%d of %d", first, last, d.lines).WithHelp("offset: %d goes on", last+1)
	}
	return m.Error()
}

// numbered prints the lines from first to last, or as many as fit, and returns the last one printed.
func (d document) numbered(first, last int) (m message.Message, printed int) {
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
		line = textfile.TrimEnding(line)
		row := fmt.Sprintf("%d\t%s", number, words.Window(line, 0, maxLineBytes))
		if len(line) > maxLineBytes {
			clipped, firstClipped = clipped+1, cmp.Or(firstClipped, number)
		}
		rows, size, printed = append(rows, row), size+len(row)+1, number
	}
	m.Text = strings.Join(rows, "\n")
	if clipped > 0 {
		m = m.WithNote("%s clipped, the first at %s:%d; search_code shows the part of a line around a match",
			words.Count(clipped, "long line"), d.name, firstClipped)
	}
	return m, printed
}
