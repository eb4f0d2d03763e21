package guide

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An index finds the patterns that an activity matches. Each pattern is filed under a piece
// of text that any match must hold, so only those whose pieces occur are tried.
type index struct {
	entries map[pattern]*entry
	pieces  [kinds]node
}

// An entry is a pattern, and all the guides that have it, in order of path.
type entry struct {
	pattern
	key    string
	guides []*Guide
}

func byPath(a, b *Guide) int { return strings.Compare(a.Path, b.Path) }

func (x *index) add(g *Guide) {
	for _, p := range g.patterns {
		e := x.entries[p]
		if e == nil {
			e = &entry{pattern: p, key: x.rarestPiece(p)}
			x.entries[p] = e
			x.pieces[p.kind].insert(e.key, e)
		}
		if i, found := slices.BinarySearchFunc(e.guides, g, byPath); !found {
			e.guides = slices.Insert(e.guides, i, g)
		}
	}
}

// rarestPiece keeps patterns that share a long piece, such as a monorepo's top folder, from all being tried together.
func (x *index) rarestPiece(p pattern) string {
	pieces, tree := p.pieces(), &x.pieces[p.kind]
	if len(pieces) == 0 {
		return ""
	}
	return slices.MinFunc(pieces, func(a, b string) int { return cmp.Or(tree.count(a)-tree.count(b), len(b)-len(a)) })
}

func (x *index) remove(g *Guide) {
	for _, p := range g.patterns {
		e := x.entries[p]
		if e == nil { // the guide had it twice
			continue
		}
		if i, found := slices.BinarySearchFunc(e.guides, g, byPath); found {
			e.guides = slices.Delete(e.guides, i, i+1)
		}
		if len(e.guides) == 0 {
			delete(x.entries, p)
			x.pieces[p.kind].remove(e.key, e)
		}
	}
}

// match gives up to most guides that an activity fires and that are wanted, the most specific first.
func (x *index) match(o Activity, most int, wanted func(*Guide) bool) (fired []*Guide) {
	matched := map[*entry][]string{} // with the subjects of each
	for _, s := range o.subjects() {
		for n := range x.pieces[s.kind].within(s.text) {
			for _, e := range n.entries {
				if e.matches(s) {
					matched[e] = append(matched[e], s.text)
				}
			}
		}
	}
	seen := map[*Guide]bool{}
	for _, e := range slices.SortedFunc(maps.Keys(matched), bySpecificity) {
		for _, g := range e.guides {
			if len(fired) == most {
				return fired
			}
			if (e.kind != Paths || slices.ContainsFunc(matched[e], g.admits)) && !seen[g] && wanted(g) {
				seen[g], fired = true, append(fired, g)
			}
		}
	}
	return fired
}

func bySpecificity(a, b *entry) int {
	return cmp.Or(b.rank()-a.rank(), byPath(a.guides[0], b.guides[0]), strings.Compare(a.text, b.text))
}

// admits reports whether none of the guide's globs with a "!" leaves a file out.
func (g *Guide) admits(name string) bool {
	return !slices.ContainsFunc(g.excluded, func(glob string) bool { return matchesGlob(glob, name) })
}
