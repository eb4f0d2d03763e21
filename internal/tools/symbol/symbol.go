// Package symbol answers find_symbol and rename_symbol. It picks the one symbol
// that a name means, asks a lint.Navigator about it, and words the answer within
// a budget. It knows no language and writes no file.
//
// An error is a whole message for the model.
package symbol

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/lint"
)

// A Scope is the code that a request may look at.
type Scope struct {
	Tree   lint.Tree
	Source lint.Navigator
	// Hidden reports whether a file must never be quoted or listed. If nil, none is.
	Hidden func(rel string) bool
	// Containing lists the project's text files that hold a literal. If nil, a rename looks only where Source does.
	Containing func(ctx context.Context, literal string) []string
	// Show spells a path for the model. If nil, paths stay relative.
	Show func(rel string) string
}

// choose finds the one symbol that a name means, and the files that may hide another.
func (s Scope) choose(ctx context.Context, name, file string) (lint.Symbol, []lint.Remark, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return lint.Symbol{}, nil, message.New("name is empty").WithHelp("send a name such as Lookup, store.Lookup or Store.Get")
	}
	if file != "" && !s.exists(file) {
		return lint.Symbol{}, nil, message.New("%s is not a file or folder that can be searched", s.show(file)).
			WithHelp("leave file_path out to search the whole workspace")
	}
	found, unchecked, err := s.Source.Symbols(ctx, s.Tree, name, file)
	if err != nil {
		return lint.Symbol{}, nil, err
	}
	switch found = s.visible(found); len(found) {
	case 0:
		return lint.Symbol{}, nil, s.unknown(ctx, name, file, unchecked)
	case 1:
		return found[0], unchecked, nil
	}
	return lint.Symbol{}, nil, s.ambiguous(name, file, found, unchecked)
}

func (s Scope) exists(file string) bool {
	return !s.hidden(file) && (slices.Contains(s.Tree.Folders(), file) || len(s.Tree.List(file)) > 0 || lint.Has(s.Tree, file))
}

func (s Scope) visible(symbols []lint.Symbol) []lint.Symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(sym lint.Symbol) bool { return s.hidden(sym.At.Path) })
}

func (s Scope) ambiguous(name, file string, found []lint.Symbol, unchecked []lint.Remark) error {
	choices := s.choices(found, func(sym lint.Symbol) bool { return file != "" || sym.Name == name })
	return message.Message{
		Text:  fmt.Sprintf("%s can mean %d symbols", clip(name), len(found)),
		Notes: s.notChecked(unchecked),
		Help:  "send one of these, or narrow with file_path:" + list(choices, budget-2*sideBudget, "qualify the name or send file_path"),
	}
}

// choices gives what to send for each symbol. A path is part of that where the name may not be enough.
func (s Scope) choices(symbols []lint.Symbol, needsPath func(lint.Symbol) bool) []string {
	count := map[string]int{}
	for _, sym := range symbols {
		count[sym.Name]++
	}
	lines := make([]string, len(symbols))
	for i, sym := range symbols {
		send := fmt.Sprintf("name %q", sym.Name)
		if !outside(sym.At.Path) && (count[sym.Name] > 1 || needsPath(sym)) {
			send += fmt.Sprintf(", file_path %q", s.show(sym.At.Path))
		}
		lines[i] = fmt.Sprintf("%s for the %s at %s", send, sym.Kind, s.place(sym.At))
	}
	return lines
}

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
