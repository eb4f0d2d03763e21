package command

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"squiggle/internal/lang"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

const (
	maxMessage         = 600 // bytes
	maxFindingsPerFile = 1000
)

// A report is what a tool said. Once a job has normalized it, its paths are the workspace's and its columns bytes.
type report struct {
	findings []finding
	// skips says by path what was not fully checked, and rest says it of all other files.
	skips map[string]lint.Skip
	rest  *lint.Skip
	// unused holds the sources that a compiler had no reason to read.
	unused map[string]bool
	// inactive has the lines of each source that conditional compilation leaves out.
	inactive map[string][]linemap.Span
	notes    []string
}

// A finding is a diagnostic as a tool gives it. An empty Kind is Lint.
type finding struct {
	lint.Diagnostic
	unit unit // of Col
	// late marks an error from a phase that a type error nearby keeps from running.
	late bool
	// isNote marks a hint or note of a script, which only shows that the script worked.
	isNote bool
	// isWarning marks what is lint, whatever the tool's errors are.
	isWarning bool
}

func (f finding) as(kind lint.Kind) finding {
	f.Kind = kind
	return f
}

func (f finding) isSyntax() bool     { return f.Kind == lint.Syntax }
func (f finding) isLate() bool       { return f.late }
func (f finding) isEarlyError() bool { return f.Kind != lint.Lint && !f.late }

// A unit is what a tool counts in a column.
type unit int

const (
	inBytes unit = iota
	inRunes
	inUTF16
)

// lintHidden is the skip of a file whose errors are another checker's to report.
var lintHidden = lint.Skip{Reason: "an error in the code hides its lint", LintOnly: true}

// behind is the skip of a file that cannot be checked until an error is fixed.
func behind(f finding) lint.Skip {
	return lint.Skip{Reason: fmt.Sprintf("an error at %s:%d is in the way", f.Path, f.Line), Behind: f.Path, Retry: true}
}

func (r *report) add(u unit, d lint.Diagnostic) {
	r.findings = append(r.findings, finding{Diagnostic: d, unit: u})
}

func (r *report) addSkip(name string, skip lint.Skip) {
	if r.skips == nil {
		r.skips = map[string]lint.Skip{}
	}
	r.skips[name] = skip
}

func (r *report) merge(other report) {
	r.findings, r.rest = append(r.findings, other.findings...), cmp.Or(r.rest, other.rest)
	for name, skip := range other.skips {
		r.addSkip(name, skip)
	}
}

func (r *report) skip(name string) (lint.Skip, bool) {
	if skip, ok := r.skips[name]; ok || r.rest == nil {
		return skip, ok
	}
	return *r.rest, true
}

func (r *report) count(name string, matches func(finding) bool) (n int) {
	for _, f := range r.findings {
		if f.Path == name && matches(f) {
			n++
		}
	}
	return n
}

// normalize puts a parser's report in the workspace's terms, and drops what is not about one of its files.
func (j *job) normalize(raw report) report {
	r := report{rest: raw.rest, notes: raw.notes}
	for name, skip := range raw.skips {
		if name, ok := j.resolve(name); ok {
			r.addSkip(name, skip)
		}
	}
	texts, counts := map[string][][]byte{}, map[string]int{}
	for _, f := range raw.findings {
		name, ok := j.resolve(f.Path)
		// What a linter makes of a file that it could not parse comes and goes with the error.
		if !ok || r.skips[name] == lintHidden {
			continue
		}
		counts[name]++
		if counts[name] > maxFindingsPerFile {
			r.addSkip(name, lint.Skip{Reason: fmt.Sprintf("%s's findings were cut at %d", j.tool.Name, maxFindingsPerFile)})
			continue
		}
		f.Path, f.Line, f.Col = name, max(f.Line, 1), max(f.Col, 1)
		if f.unit != inBytes {
			if texts[name] == nil {
				text, _ := j.tree.Read(name)
				texts[name] = bytes.Split(text, []byte("\n"))
			}
			if lines := texts[name]; f.Line <= len(lines) {
				f.Col = byteColumn(lines[f.Line-1], f.Col, f.unit)
			}
		}
		f.Kind, f.Checker = cmp.Or(f.Kind, lint.Lint), j.tool.Name
		f.Code, f.Message, f.Help = oneLine(f.Code), j.cleanText(f.Message), j.cleanText(f.Help)
		r.findings = append(r.findings, f)
	}
	return r
}

// byteColumn converts a one-based column. Tools do not count a byte order mark.
func byteColumn(line []byte, col int, u unit) int {
	rest := bytes.TrimPrefix(line, []byte("\ufeff"))
	for col > 1 && len(rest) > 0 {
		r, size := utf8.DecodeRune(rest)
		rest, col = rest[size:], col-1
		if u == inUTF16 && utf16.RuneLen(r) == 2 {
			col--
		}
	}
	return len(line) - len(rest) + 1
}

func oneLine(text string) string { return words.Line(text, maxMessage) }

// belowWarning reports whether a severity, in any tool's words, is below a warning.
func belowWarning(severity string) bool {
	return lang.List("note notice info information hint help style advice none ignored").Has(strings.ToLower(severity))
}
