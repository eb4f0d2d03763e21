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

// A hit is a copy of an entry, with the subjects that it matches.
type hit struct {
	entry
	subjects []string
}

// match gives the entries that an activity matches, the most specific first.
func (x *index) match(activity Activity) (hits []hit) {
	matched := map[*entry][]string{}
	for _, s := range activity.subjects() {
		for n := range x.pieces[s.kind].within(s.text) {
			for _, e := range n.entries {
				if e.matches(s) {
					matched[e] = append(matched[e], s.text)
				}
			}
		}
	}
	for _, e := range slices.SortedFunc(maps.Keys(matched), bySpecificity) {
		hits = append(hits, hit{entry{pattern: e.pattern, guides: slices.Clone(e.guides)}, matched[e]})
	}
	return hits
}

func bySpecificity(a, b *entry) int {
	return cmp.Or(b.rank()-a.rank(), byPath(a.guides[0], b.guides[0]), strings.Compare(a.text, b.text))
}

// admits reports whether none of the guide's globs with a "!" leaves a file out.
func (g *Guide) admits(name string) bool {
	return !slices.ContainsFunc(g.excluded, func(glob string) bool { return matchesGlob(glob, name) })
}

// A node is a radix tree of texts, each with the entries that are filed under it.
type node struct {
	edge     string // from the parent
	firsts   string // the first byte of each child's edge
	children []*node
	entries  []*entry
}

// child gives the child whose edge starts with a byte, or nil.
func (n *node) child(first byte) *node {
	if i := strings.IndexByte(n.firsts, first); i >= 0 {
		return n.children[i]
	}
	return nil
}

// prefixes calls visit with the node of each prefix of text, and gives the node of all of it, or nil.
func (n *node) prefixes(text string, visit func(*node)) *node {
	for text != "" {
		n = n.child(text[0])
		if n == nil || !strings.HasPrefix(text, n.edge) {
			return nil
		}
		text = text[len(n.edge):]
		visit(n)
	}
	return n
}

// count counts the entries under a key.
func (n *node) count(key string) int {
	n = n.prefixes(key, func(*node) {})
	if n == nil {
		return 0
	}
	return len(n.entries)
}

func (n *node) insert(key string, e *entry) {
	for key != "" {
		child := n.child(key[0])
		if child == nil {
			child = &node{edge: key}
			n.firsts, n.children = n.firsts+key[:1], append(n.children, child)
		}
		shared := 0
		for shared < min(len(key), len(child.edge)) && key[shared] == child.edge[shared] {
			shared++
		}
		if shared < len(child.edge) {
			lower := *child
			lower.edge = child.edge[shared:]
			*child = node{edge: child.edge[:shared], firsts: lower.edge[:1], children: []*node{&lower}}
		}
		n, key = child, key[shared:]
	}
	n.entries = append(n.entries, e)
}

// remove takes out an entry that was inserted under key. Its node stays, since a changed guide mostly comes back to it.
func (n *node) remove(key string, e *entry) {
	n = n.prefixes(key, func(*node) {})
	n.entries = slices.DeleteFunc(n.entries, func(other *entry) bool { return other == e })
}

// within gives, each once, the nodes with entries whose keys occur in a text.
func (n *node) within(text string) map[*node]bool {
	found := map[*node]bool{n: true}
	for i := range len(text) {
		n.prefixes(text[i:], func(at *node) {
			if len(at.entries) > 0 {
				found[at] = true
			}
		})
	}
	return found
}
