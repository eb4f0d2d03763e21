package report

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/message"
	"squiggle/lint"
)

// Notices words what was not checked, and notes. It takes at most about a third of the budget.
func (s Style) Notices(skipped []lint.Skip, notes []string) message.List {
	return s.notices(skipped, nil, notes)
}

func (s Style) notices(skipped, pending []lint.Skip, notes []string) message.List {
	list := append(s.skips(message.NotChecked, skipped), s.skips(message.Pending, pending)...)
	for _, note := range notes {
		list = append(list, message.Message{Text: "note: " + clip(note, s.Budget/6)})
	}
	for i := 1; i < len(list); i++ {
		if list[:i+1].Size() > s.Budget/3 {
			return append(list[:i], message.New("%d more such notices; %s", len(list)-i, s.More))
		}
	}
	return list
}

// skips gives a message for each reason.
func (s Style) skips(code message.Code, skipped []lint.Skip) (list message.List) {
	for _, group := range s.byReason(skipped) {
		list = append(list, message.Message{Code: code, Text: "not checked: " + group.text(s.Budget/12, s.Budget/8)})
	}
	return list
}

// gaps words skips on one line of about budget bytes. The reasons go if they do not all fit.
func (s Style) gaps(skipped []lint.Skip, budget int) string {
	var texts, paths []string
	for _, group := range s.byReason(skipped) {
		texts, paths = append(texts, group.text(budget/3, budget/2)), append(paths, group.paths...)
	}
	if text := strings.Join(texts, ", "); len(text) <= budget {
		return text
	}
	return sortedNames(paths, budget)
}

func sortedNames(paths []string, budget int) string {
	return clip(some(slices.Compact(slices.Sorted(slices.Values(paths))), budget), NoBudget)
}

// A skipGroup is the files that were skipped for one reason, as the reader sees their paths.
type skipGroup struct {
	reason string
	paths  []string
}

func (g skipGroup) text(forPaths, forReason int) string {
	return fmt.Sprintf("%s (%s)", sortedNames(g.paths, forPaths), clip(g.reason, forReason))
}

func (s Style) byReason(skipped []lint.Skip) (groups []skipGroup) {
	index := map[string]int{}
	for _, skip := range skipped {
		if skip.LintOnly {
			continue
		}
		reason := skip.Reason
		if skip.Behind != "" {
			reason = strings.Replace(reason, skip.Behind, s.Show(skip.Behind), 1)
		}
		i, seen := index[reason]
		if !seen {
			i, index[reason], groups = len(groups), len(groups), append(groups, skipGroup{reason: reason})
		}
		groups[i].paths = append(groups[i].paths, s.Show(skip.Path))
	}
	return groups
}
