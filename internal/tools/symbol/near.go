package symbol

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/lint"
)

// suggestions is how many near spellings an answer gives.
const suggestions = 8

func (s Scope) unknown(ctx context.Context, name, file string, unchecked []lint.Remark) error {
	all, _, err := s.Source.Symbols(ctx, s.Tree, "", "")
	if err != nil {
		return err
	}
	m := message.New("no symbol is named %s", clip(name))
	if len(unchecked) > 0 {
		m = message.New("no symbol named %s is in the files that could be examined", clip(name))
	} else if file != "" {
		m = message.New("no symbol named %s is declared or used in %s", clip(name), s.show(file))
	}
	m.Notes = s.notChecked(unchecked)
	// What is in a file that could not be examined would not be found either.
	near := nearest(name, slices.DeleteFunc(s.visible(all), func(sym lint.Symbol) bool {
		return slices.ContainsFunc(unchecked, func(r lint.Remark) bool { return r.At == lint.Place{Path: sym.At.Path} })
	}))
	switch {
	case len(near) > 0:
		lines := s.choices(near, func(lint.Symbol) bool { return file != "" })
		return m.WithHelp("the closest are:%s", list(lines[:min(len(lines), suggestions)], budget/2, "use search_code"))
	case len(unchecked) > 0:
		return m.WithHelp("search_code finds the name as text, and edit_file can change it")
	}
	return m.WithHelp("local variables and parameters cannot be named; search_code finds any text")
}

// nearest ranks the symbols whose own name is close to the last part of name.
// Among equals, those that share its qualifiers come first.
func nearest(name string, all []lint.Symbol) (near []lint.Symbol) {
	want := parts(name)
	if len(want) == 0 {
		return nil
	}
	type rank struct{ distance, shared int }
	ranks := map[string]rank{}
	for _, sym := range all {
		have := parts(sym.Name)
		if len(have) == 0 {
			continue
		}
		if d, ok := closeness(want[len(want)-1], have[len(have)-1]); ok {
			shared := len(slices.DeleteFunc(have[:len(have)-1], func(part string) bool { return !slices.Contains(want, part) }))
			near, ranks[sym.Name] = append(near, sym), rank{d, shared}
		}
	}
	slices.SortStableFunc(near, func(a, b lint.Symbol) int {
		return cmp.Or(ranks[a.Name].distance-ranks[b.Name].distance, ranks[b.Name].shared-ranks[a.Name].shared)
	})
	return near
}

// parts gives the words of a qualified name, in lower case.
func parts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// closeness is low for a likely typo, and higher for a name that only holds the wanted one.
func closeness(want, have string) (int, bool) {
	allowed := min(1+len(want)/5, 3)
	if gap := len(want) - len(have); -allowed <= gap && gap <= allowed {
		if d := words.Distance(want, have); d <= allowed && d < len(want) {
			return d, true
		}
	}
	return allowed + 1 + len(have) - len(want), len(want) > 2 && strings.Contains(have, want)
}
