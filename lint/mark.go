package lint

import (
	"hash/crc32"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/linemap"
)

// A Mark identifies a finding that is gone, so that it is recognized if it comes back, whatever else has changed in its file.
type Mark struct {
	Path  string `json:"path"`
	Kind  Kind   `json:"kind"`
	Code  string `json:"code,omitempty"`
	Build string `json:"build,omitempty"`
	// Message and Line are checksums of the texts, which may quote secrets. Marks are stored, so the function never changes.
	Message uint32 `json:"message"`
	Line    uint32 `json:"line,omitempty"`
	// The file had Copies such lines, and this was the Nth, from 0. Copies is 0 if the line's text is not known.
	Nth    int `json:"nth,omitempty"`
	Copies int `json:"copies,omitempty"`
}

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(strings.TrimSpace(text))) }

// copiesIn gives the numbers of the lines that have the marked text.
func (m Mark) copiesIn(lines []string) (numbers []int) {
	for i, line := range lines {
		if checksum(line) == m.Line {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// A finder locates marks in the later tree of a change.
type finder struct {
	change Change
	diff   *differ         // from the known findings' version
	added  func() []string // the files that are new since then
}

func newFinder(checker Checker, change Change) finder {
	at := change.KnownAt
	if at == nil {
		at = change.After
	}
	return finder{change, newDiffer(at, change.After), sync.OnceValue(func() []string {
		return slices.DeleteFunc(Diff(at, change.After), func(path string) bool { return Has(at, path) || !checker.Concerns(path) })
	})}
}

// mark describes a known finding.
func (f finder) mark(d Diagnostic) Mark {
	m := Mark{Path: d.Path, Kind: d.Kind, Code: d.Code, Build: d.Build, Message: checksum(d.Message)}
	text, _ := f.diff.old.Read(d.Path) // a text that cannot be read has no lines
	lines := linemap.Split(text)
	if f.change.KnownAt == nil || d.Line < 1 || d.Line > len(lines) {
		return m
	}
	// A fix of many errors marks them all in one step, so texts are compared, which is quicker than their checksums.
	marked := strings.TrimSpace(lines[d.Line-1])
	m.Line = checksum(marked)
	for i, line := range lines {
		if i == d.Line-1 {
			m.Nth = m.Copies
		}
		if len(line) >= len(marked) && strings.TrimSpace(line) == marked {
			m.Copies++
		}
	}
	return m
}

// files gives a mark's file or, if that is gone, the new files that have its line, whoever moved it.
func (f finder) files(m Mark) []string {
	if Has(f.change.After, m.Path) {
		return []string{m.Path}
	}
	return slices.DeleteFunc(slices.Clone(f.added()), func(path string) bool { return len(m.copiesIn(f.diff.file(path).New)) == 0 })
}

// lines gives those of a file that the marked one may have become. While a copy of it is missing, the others are not it.
func (f finder) lines(m Mark, path string) []int {
	copies := m.copiesIn(f.diff.file(path).New)
	if m.Copies == 0 || len(copies) < m.Copies {
		return nil
	}
	return copies[min(m.Nth, len(copies)):min(m.Nth+1+len(copies)-m.Copies, len(copies))]
}

// targets gives the files to check for the known findings whose own are gone, and for the dormant ones that are sought.
func (f finder) targets() (list []Target) {
	add := func(m Mark, path string) {
		list = append(list, Target{Path: path, Build: m.Build, Lint: m.Kind == Lint, Code: m.Code})
	}
	for _, k := range f.change.Known {
		if !Has(f.change.After, k.Path) {
			m := f.mark(k.Diagnostic)
			for _, path := range f.files(m) {
				add(m, path)
			}
		}
	}
	for _, m := range f.change.Dormant {
		for _, path := range f.files(m) {
			if f.change.Seek && (m.Copies == 0 || len(f.lines(m, path)) > 0) {
				add(m, path)
			}
		}
	}
	return list
}

// moved has a mark follow its file to a new name.
func (f finder) moved(m Mark) Mark {
	if paths := f.files(m); len(paths) == 1 {
		m.Path = paths[0]
	}
	return m
}

// wake finds the dormant findings among the diagnostics that are not taken, and takes those.
func (f finder) wake(now []Diagnostic, taken []bool) (list []Finding) {
	for _, m := range f.change.Dormant {
		found := Finding{Fixed: true, Mark: f.moved(m)}
		for i, d := range now {
			same := !taken[i] && d.Code == m.Code && checksum(d.Message) == m.Message && slices.Contains(f.files(m), d.Path)
			if same && (m.Copies == 0 || slices.Contains(f.lines(m, d.Path), d.Line)) {
				found, taken[i] = Finding{Diagnostic: d}, true
				break
			}
		}
		list = append(list, found)
	}
	return list
}
