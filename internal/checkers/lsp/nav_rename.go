package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

const byHand = "find_symbol lists the references, and edit_file can change them all in one call"

// Rename implements lint.Navigator.
func (c *checker) Rename(ctx context.Context, tree lint.Tree, symbol lint.Symbol, newName string) (lint.Rewrite, error) {
	n := c.navigate(ctx, tree)
	group, err := n.resolve(symbol)
	if err != nil {
		return lint.Rewrite{}, err
	}
	if d := group[0]; d.at > 0 && n.text(d.file).text[d.at-1] == '#' {
		newName = strings.TrimPrefix(newName, "#")
	}
	if err := n.validate(group, newName); err != nil {
		return lint.Rewrite{}, err
	}
	u := n.gather(group, newName)
	if err := cmp.Or(u.complete(), ctx.Err(), u.refusal()); err != nil {
		return lint.Rewrite{}, err
	}
	edits := patch{}
	for at, w := range u.found {
		edits[at] = replacement{len(u.symbol.name), w.before + newName + w.after, len(w.before)}
	}
	after := n.apply(edits)
	if renamedFile := n.lang.naming.renamedFile; renamedFile != nil && renamedFile(group[0], newName) != "" {
		after.moves = map[string]string{group[0].file: renamedFile(group[0], newName)}
	}
	notes, err := u.verify(after)
	if err != nil {
		return lint.Rewrite{}, err
	}
	return u.rewrite(group, after, notes), ctx.Err()
}

func refuseIf(reason, help string, evidence []lint.Remark) error {
	if len(evidence) == 0 {
		return nil
	}
	return &lint.Refusal{Reason: reason, Evidence: evidence, Help: help}
}

// validate refuses what can be seen to be wrong from the declarations alone.
func (n *navigation) validate(group []declaration, newName string) error {
	d, naming := group[0], n.lang.naming
	illegal := func(r rune) bool { return !outline.InName(r) || r == '$' && naming.strict }
	valid := newName != "" && !unicode.IsDigit(rune(newName[0])) && !strings.ContainsFunc(newName, illegal)
	switch {
	case !n.own(d.file):
		return &lint.Refusal{
			Reason: "it is declared in a dependency or an ignored folder", Evidence: []lint.Remark{n.remark(d.spot, "it is declared here")},
		}
	case !valid:
		return &lint.Refusal{Reason: "that is not an identifier", Help: "send the new name alone, with no qualifier"}
	case newName == d.name:
		return &lint.Refusal{Reason: "it has that name already"}
	case naming.reserved.Has(newName) && (naming.strict || !d.member):
		return &lint.Refusal{Reason: "that is a reserved word", Help: "choose another name"}
	}
	for _, d := range group {
		if naming.fixed == nil {
			break
		}
		if reason := naming.fixed(d, string(n.text(d.file).text[n.preamble(d):d.at]), newName); reason != "" {
			return &lint.Refusal{Reason: reason, Help: byHand}
		}
	}
	return nil
}

// complete adds the uses that servers overlook: overrides, and entries of __all__.
func (u *usage) complete() error {
	if !u.symbol.member {
		files := fileSet{}
		for at := range u.found {
			files[at.file] = true
		}
		for _, m := range u.mentions {
			if files[m.file] && u.isExport(m) {
				u.found[m.spot] = wrapping{}
			}
		}
	}
	if u.lang.naming.overriding == nil || !u.symbol.member {
		return nil
	}
	overrides, err := u.lang.naming.overriding(u.navigation, u.symbol.name)
	for grew := true; grew; {
		grew = false
		for _, o := range overrides {
			if u.is(o.member) != u.is(o.base) {
				u.confirmed[o.member], u.confirmed[o.base], grew = true, true, true
			}
		}
		u.expand()
	}
	return err
}

// refusal refuses a rename whose uses cannot all be known and changed.
func (u *usage) refusal() error {
	var outside []lint.Remark
	seen := fileSet{}
	for _, at := range slices.Concat(u.spots(), slices.SortedFunc(maps.Keys(u.confirmed), compareSpots)) {
		if seen[at.file] || !u.has(at) && !u.confirmed[at] {
			continue
		}
		seen[at.file] = true
		if !u.own(at.file) {
			outside = append(outside, u.remark(at, "this would have to change too"))
		}
	}
	unknown := u.unknownBases()
	return cmp.Or(
		refuseIf("the name is shared with a dependency, or with a file outside the project", "keep the name", outside),
		refuseIf("not all that has the name could be examined", "search_code finds the name as text, and edit_file can change it", u.gaps),
		refuseIf("it may override a member of a class that cannot be found",
			"install the project's dependencies and their types; otherwise "+byHand, unknown),
		refuseIf("the language server refuses", byHand, u.unrenamable),
		refuseIf("some mentions may or may not mean it",
			"give the new name to those that do, and send the rename again; otherwise "+byHand, u.uncertain()),
	)
}

// rewrite puts together the outcome of a rename that was verified.
func (u *usage) rewrite(group []declaration, after patched, notes []lint.Remark) lint.Rewrite {
	r := lint.Rewrite{Files: after.files, Moves: after.moves, Notes: notes}
	r.Examined = func(file string) bool { return u.lang.navigates(file) || u.lang.isProject(file) }
	var coupled []spot
	for _, at := range u.spots() {
		r.Edits = append(r.Edits, u.place(at))
		if slices.Contains(u.meanings[at], at) && u.symbol.member && !declaredAt(group, at) {
			coupled = append(coupled, at)
		}
	}
	r.Coupled = u.symbolsAt(coupled, u.symbol.name)
	inProjectFiles := u.navigation.mentions(u.symbol.name, u.lang.isProject)
	for _, m := range slices.Concat(inProjectFiles, u.mentions) {
		place := after.place(after.forward(m.spot))
		switch {
		case u.has(m.spot):
		case len(u.meanings[m.spot]) == 0 && (after.files[m.file] != nil || m.zone != inComment):
			r.Left = append(r.Left, place)
		case u.symbol.member && slices.Contains(u.meanings[m.spot], m.spot) &&
			(m.bracket == '{' && m.label() || strings.HasSuffix(m.before, "def ")):
			r.Notes = append(r.Notes, lint.Remark{At: place, Text: "this member keeps the old name; no type ties it to the renamed one"})
		}
	}
	if d := u.symbol; d.member && !d.callable() {
		text := "its key becomes " + u.newName + " wherever such objects are serialised, as to JSON, unless an alias fixes it"
		r.Serialized = []lint.Remark{{At: after.place(after.forward(d.spot)), Text: text}}
	} else if decorated().Match(u.text(d.file).text[u.preamble(d):d.at]) {
		r.Notes = append(r.Notes, lint.Remark{
			At: after.place(after.forward(d.spot)), Text: "its decorator may make it known by name, as for a route or a command",
		})
	}
	return r
}

// decorated matches a call of an object's method as a decorator.
var decorated = lazy.Regexp(`(?m)^\s*@\w+\.(route|command|group|task|tool|get|post|put|delete|register)\b`)
