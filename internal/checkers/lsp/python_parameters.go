package lsp

import (
	"slices"

	"squiggle/internal/lang"
)

// parameters are what a method takes after self.
type parameters struct {
	positional, named, required []string
	// These are set by *args and **kwargs.
	anyPositional, anyNamed bool
}

// parametersOf gives nil for anything but a method that is sure to get the parameters which it shows.
func parametersOf(d pythonDeclaration) *parameters {
	items := splitArguments(d.head.Inside(d.head.Index("(")))
	if d.isClass() || !d.showsParameters() || len(items) == 0 || !items[0][0].In("self cls") {
		return nil
	}
	p, keywordOnly := &parameters{}, false
	for _, item := range items[1:] {
		switch name := item[0].Text; {
		case name == "/":
			p.named = nil
		case name == "**" || name == "*" && item.At(1).Text == "*":
			p.anyNamed = true
		case name == "*":
			p.anyPositional, keywordOnly = len(item) > 1, true
		default:
			p.named = append(p.named, name)
			if !keywordOnly {
				p.positional = append(p.positional, name)
			}
			if !hasDefault(item) {
				p.required = append(p.required, name)
			}
		}
	}
	return p
}

func hasDefault(parameter lang.Tree) bool {
	return len(parameter) > 0 && (parameter[0].Text == "=" || hasDefault(parameter[min(parameter.After(0), len(parameter)):]))
}

// takeAllOf reports whether parameters only add optional ones to some earlier ones.
func (p *parameters) takeAllOf(old *parameters) bool {
	keeps := func(now, before []string) bool {
		return len(now) >= len(before) && slices.Equal(now[:len(before)], before)
	}
	return keeps(p.positional, old.positional) && keeps(p.named, old.named) && keeps(old.required, p.required) &&
		(p.anyPositional || !old.anyPositional) && (p.anyNamed || !old.anyNamed)
}

// refuse reports whether a call with some arguments is sure to raise a TypeError.
func (p *parameters) refuse(arguments lang.Tree) bool {
	given, count := fileSet{}, 0
	for _, item := range splitArguments(arguments) {
		switch name := item[0].Text; {
		case item[0].In("* **"):
			return false
		case item.At(1).Text != "=" || item.At(2).Text == "=":
			if count++; count <= len(p.positional) {
				given[p.positional[count-1]] = true
			}
		case slices.Contains(p.named, name):
			if !grow(given, []string{name}) {
				return true
			}
		case !p.anyNamed:
			return true
		}
	}
	return count > len(p.positional) && !p.anyPositional || len(filter(p.required, given.has)) < len(p.required)
}

// splitArguments splits what is between brackets at its commas, but for those of a lambda's parameters or of a generator's targets.
func splitArguments(list lang.Tree) (items []lang.Tree) {
	start, open := 0, false
	for i := 0; i <= len(list); i = list.After(i) {
		switch t := list.At(i); {
		case t.In("lambda for"), open && t.In(": in"):
			open = t.In("lambda for")
		case i == len(list) || t.Text == "," && !open:
			// Comments that give a type are among the tokens.
			if item := filter(list[start:i], func(t lang.Node) bool { return t.Text[0] != '#' }); len(item) > 0 {
				items = append(items, item)
			}
			start = i + 1
		}
	}
	return items
}
