package patch

import (
	"slices"
	"strings"
	"unicode"
)

// leniencies are Codex's ways to compare lines. It takes the first match under the first of them that has any.
var leniencies = []func(string) string{
	func(line string) string { return line },
	func(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) },
	strings.TrimSpace,
	func(line string) string { return strings.Map(toASCII, strings.TrimSpace(line)) },
}

func toASCII(r rune) rune {
	switch {
	case '\u2010' <= r && r <= '\u2015' || r == '\u2212':
		return '-'
	case '\u2018' <= r && r <= '\u201b':
		return '\''
	case '\u201c' <= r && r <= '\u201f':
		return '"'
	case '\u2002' <= r && r <= '\u200a' || r == '\u00a0' || r == '\u202f' || r == '\u205f' || r == '\u3000':
		return ' '
	}
	return r
}

// maxWork bounds the comparisons of lines for one file. A patch that needs more is left to Codex.
const maxWork = 20_000_000

// A file is the lines that a patch is matched against.
type file struct {
	lines []string
	seen  [][]string // the lines under each leniency; built on first use
	work  int
}

func newFile(text string) *file {
	f := &file{seen: make([][]string, len(leniencies))}
	for line := range strings.Lines(text) {
		if body, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(body, "\r")
		}
		f.lines = append(f.lines, line)
	}
	return f
}

func mapped(lines []string, by func(string) string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = by(line)
	}
	return out
}

// seek gives the first few lines, from one on, at which a pattern starts. All match equally well.
func (f *file) seek(pattern []string, from, most int) (starts []int) {
	if len(pattern) == 0 {
		return []int{from}
	}
	for i := 0; i < len(leniencies) && starts == nil; i++ {
		if f.seen[i] == nil {
			f.seen[i] = mapped(f.lines, leniencies[i])
		}
		lines, wanted := f.seen[i], mapped(pattern, leniencies[i])
		for at := from; at+len(wanted) <= len(lines) && len(starts) < most && f.work < maxWork; at++ {
			f.work++
			if lines[at] != wanted[0] {
				continue
			}
			f.work += len(wanted)
			if slices.Equal(lines[at:at+len(wanted)], wanted) {
				starts = append(starts, at)
			}
		}
	}
	return starts
}

// find gives the places of a hunk's old lines, and the hunk as it matches: a last empty line may stand for the end of the file.
func (f *file) find(h Hunk, from, most int) ([]int, Hunk) {
	seek := func() []int {
		if h.AtEnd && len(h.Old) > 0 {
			return f.seek(h.Old, max(from, len(f.lines)-len(h.Old)), most)
		}
		return f.seek(h.Old, from, most)
	}
	starts := seek()
	if starts == nil && h.Old[len(h.Old)-1] == "" {
		h.Old = h.Old[:len(h.Old)-1]
		if len(h.New) > 0 && h.New[len(h.New)-1] == "" {
			h.New = h.New[:len(h.New)-1]
		}
		starts = seek()
	}
	return starts, h
}
