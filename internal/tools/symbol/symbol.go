// Package symbol answers find_symbol and rename_symbol. It picks the one symbol
// that a name means, asks a lint.Navigator about it, and words the answer within
// a budget. It knows no language and writes no file.
//
// An error is a whole message for the model.
package symbol

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/message"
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
	if s.hidden(file) {
		return false
	}
	if slices.Contains(s.Tree.Folders(), file) || len(s.Tree.List(file)) > 0 {
		return true
	}
	_, err := s.Tree.Read(file)
	return err == nil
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
