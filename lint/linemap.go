package lint

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"
)

// A differ relates the lines of two trees, a file at a time as it is asked.
type differ struct {
	old, now Tree
	files    map[string]*lineMap
}

func newDiffer(old, now Tree) *differ {
	return &differ{old, now, map[string]*lineMap{}}
}

func (d *differ) file(path string) *lineMap {
	if d.files[path] == nil {
		// A text that cannot be read has no lines in common with the other.
		old, _ := d.old.Read(path)
		now, _ := d.now.Read(path)
		d.files[path] = newLineMap(old, now)
	}
	return d.files[path]
}

// A lineMap relates the lines of two versions of a text.
type lineMap struct {
	old, now []string
	hunks    []hunk
}

// A hunk says that the lines of one span were replaced by those of another.
type hunk struct{ old, now span }

// A span is a half-open range of one-based lines.
type span struct{ from, to int }

func (s span) has(line int) bool { return s.from <= line && line < s.to }

func newLineMap(old, now []byte) *lineMap {
	m := &lineMap{old: lines(old), now: lines(now)}
	if bytes.Equal(old, now) {
		return m
	}
	text := diff.Diff("", []byte(strings.Join(m.old, "\n")+"\n"), "", []byte(strings.Join(m.now, "\n")+"\n"))
	const headerLines = 3
	o, n, open := 0, 0, false
	for i, line := range strings.Split(string(text), "\n") {
		if i < headerLines || line == "" {
			continue
		}
		if changed := line[0] == '-' || line[0] == '+'; changed != open {
			if open = changed; open {
				m.hunks = append(m.hunks, hunk{span{o, o}, span{n, n}})
			}
		}
		switch line[0] {
		case '@':
			var count int
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,", &o, &count, &n)
		case ' ':
			o, n = o+1, n+1
		case '-':
			o++
			m.hunks[len(m.hunks)-1].old.to = o
		case '+':
			n++
			m.hunks[len(m.hunks)-1].now.to = n
		}
	}
	return m
}

// lines splits a text so that a change of line ends is no change.
func lines(text []byte) []string {
	return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
}

// forward says where an old line is now: one line if it was kept, else the lines that replaced it.
func (m *lineMap) forward(line int) (to span, kept bool) {
	shift := 0
	for _, h := range m.hunks {
		if h.old.has(line) {
			return h.now, false
		}
		if h.old.from > line {
			break
		}
		shift = h.now.to - h.old.to
	}
	return span{line + shift, line + shift + 1}, true
}

// likeliest gives the one present line that an old line most likely became.
func (m *lineMap) likeliest(line int) int {
	to, _ := m.forward(line)
	old := strings.TrimSpace(lineAt(m.old, line))
	best, longest := to.from, 0
	for i := to.from; i < to.to; i++ {
		now, shared := strings.TrimSpace(lineAt(m.now, i)), 0
		for shared < min(len(old), len(now)) && old[shared] == now[shared] {
			shared++
		}
		if shared > longest {
			best, longest = i, shared
		}
	}
	return best
}

// written returns the hunk that wrote a present line, if one did.
func (m *lineMap) written(line int) (hunk, bool) {
	i := slices.IndexFunc(m.hunks, func(h hunk) bool { return h.now.has(line) })
	if i < 0 {
		return hunk{}, false
	}
	return m.hunks[i], true
}

// introduced reports whether the word at a present position is new to the lines around it.
func (m *lineMap) introduced(line, col int) bool {
	h, ok := m.written(line)
	if !ok {
		return false
	}
	word := wordAt(m.now, line, col)
	for i := h.old.from; i < h.old.to; i++ {
		if slices.Contains(strings.FieldsFunc(lineAt(m.old, i), endsWord), word) {
			return false
		}
	}
	return true
}

func lineAt(lines []string, line int) string {
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}

// wordAt gives the name or quoted path that starts at a position, or else the one byte there.
func wordAt(lines []string, line, col int) string {
	text := lineAt(lines, line)
	text = text[min(max(col-1, 0), len(text)):]
	if end := strings.IndexFunc(text, endsWord); end >= 0 {
		return text[:max(end, 1)]
	}
	return text
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_"/.-`, r)
}
