package edit

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// A document is a file's text, together with the text as a model sees it: with "\n" for every line end.
// Unless a comment says otherwise, offsets are into flat and lines count from 0.
type document struct {
	name   string // as shown to the model
	text   string
	flat   string
	crlf   []int32 // offsets of the line ends that are CRLF in text
	starts []int32 // offsets of the lines; built on first use
}

// A span is a half-open range of bytes.
type span struct{ start, end int }

func newDocument(name, text string) *document {
	d := &document{name: name, text: text, flat: flatten(text)}
	if !strings.Contains(text, "\n") {
		d.flat = strings.ReplaceAll(text, "\r", "\n")
	}
	for from := 0; len(d.crlf) < len(text)-len(d.flat); {
		from += strings.Index(text[from:], "\r\n") + 2
		d.crlf = append(d.crlf, int32(from-2-len(d.crlf)))
	}
	return d
}

func flatten(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// textOffset converts an offset in flat to one in text. It never falls inside a CRLF.
func (d *document) textOffset(offset int) int {
	before, _ := slices.BinarySearch(d.crlf, int32(offset))
	return offset + before
}

func (d *document) flatOffset(textOffset int) int {
	return textOffset - sort.Search(len(d.crlf), func(i int) bool { return int(d.crlf[i])+i >= textOffset })
}

// lineEnd returns how the line at offset ends in text. A last line without an end takes that of the one before.
func (d *document) lineEnd(offset int) string {
	if d.flat == d.text {
		return "\n"
	}
	line := min(d.lineAt(offset), d.lineCount()-2)
	end := d.lineSpan(line).end
	return d.text[d.textOffset(end):d.textOffset(end+1)]
}

// lineCount counts the empty rest after a final line end as a line, as strings.Split does.
func (d *document) lineCount() int {
	if d.starts == nil {
		d.starts = make([]int32, 1, 1+strings.Count(d.flat, "\n"))
		for i := range len(d.flat) {
			if d.flat[i] == '\n' {
				d.starts = append(d.starts, int32(i+1))
			}
		}
	}
	return len(d.starts)
}

func (d *document) lineAt(offset int) int {
	return sort.Search(d.lineCount(), func(i int) bool { return int(d.starts[i]) > offset }) - 1
}

// lineSpan leaves out the line's end.
func (d *document) lineSpan(line int) span {
	if line+1 < d.lineCount() {
		return span{int(d.starts[line]), int(d.starts[line+1]) - 1}
	}
	return span{int(d.starts[line]), len(d.flat)}
}

// lineRun is lineSpan for the lines from first to last, as far as the file has them.
func (d *document) lineRun(first, last int) span {
	return span{d.lineSpan(max(first, 0)).start, d.lineSpan(min(last, d.lineCount()-1)).end}
}

func (d *document) line(line int) string { return d.slice(d.lineSpan(line)) }

func (d *document) slice(s span) string { return d.flat[s.start:s.end] }

// lines returns the first and last line that s has a part of.
func (d *document) lines(s span) (first, last int) {
	return d.lineAt(s.start), d.lineAt(max(s.start, s.end-1))
}

func (d *document) place(offset int) string {
	return fmt.Sprintf("%s:%d", d.name, d.lineAt(offset)+1)
}

// occurrences returns at most limit places of sub in s, overlapping ones included.
func occurrences(s, sub string, limit int) []span { return findAll(s, sub, limit, 1) }

// findAll returns at most limit places of sub in s, each at least step bytes after the one before.
func findAll(s, sub string, limit, step int) (found []span) {
	for from := 0; len(found) < limit && from <= len(s); {
		i := strings.Index(s[from:], sub)
		if i < 0 {
			break
		}
		found = append(found, span{from + i, from + i + len(sub)})
		from += i + step
	}
	return found
}

const blanks = " \t"

func trim(line string) string { return strings.Trim(line, blanks) }

func isBlank(s string) bool { return strings.Trim(s, " \t\r\n") == "" }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, blanks))] }

func trailingOf(line string) string { return line[len(strings.TrimRight(line, blanks)):] }

// commonEnds returns how many bytes a and b share at their start, and then at their end, in whole characters.
func commonEnds(a, b string) (head, tail int) {
	n := min(len(a), len(b))
	for head < n && a[head] == b[head] {
		head++
	}
	for head > 0 && head < len(a) && !utf8.RuneStart(a[head]) {
		head--
	}
	for tail < n-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(a[len(a)-tail]) {
		tail--
	}
	return head, tail
}
