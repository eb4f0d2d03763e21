package lint

import (
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/linemap"
)

// A pairing matches the diagnostics of two versions as multisets: each old one
// stands for at most one present one.
type pairing struct {
	diff     *differ
	old, now []Diagnostic
	next     []int // for each old diagnostic, its index in now, or -1
	taken    []bool
}

// pair matches diagnostics by the strictest test that they pass.
func pair(diff *differ, old, now []Diagnostic) *pairing {
	p := &pairing{diff, old, now, make([]int, len(old)), make([]bool, len(now))}
	for i := range p.next {
		p.next[i] = -1
	}
	p.round(sameFileAndMessage, func(a, b Diagnostic) bool { return p.inPlace(a, b) && p.sameLine(a, b) && a.Col == b.Col })
	p.round(sameFileAndMessage, func(a, b Diagnostic) bool { return p.inPlace(a, b) && p.sameLine(a, b) })
	p.round(sameFileAndMessage, p.inPlace)
	p.round(sameMessage, p.moved)
	p.round(sameFile, p.reworded)
	p.round(sameFileAnyCode, func(a, b Diagnostic) bool { return p.reworded(a, b) && apartBySuggestion(a.Message, b.Message) })
	return p
}

// reopen frees the present diagnostics whose old ones were open findings, and so excuse nothing.
func (p *pairing) reopen(open []Finding) {
	for i, d := range p.old {
		same := func(f Finding) bool { return identical(f.Diagnostic, d) }
		if j := p.next[i]; j >= 0 && slices.ContainsFunc(open, same) {
			p.taken[j] = false
		}
	}
}

// A bucket holds the diagnostics that one round may match with each other.
type bucket struct{ checker, code, path, message string }

func sameFileAndMessage(d Diagnostic) bucket { return bucket{d.Checker, d.Code, d.Path, d.Message} }
func sameMessage(d Diagnostic) bucket        { return bucket{d.Checker, d.Code, "", d.Message} }
func sameFile(d Diagnostic) bucket           { return bucket{d.Checker, d.Code, d.Path, ""} }
func sameFileAnyCode(d Diagnostic) bucket    { return bucket{d.Checker, "", d.Path, ""} }

// apartBySuggestion holds if one message is the other and a further sentence, or if both say that a name is unknown.
// TypeScript has a suggestion only for the first unknown names that it finds, and gives those errors another code and wording.
func apartBySuggestion(a, b string) bool {
	unknown := func(m string) bool {
		return strings.HasPrefix(m, "Cannot find name") || strings.HasPrefix(m, "No value exists in scope")
	}
	return strings.HasPrefix(a, b+" ") || strings.HasPrefix(b, a+" ") || unknown(a) && unknown(b)
}

func identical(a, b Diagnostic) bool {
	return a.Line == b.Line && a.Col == b.Col && sameFileAndMessage(a) == sameFileAndMessage(b)
}

func (p *pairing) round(key func(Diagnostic) bucket, same func(old, now Diagnostic) bool) {
	free := map[bucket][]int{}
	for j, d := range p.now {
		if !p.taken[j] {
			free[key(d)] = append(free[key(d)], j)
		}
	}
	for i, d := range p.old {
		if p.next[i] >= 0 {
			continue
		}
		for _, j := range free[key(d)] {
			if !p.taken[j] && same(d, p.now[j]) {
				p.next[i], p.taken[j] = j, true
				break
			}
		}
	}
}

func (p *pairing) inPlace(old, now Diagnostic) bool {
	to, _ := p.diff.file(old.Path).Forward(old.Line)
	return to.Has(now.Line)
}

func (p *pairing) sameLine(old, now Diagnostic) bool {
	return strings.TrimSpace(linemap.At(p.diff.file(old.Path).Old, old.Line)) ==
		strings.TrimSpace(linemap.At(p.diff.file(now.Path).New, now.Line))
}

// moved holds when a line was cut from one place and pasted in another, perhaps in another file.
func (p *pairing) moved(old, now Diagnostic) bool {
	_, kept := p.diff.file(old.Path).Forward(old.Line)
	return !kept && p.diff.wrote(now) && p.sameLine(old, now)
}

// reworded holds for a fault at the same word, whose message may name something that was renamed.
func (p *pairing) reworded(old, now Diagnostic) bool {
	m := p.diff.file(old.Path)
	to, kept := m.Forward(old.Line)
	if !to.Has(now.Line) || (old.Kind == Syntax) != (now.Kind == Syntax) {
		return false
	}
	if kept {
		return old.Col == now.Col
	}
	return wordAt(m.Old, old.Line, old.Col) == wordAt(m.New, now.Line, now.Col)
}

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
