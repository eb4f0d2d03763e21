package guide

import (
	"slices"
	"strings"
)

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
