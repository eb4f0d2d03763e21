package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/words"
	"squiggle/lint"
)

// A group is the findings that follow from one changed declaration, or that have no known cause.
type group struct {
	cause lint.Cause
	size  int
	rows  []*row
	form  string // the line with the declaration as it is now, if that fits
}

// A row is one message, and the places that have it.
type row struct {
	findings []lint.Finding
	alike    bool           // the messages differ, but not their class
	shown    int            // how many of the places fit
	quotes   map[int]string // for the first of those
}

// list words findings under a first line. If they do not all fit, places are
// worth more than messages: it folds messages of one class together before it cuts.
func (s Style) list(head string, list []lint.Finding, budget int) string {
	budget -= len(head)
	groups := s.arrange(list, false)
	if !s.fit(groups, budget) {
		groups = s.arrange(list, true)
		if !s.fit(groups, budget) {
			s.fit(groups, budget-len(s.cutLine(len(list), len(list))))
		}
	}
	text := s.render(groups)
	if s.Read != nil && !slices.ContainsFunc(groups, (*group).isCut) {
		s.addQuotes(groups, budget-len(text))
		text = s.render(groups)
	}
	return head + text
}

func (g *group) isCut() bool {
	return slices.ContainsFunc(g.rows, func(r *row) bool { return r.shown < len(r.findings) })
}

func (s Style) render(groups []*group) string {
	var b strings.Builder
	cut, cutFiles := 0, map[string]bool{}
	for _, g := range groups {
		if g.rows[0].shown > 0 {
			b.WriteString(s.causeLine(g) + g.form)
		}
		for _, r := range g.rows {
			for i := range r.shown {
				b.WriteString(s.piece(g, r, i) + r.quotes[i])
			}
			for _, f := range r.findings[r.shown:] {
				cut, cutFiles[f.Path] = cut+1, true
			}
		}
	}
	if cut > 0 {
		b.WriteString(s.cutLine(cut, len(cutFiles)))
	}
	return b.String()
}

func (s Style) cutLine(findings, files int) string {
	return fmt.Sprintf("\nand %d more in %s; %s", findings, words.Count(files, "file"), s.More)
}

var kindOrder = map[lint.Kind]int{lint.Syntax: 0, lint.Type: 1, lint.Lint: 2}

func sorted(list []lint.Finding) []lint.Finding {
	return slices.SortedStableFunc(slices.Values(list), func(a, b lint.Finding) int {
		return cmp.Or(kindOrder[a.Kind]-kindOrder[b.Kind], cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Col-b.Col)
	})
}

// arrange groups findings. Syntax errors come first and warnings last.
func (s Style) arrange(list []lint.Finding, fold bool) []*group {
	type groupKey struct {
		cause lint.Cause
		kind  lint.Kind
	}
	type rowKey struct {
		*group
		text string
	}
	var groups []*group
	byCause, byText := map[groupKey]*group{}, map[rowKey]*row{}
	for _, f := range sorted(list) {
		if f.Cause.Path != "" && s.Hidden(f.Cause.Path) {
			f.Cause = lint.Cause{}
		}
		g := byCause[groupKey{f.Cause, f.Kind}]
		if g == nil {
			g = &group{cause: f.Cause}
			byCause[groupKey{f.Cause, f.Kind}], groups = g, append(groups, g)
		}
		key := rowKey{g, s.message(f)}
		if fold && f.Cause.Name != "" {
			key.text = f.Code + f.Build
		}
		if byText[key] == nil {
			byText[key] = &row{quotes: map[int]string{}}
			g.rows = append(g.rows, byText[key])
		}
		r := byText[key]
		r.findings, g.size = append(r.findings, f), g.size+1
		r.alike = r.alike || f.Message != r.findings[0].Message
	}
	return groups
}

// fit decides how much of each row is shown, and reports whether all is.
// It gives out the budget in rounds, so that no group or row crowds out the others.
func (s Style) fit(groups []*group, budget int) (all bool) {
	type slot struct {
		*group
		*row
		depth int
	}
	var slots []slot
	for _, g := range groups {
		for depth, r := range g.rows {
			r.shown, slots = 0, append(slots, slot{g, r, depth})
		}
	}
	urgency := func(at slot) int { return max(kindOrder[at.findings[0].Kind], kindOrder[lint.Type]) } // all errors alike
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Or(urgency(a)-urgency(b), a.depth-b.depth) })
	for len(slots) > 0 {
		for _, at := range slots {
			cost := len(s.piece(at.group, at.row, at.shown))
			if at.depth == 0 && at.shown == 0 {
				cost += len(s.causeLine(at.group))
			}
			budget -= cost
			if budget < 0 {
				return false
			}
			at.shown++
		}
		slots = slices.DeleteFunc(slots, func(at slot) bool { return at.shown == len(at.findings) })
	}
	return true
}

func (s Style) causeLine(g *group) string {
	if g.cause.Name == "" {
		return ""
	}
	what, verb := "changed", "compile"
	if g.cause.Line == 0 {
		what = "is gone"
	}
	if g.size == 1 {
		verb = "compiles"
	}
	at := s.at(g.cause.Path, g.cause.Line, g.cause.Col)
	return fmt.Sprintf("\n%s: %s %s, and %s no longer %s:", at, g.cause.Name, what, words.Count(g.size, "use"), verb)
}

// piece gives the text that adds a row's i'th place.
func (s Style) piece(g *group, r *row, i int) string {
	f, indent := r.findings[i], ""
	if g.cause.Name != "" {
		indent = "  "
	}
	at := s.at(f.Path, f.Line, f.Col)
	switch {
	case i == 0:
		return "\n" + indent + at + ": " + s.message(f)
	case i > 1 && r.quotes[i-1]+r.quotes[i] == "":
		return ", " + at
	case r.alike:
		return similarLabel + at
	}
	return "\n  the same at " + at
}

func (s Style) message(f lint.Finding) string {
	text := clip(f.Message, s.Budget/6)
	if s.Hidden(f.Path) {
		text = "(not shown, since a rule forbids reading the file)"
	}
	if f.Kind == lint.Lint {
		text += " (" + strings.TrimSpace(f.Checker+" "+strings.TrimPrefix(f.Code, f.Checker)) + ")"
	}
	if help := cmp.Or(f.Advice, f.Help); help != "" && (f.Advice == "" || !s.Hidden(f.Path)) {
		text += "; help: " + clip(help, s.Budget/6)
	}
	if where := cmp.Or(f.Build, f.Cell); where != "" {
		text += " [" + where + "]"
	}
	if f.Doubtful {
		text += " (may be old)"
	}
	return severity(f.Kind) + ": " + text
}

func (s Style) at(path string, line, col int) string {
	path = clip(s.Show(path), NoBudget)
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d:%d", path, line, col)
}
