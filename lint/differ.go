package lint

import (
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/linemap"
)

// A differ relates the lines of two trees, a file at a time as it is asked.
type differ struct {
	old, now Tree
	files    map[string]*linemap.Map
}

func newDiffer(old, now Tree) *differ {
	return &differ{old, now, map[string]*linemap.Map{}}
}

func (d *differ) file(path string) *linemap.Map {
	if d.files[path] == nil {
		// A text that cannot be read has no lines in common with the other.
		old, _ := d.old.Read(path)
		now, _ := d.now.Read(path)
		d.files[path] = linemap.New(linemap.Split(old), linemap.Split(now))
	}
	return d.files[path]
}

// introduced reports whether the word at a present position is new to the lines around it.
func (d *differ) introduced(path string, line, col int) bool {
	m := d.file(path)
	replaced, written := m.Written(line)
	return written && !slices.ContainsFunc(replaced.Of(m.Old), func(old string) bool {
		return slices.Contains(strings.FieldsFunc(old, endsWord), wordAt(m.New, line, col))
	})
}

// wrote reports whether a diagnostic is on a line that the change wrote.
func (d *differ) wrote(at Diagnostic) bool {
	_, written := d.file(at.Path).Written(at.Line)
	return written
}

func (d *differ) fate(at Diagnostic) Fate {
	for _, b := range d.file(at.Path).Blocks {
		switch {
		case !b.Old.Has(at.Line):
		case b.Same:
			return Kept
		case b.New.Len() == 0 && b.Old.Len() >= 3 && Has(d.now, at.Path):
			return Cut
		}
	}
	return Edited
}

// carry moves a cause to its present line.
func (d *differ) carry(c Cause) Cause {
	if c.Line > 0 {
		c.Line = d.file(c.Path).Likeliest(c.Line)
	}
	return c
}

// wordAt gives the name or quoted path that starts at a position, or else the one byte there.
func wordAt(lines []string, line, col int) string {
	text := linemap.At(lines, line)
	text = text[min(max(col-1, 0), len(text)):]
	if end := strings.IndexFunc(text, endsWord); end >= 0 {
		return text[:max(end, 1)]
	}
	return text
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_"/.-`, r)
}
