// Package report words diagnostics for a model or the user, within a budget.
//
// Every location is whole. A fact comes first, context after "note:" and the
// remedy after "help:". Whatever is cut is counted, with the way to get it.
package report

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/message"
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
	// Read, if set, gives the present text of a file that may be quoted.
	Read   func(string) ([]byte, error)
	Budget int
	// More says how to get what was cut.
	More string
}

// News words what an agent has not been told, and the files whose results are still to come.
func (s Style) News(news ledger.News, pending []lint.Skip) message.List {
	notices := s.notices(news.Skipped, pending, news.Notes)
	var list message.List
	if news.Fixed > 0 {
		list = append(list, s.countdown(news.Fixed, news.Still, len(news.New)+len(news.Uncertain) > 0 || news.Incomplete))
	}
	var again message.List
	news.New, again = s.foldKnown(news.New, news.Still)
	list = append(list, again...)
	left := func() int { return s.Budget - notices.Size() - list.Size() - len(message.Prefix) }
	if len(news.Uncertain) > 0 {
		share := left()
		if len(news.New) > 0 {
			share /= 3
		}
		head := tally(news.Uncertain, "new ") + ", from changes that may not be yours"
		list = append(list, message.Message{Code: message.NewErrors, Text: s.list(head, news.Uncertain, share)})
	}
	if len(news.New) > 0 {
		list = slices.Insert(list, 0, message.Message{Code: message.NewErrors, Text: s.list(tally(news.New, "new "), news.New, left())})
	}
	return append(list, notices...)
}

// foldKnown takes out the new uses of names that the model knows to be missing, and counts them.
func (s Style) foldKnown(found, known []lint.Finding) (rest []lint.Finding, counts message.List) {
	const mostNames = 3
	var names []string
	uses := map[string][]lint.Finding{}
	for _, f := range found {
		// Each file needs an import of its own.
		same := func(k lint.Finding) bool {
			return k.Missing == f.Missing && (k.Path == f.Path || f.Advice+f.Help == "")
		}
		if f.Missing == "" || !slices.ContainsFunc(known, same) || uses[f.Missing] == nil && len(names) == mostNames || s.Hidden(f.Path) {
			rest = append(rest, f)
			continue
		}
		if uses[f.Missing] == nil {
			names = append(names, f.Missing)
		}
		uses[f.Missing] = append(uses[f.Missing], f)
	}
	for _, name := range names {
		text := fmt.Sprintf("%s of %s, which is still missing: %s", words.Count(len(uses[name]), "more use"), clip(name, 60), s.places(uses[name]))
		counts = append(counts, message.Message{Code: message.NewErrors, Text: text})
	}
	return rest, counts
}

func (s Style) countdown(fixed int, still []lint.Finding, more bool) message.Message {
	m := message.Message{Code: message.Fixed, Text: fmt.Sprintf("%d fixed", fixed)}
	switch {
	case len(still) > 0:
		m.Text += fmt.Sprintf(", %d still open: %s", len(still), s.places(still))
	case !more:
		m.Text += ", none still open"
	}
	return m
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
func (s Style) Listing(r Result, kind, scope string) message.List {
	notices := s.Notices(r.Skipped, r.Notes)
	if s.Read != nil && r.Tree != nil {
		mayRead := s.Read
		s.Read = func(path string) ([]byte, error) {
			if _, err := mayRead(path); errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
			return r.Tree.Read(path)
		}
	}
	text := "no " + kind + "errors" + scope
	if len(r.Findings) > 0 {
		text = s.list(tally(r.Findings, kind)+scope, r.Findings, s.Budget-notices.Size()-len(message.Prefix))
	} else if len(r.Skipped) > 0 {
		text = "the check is incomplete; it found nothing" + scope + " in what it covered"
	}
	return append(message.List{{Text: text}}, notices...)
}

// join puts the texts that are not empty on lines of their own.
func join(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "" }), "\n")
}

// tally gives "3 new errors and 1 new warning in 2 files".
func tally(list []lint.Finding, kind string) string {
	counts, files := map[string]int{}, map[string]bool{}
	for _, f := range list {
		counts[severity(f.Kind)]++
		files[f.Path] = true
	}
	var parts []string
	for _, level := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, words.Count(counts[level], kind+level))
	}
	return strings.Join(parts, " and ") + " in " + words.Count(len(files), "file")
}

func severity(kind lint.Kind) string {
	if kind == lint.Lint {
		return "warning"
	}
	return "error"
}

// some joins as many names as fit in about budget bytes, and counts the rest.
func some(names []string, budget int) string {
	for size, i := 0, 0; i < len(names); i++ {
		size += len(names[i]) + 2
		if size > budget && i > 0 {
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
