// Package read shows a file as numbered lines, as one declaration or as an outline.
// Every answer has a budget, and says how to go on where it cuts.
//
// The text of an error is a whole message for the model. Whether a path may be read is for the
// caller to decide.
package read

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
	"squiggle/lint"
)

// budget is the most bytes of lines or outline in one answer.
const budget = 30_000

// A Query says which part of a file to show. Symbol wins over Outline, and both over Limit.
type Query struct {
	Offset, Limit int // the first line, from 1, and how many; 0 for the start and the default
	Symbol        string
	Outline       bool // from line Offset on
	// Server, if set, gives the file's declarations where its language has no outliner here.
	Server func() ([]lint.Declaration, error)
}

// File answers q for the file at the absolute path real, and calls it shown.
// The error for an absent file wraps fs.ErrNotExist.
func File(real, shown string, q Query) (string, error) {
	if q.Offset < 0 || q.Limit < 0 {
		return "", message.New("offset and limit cannot be negative").
			WithHelp("offset is the first line to show, counted from 1, and limit is how many")
	}
	text, err := load(real, shown)
	if err != nil {
		return "", err
	}
	doc := newDocument(shown, text)
	switch {
	case q.Symbol == "" && doc.lines == 0:
		return shown + " is empty", nil
	case q.Symbol == "" && q.Offset > doc.lines:
		return "", message.New("offset %d is past the end of %s, which has %s", q.Offset, shown, words.Count(doc.lines, "line")).
			WithHelp("offset: %d shows its end", max(1, doc.lines-49))
	case q.Symbol == "" && !q.Outline:
		return doc.showRange(max(q.Offset, 1), q.Limit), nil
	}
	o, err := doc.outline(real, text, q.Server)
	if err != nil {
		return "", doc.noOutline(q.Symbol, err)
	}
	if q.Symbol != "" {
		return doc.showSymbol(o, strings.TrimSpace(q.Symbol))
	}
	return doc.showOutline(o, q.Offset), nil
}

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
