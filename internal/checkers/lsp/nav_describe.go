package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"squiggle/internal/checkers/lsp/outline"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// Describe implements lint.Navigator.
func (c *checker) Describe(ctx context.Context, tree lint.Tree, symbol lint.Symbol, references bool) (lint.Description, error) {
	n := c.navigate(ctx, tree)
	group, err := n.resolve(symbol)
	if err != nil {
		return lint.Description{}, err
	}
	d, out := group[0], lint.Description{}
	symbol.Signature = n.signature(d)
	for _, twin := range group {
		if twin.file == d.file && twin.at != d.at && twin.callable() {
			symbol.Signature += "\n" + n.header(twin)
		} else if twin.file != d.file {
			other := n.symbol(twin)
			other.Signature = n.header(twin)
			out.Definitions = append(out.Definitions, other)
		}
		if doc := n.doc(twin); len(doc) > len(symbol.Doc) {
			symbol.Doc = doc
		}
	}
	out.Definitions = slices.Insert(out.Definitions, 0, symbol)
	if references {
		u := n.gather(group, "")
		for _, at := range u.spots() {
			if n.own(at.file) && !declaredAt(group, at) {
				out.References = append(out.References, n.place(at))
			}
		}
		out.Unchecked = u.uncertain()
	}
	out.Implements, out.ImplementedBy = n.relatives(group)
	out.Unchecked = append(out.Unchecked, n.gaps...)
	return out, ctx.Err()
}

// resolve finds the declarations of a symbol that Symbols gave, with the symbol's own first.
func (n *navigation) resolve(symbol lint.Symbol) ([]declaration, error) {
	parts, text := nameParts(symbol.Name), n.text(symbol.At.Path).text
	word, at := parts[len(parts)-1], spot{symbol.At.Path, offsetAt(text, symbol.At.Line, symbol.At.Col)}
	d, ok := n.declarationOf(at, word)
	if !ok {
		return nil, cmp.Or(n.firstGap(), errors.New("the language server no longer knows the symbol; send the request again"))
	}
	near := func(file string) bool {
		return n.lang.navigates(file) && (n.lang.naming.linked || outline.Stem(file) == outline.Stem(d.file))
	}
	others := filter(n.declaredAmong(n.mentions(word, near), d.owners, word), func(other declaration) bool { return other.spot != at })
	return n.group(slices.Insert(others, 0, d))[0], nil
}

// relatives lists the members that a symbol overrides, and what implements or overrides it.
func (n *navigation) relatives(group []declaration) (above, below []lint.Symbol) {
	d := group[0]
	var up, down []spot
	overriding, related := n.lang.naming.overriding, d.member
	if extending := n.lang.naming.extending; extending != nil && lang.List("class interface struct enum").Has(d.kind) {
		overriding, related = extending, true
	}
	switch {
	case !n.own(d.file):
	case overriding != nil && related:
		overrides, _ := overriding(n, d.name) // The definition is of use without them.
		for _, o := range overrides {
			if declaredAt(group, o.member) && o.base.at >= 0 { // A compiled base has no place to show.
				up = append(up, o.base)
			} else if declaredAt(group, o.base) {
				down = append(down, o.member)
			}
		}
	case overriding == nil && (d.kind == "interface" || d.kind == "class" || d.member):
		n.visit([]string{d.file}, func(s *server, _ string) error {
			all, _ := n.related(s, "implementation", d.spot, d.name) // Not every server knows the request.
			down = filter(all, func(at spot) bool {
				return n.own(at.file) && !declaredAt(group, at) && (at.file == d.file || !s.spec.staleIndex)
			})
			return nil
		})
	}
	return n.symbolsAt(up, d.name), n.symbolsAt(down, d.name)
}

// symbolsAt gives the symbols that are declared at some spots, each once.
func (n *navigation) symbolsAt(spots []spot, word string) (list []lint.Symbol) {
	slices.SortFunc(spots, compareSpots)
	var found []declaration
	for _, at := range spots {
		if d, ok := n.declarationOf(at, word); ok {
			found = append(found, d)
		}
	}
	for _, group := range n.group(found) {
		list = append(list, n.symbol(group[0]))
	}
	return list
}

// declaredAt reports whether one of some declarations has its name at a spot.
func declaredAt(group []declaration, at spot) bool {
	return slices.ContainsFunc(group, func(d declaration) bool { return d.spot == at })
}
