package guide

import (
	"slices"
	"strings"
)

// A node is a radix tree of texts, each with the entries that are filed under it.
type node struct {
	edge    string // from the parent
	firsts  string // the first byte of each child's edge
	kids    []*node
	entries []*entry
}

// kid gives the child whose edge starts with a byte, or nil.
func (n *node) kid(first byte) *node {
	if i := strings.IndexByte(n.firsts, first); i >= 0 {
		return n.kids[i]
	}
	return nil
}

// prefixes calls visit with the node of each prefix of text, and gives the node of all of it, or nil.
func (n *node) prefixes(text string, visit func(*node)) *node {
	for text != "" {
		if n = n.kid(text[0]); n == nil || !strings.HasPrefix(text, n.edge) {
			return nil
		}
		text = text[len(n.edge):]
		visit(n)
	}
	return n
}

// crowd counts the entries under a key.
func (n *node) crowd(key string) int {
	if n = n.prefixes(key, func(*node) {}); n == nil {
		return 0
	}
	return len(n.entries)
}

func (n *node) insert(key string, e *entry) {
	for key != "" {
		kid := n.kid(key[0])
		if kid == nil {
			kid = &node{edge: key}
			n.firsts, n.kids = n.firsts+key[:1], append(n.kids, kid)
		}
		shared := 0
		for shared < min(len(key), len(kid.edge)) && key[shared] == kid.edge[shared] {
			shared++
		}
		if shared < len(kid.edge) {
			lower := *kid
			lower.edge = kid.edge[shared:]
			*kid = node{edge: kid.edge[:shared], firsts: lower.edge[:1], kids: []*node{&lower}}
		}
		n, key = kid, key[shared:]
	}
	n.entries = append(n.entries, e)
}

// remove takes out an entry that was inserted under key, and the nodes that this leaves empty.
func (n *node) remove(key string, e *entry) {
	if key == "" {
		n.entries = slices.DeleteFunc(n.entries, func(other *entry) bool { return other == e })
		return
	}
	i := strings.IndexByte(n.firsts, key[0])
	kid := n.kids[i]
	if kid.remove(key[len(kid.edge):], e); len(kid.entries)+len(kid.kids) == 0 {
		n.firsts, n.kids = n.firsts[:i]+n.firsts[i+1:], slices.Delete(n.kids, i, i+1)
	}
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
