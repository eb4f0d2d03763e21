package silence

import (
	"sort"
	"strings"

	"squiggle/internal/lang"
)

// A source is a file's text, and two views of the same length and lines.
type source struct {
	text string
	// code has spaces for comments and for what is between quotes; bare has them for comments only.
	code, bare string
	starts     []int // of lines
	// complete is false if a comment or a string does not end, so that code lacks the rest of the file.
	complete bool
}

func newSource(l *lang.Language, text []byte) *source {
	s := &source{text: string(text), starts: []int{0}}
	s.code, s.bare, s.complete = l.Syntax.Strip(s.text)
	for i, b := range text {
		if b == '\n' {
			s.starts = append(s.starts, i+1)
		}
	}
	return s
}

// lineAt gives the one-based line of an offset.
func (s *source) lineAt(offset int) int { return sort.SearchInts(s.starts, offset+1) }

// line gives a line of one of the views, without its end.
func (s *source) line(view string, n int) string {
	if n < 1 || n > len(s.starts) {
		return ""
	}
	line, _, _ := strings.Cut(view[s.starts[n-1]:], "\n")
	return strings.TrimRight(line, " \t\r")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// blockEnd gives the last line of the statement or declaration that starts on a line, going by indentation.
func (s *source) blockEnd(first int) int {
	depth, last := indent(s.line(s.code, first)), first
	for n := first + 1; n <= len(s.starts); n++ {
		line := s.line(s.code, n)
		if line == "" {
			continue
		}
		at := indent(line)
		endsString := strings.Contains("\"'`", line[at:at+1])
		continues := at == depth && (strings.Contains(")]}{", line[at:at+1]) || line[at:] == "where")
		if at <= depth && !endsString && !continues {
			break
		}
		last = n
	}
	return last
}

// nextCode gives the first line after n that has code other than an attribute or a decorator.
func (s *source) nextCode(n int) int {
	for n++; n < len(s.starts); n++ {
		if line := strings.TrimSpace(s.line(s.code, n)); line != "" && !strings.HasPrefix(line, "#[") {
			break
		}
	}
	return n
}

// codeLines gives the lines without their comments and indentation.
func (s *source) codeLines() []string {
	lines := strings.Split(s.bare, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}
