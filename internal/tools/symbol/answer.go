package symbol

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/words"
	"squiggle/lint"
)

// Sizes are in bytes.
const (
	budget     = 8000 // of a whole answer
	sideBudget = 900  // of a list that is not the point of the answer
	lineBudget = 160  // of a quoted line
)

// fill gives as many lines as fit in room, each indented and after a line end, and says how many did.
func fill(lines []string, room int) (text string, fitted int) {
	for i, line := range lines {
		room -= len(line) + len("\n  ")
		if room < 0 {
			return text, i
		}
		text += strings.TrimRight("\n  "+line, " ")
	}
	return text, len(lines)
}

// list is fill, followed by a count of what was cut and how to get it.
func list(lines []string, room int, how string) string {
	text, fitted := fill(lines, room)
	if cut := len(lines) - fitted; cut > 0 {
		text += fmt.Sprintf("\n  ... %d more; %s", cut, how)
	}
	return text
}

// section gives a list under its heading, or nothing if the list is empty.
func section(heading string, lines []string, room int, how string) []string {
	if len(lines) == 0 {
		return nil
	}
	return []string{heading + list(lines, room, how)}
}

func outside(path string) bool { return filepath.IsAbs(path) }

func (s Scope) hidden(path string) bool {
	return s.Hidden != nil && path != "" && !outside(path) && s.Hidden(path)
}

func (s Scope) show(path string) string {
	if s.Show == nil || outside(path) {
		return path
	}
	return s.Show(path)
}

const hiddenFile = "a file that may not be read"

func (s Scope) place(p lint.Place) string {
	switch {
	case s.hidden(p.Path):
		return hiddenFile
	case p.Line == 0:
		return s.show(p.Path)
	}
	return fmt.Sprintf("%s:%d:%d", s.show(p.Path), p.Line, p.Col)
}

// remarks words each remark once. One about a hidden file loses its text, which may quote the file.
func (s Scope) remarks(all []lint.Remark) (lines []string) {
	for _, r := range all {
		line := r.Text
		if s.hidden(r.See.Path) {
			line = "it depends on " + hiddenFile
		} else if r.See.Path != "" {
			line += " at " + s.place(r.See)
		}
		if s.hidden(r.At.Path) {
			line = hiddenFile
		} else if r.At.Path != "" {
			line = s.place(r.At) + ": " + line
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s Scope) notChecked(remarks []lint.Remark) (notes []string) {
	return section("not checked:", s.remarks(remarks), sideBudget, "search_code finds the name as text")
}

// listed gives a line for each symbol.
func (s Scope) listed(symbols []lint.Symbol) (lines []string) {
	for _, sym := range symbols {
		lines = append(lines, fmt.Sprintf("%s: %s %s", s.place(sym.At), sym.Kind, sym.Name))
	}
	return lines
}

func clip(text string) string { return words.Clip(strings.TrimSpace(text), lineBudget) }

// tally counts places under a key, in order of first appearance.
func tally(places []lint.Place, key func(path string) string) (lines []string) {
	counts := map[string]int{}
	for _, p := range places {
		k := key(p.Path)
		counts[k]++
		if counts[k] == 1 {
			lines = append(lines, k)
		}
	}
	for i, k := range lines {
		lines[i] = fmt.Sprintf("%s (%d)", k, counts[k])
	}
	return lines
}
