// Package report words diagnostics for a model or a person, within a budget.
//
// Every location is whole. A fact comes first, context after "note:" and the
// remedy after "help:". Whatever is cut is counted, with the way to get it.
package report

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/words"
	"squiggle/lint"
)

// Budgets, in bytes.
const (
	HookBudget = 1950
	NoteBudget = 1500
	ToolBudget = 9000
	NoBudget   = 1 << 40
)

// A Style is how one reader sees paths, and how much they can take.
type Style struct {
	// Show spells a workspace-relative path.
	Show func(string) string
	// Hidden reports whether nothing of a file may be quoted.
	Hidden func(string) bool
	Budget int
	// More says how to get what was cut.
	More string
}

// News words what an agent has not been told. It is empty if there is nothing to say.
func (s Style) News(news ledger.News) string {
	var own, unsure []lint.Finding
	for _, squiggle := range news.New {
		if squiggle.Uncertain {
			unsure = append(unsure, squiggle.Finding)
		} else {
			own = append(own, squiggle.Finding)
		}
	}
	notices := s.Notices(news.Skipped, news.Notes)
	left := s.Budget - len(notices) - 1
	var parts []string
	if news.Fixed > 0 {
		parts = append(parts, s.countdown(news.Fixed, Findings(news.Still), len(news.New) > 0))
		left -= len(parts[0]) + 1
	}
	if len(unsure) > 0 {
		share := left
		if len(own) > 0 {
			share = left / 3
		}
		head := "squiggle: " + tally(unsure, "new ") + ", from changes that may not be yours"
		parts = append(parts, s.list(head, unsure, share))
		left -= len(parts[len(parts)-1]) + 1
	}
	if len(own) > 0 {
		parts = slices.Insert(parts, 0, s.list("squiggle: "+tally(own, "new "), own, left))
	}
	return Join(append(parts, notices)...)
}

// Findings drops what the ledger knows of squiggles.
func Findings(squiggles []ledger.Squiggle) []lint.Finding {
	list := make([]lint.Finding, len(squiggles))
	for i, s := range squiggles {
		list[i] = s.Finding
	}
	return list
}

func (s Style) countdown(fixed int, still []lint.Finding, more bool) string {
	switch {
	case len(still) == 0 && more:
		return fmt.Sprintf("squiggle: %d fixed", fixed)
	case len(still) == 0:
		return fmt.Sprintf("squiggle: %d fixed, none still open", fixed)
	}
	return fmt.Sprintf("squiggle: %d fixed, %d still open: %s", fixed, len(still), s.places(still))
}

// places gives the first few locations.
func (s Style) places(list []lint.Finding) string {
	names := make([]string, len(list))
	for i, f := range sorted(list) {
		names[i] = s.at(f.Path, f.Line, f.Col)
	}
	return some(names, 250)
}

// Listing words the result of a check that was asked for. kind is "new ", "open " or empty.
// scope ends the first line, and says what was looked at.
func (s Style) Listing(list []lint.Finding, kind, scope string, skipped []lint.Skip, notes []string) string {
	notices := s.Notices(skipped, notes)
	if len(list) == 0 && notices != "" {
		return Join("squiggle: no "+kind+"errors in what could be checked", notices)
	} else if len(list) == 0 {
		return "squiggle: no " + kind + "errors" + scope
	}
	return Join(s.list("squiggle: "+tally(list, kind)+scope, list, s.Budget-len(notices)-1), notices)
}

// Notices words what was not checked, and notes. It takes at most about a third of the budget.
func (s Style) Notices(skipped []lint.Skip, notes []string) string {
	var reasons, lines []string
	paths := map[string][]string{}
	for _, skip := range skipped {
		if skip.LintOnly {
			continue
		}
		reason := skip.Reason
		if skip.Behind != "" {
			reason = strings.Replace(reason, skip.Behind, s.Show(skip.Behind), 1)
		}
		if paths[reason] == nil {
			reasons = append(reasons, reason)
		}
		paths[reason] = append(paths[reason], s.Show(skip.Path))
	}
	for _, reason := range reasons {
		lines = append(lines, "squiggle: not checked: "+some(slices.Compact(paths[reason]), s.Budget/12)+" ("+clip(reason, s.Budget/8)+")")
	}
	for _, note := range notes {
		lines = append(lines, "squiggle: note: "+clip(note, s.Budget/6))
	}
	for size, i := 0, 0; i < len(lines); i++ {
		if size += len(lines[i]) + 1; size > s.Budget/3 && i > 0 {
			return Join(append(lines[:i], fmt.Sprintf("squiggle: %d more such notices; %s", len(lines)-i, s.More))...)
		}
	}
	return Join(lines...)
}

// Unexplained counts the missed edits that a report has no room for.
func Unexplained(n int) string {
	return "squiggle: no room to explain " + words.Count(n, "more missed edit")
}

// Join puts the texts that are not empty on lines of their own.
func Join(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "" }), "\n")
}

// tally gives "3 new errors and 1 new warning in 2 files".
func tally(list []lint.Finding, kind string) string {
	counts, files := map[string]int{}, map[string]bool{}
	for _, f := range list {
		counts[Severity(f.Kind)]++
		files[f.Path] = true
	}
	var parts []string
	for _, severity := range []string{"error", "warning"} {
		if counts[severity] > 0 {
			parts = append(parts, words.Count(counts[severity], kind+severity))
		}
	}
	return strings.Join(parts, " and ") + " in " + words.Count(len(files), "file")
}

// Severity is "error" or "warning".
func Severity(kind lint.Kind) string {
	if kind == lint.Lint {
		return "warning"
	}
	return "error"
}

// some joins as many names as fit in about budget bytes, and counts the rest.
func some(names []string, budget int) string {
	for size, i := 0, 0; i < len(names); i++ {
		if size += len(names[i]) + 2; size > budget && i > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(names[:i], ", "), len(names)-i)
		}
	}
	return strings.Join(names, ", ")
}

// clip keeps both ends of a long text, and makes it safe for a terminal.
func clip(text string, most int) string {
	if len(text) > most {
		text = text[:most*2/3] + " … " + text[len(text)-most/3:]
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || 0x7f <= r && r < 0xa0 {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, ""))
}
