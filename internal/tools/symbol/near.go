package symbol

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"squiggle/lint"
)

// suggestions is how many near spellings an answer gives.
const suggestions = 8

func (s Scope) unknown(ctx context.Context, name, file string, unchecked []lint.Remark) error {
	all, _, err := s.Source.Symbols(ctx, s.Tree, "", "")
	if err != nil {
		return err
	}
	var a answer
	if len(unchecked) > 0 {
		a.line("no symbol named %s is in the files that could be examined", clip(name))
	} else if file == "" {
		a.line("no symbol is named %s", clip(name))
	} else {
		a.line("no symbol named %s is declared or used in %s", clip(name), s.show(file))
	}
	s.notChecked(&a, unchecked)
	// What is in a file that could not be examined would not be found either.
	near := nearest(name, slices.DeleteFunc(s.visible(all), func(sym lint.Symbol) bool {
		return slices.ContainsFunc(unchecked, func(r lint.Remark) bool { return r.At == lint.Place{Path: sym.At.Path} })
	}))
	if len(near) == 0 && len(unchecked) > 0 {
		a.line("help: search_code finds the name as text, and edit_file can change it")
		return errors.New(a.String())
	} else if len(near) == 0 {
		a.line("help: local variables and parameters cannot be named; search_code finds any text")
		return errors.New(a.String())
	}
	a.line("help: the closest are:")
	lines := s.choices(near, func(lint.Symbol) bool { return file != "" })
	a.list(lines[:min(len(lines), suggestions)], budget/2, "use search_code")
	return errors.New(a.String())
}

// nearest ranks the symbols whose own name is close to the last part of name.
// Among equals, those that share its qualifiers come first.
func nearest(name string, all []lint.Symbol) []lint.Symbol {
	want := parts(name)
	if len(want) == 0 {
		return nil
	}
	type ranked struct {
		lint.Symbol
		distance, shared int
	}
	var list []ranked
	for _, sym := range all {
		have := parts(sym.Name)
		if len(have) == 0 {
			continue
		}
		if d, ok := closeness(want[len(want)-1], have[len(have)-1]); ok {
			shared := len(slices.DeleteFunc(have[:len(have)-1], func(part string) bool { return !slices.Contains(want, part) }))
			list = append(list, ranked{sym, d, shared})
		}
	}
	slices.SortStableFunc(list, func(a, b ranked) int { return cmp.Or(a.distance-b.distance, b.shared-a.shared) })
	near := make([]lint.Symbol, len(list))
	for i, r := range list {
		near[i] = r.Symbol
	}
	return near
}

// parts gives the words of a qualified name, in lower case.
func parts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// closeness is low for a likely slip of the hand, and higher for a name that only holds the wanted one.
func closeness(want, have string) (int, bool) {
	allowed := min(1+len(want)/5, 3)
	if gap := len(want) - len(have); -allowed <= gap && gap <= allowed {
		if d := distance([]rune(want), []rune(have)); d <= allowed && d < len(want) {
			return d, true
		}
	}
	return allowed + 1 + len(have) - len(want), len(want) > 2 && strings.Contains(have, want)
}

// distance counts the letters to add, drop, replace or swap with a neighbour.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j+1], row[j], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], old[j])
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
