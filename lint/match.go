package lint

import (
	"strings"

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
	return p
}

// A bucket holds the diagnostics that one round may match with each other.
type bucket struct{ checker, code, path, message string }

func sameFileAndMessage(d Diagnostic) bucket { return bucket{d.Checker, d.Code, d.Path, d.Message} }
func sameMessage(d Diagnostic) bucket        { return bucket{d.Checker, d.Code, "", d.Message} }
func sameFile(d Diagnostic) bucket           { return bucket{d.Checker, d.Code, d.Path, ""} }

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
	if !to.Has(now.Line) {
		return false
	}
	if kept {
		return old.Col == now.Col
	}
	return wordAt(m.Old, old.Line, old.Col) == wordAt(m.New, now.Line, now.Col)
}
