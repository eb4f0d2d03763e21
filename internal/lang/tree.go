package lang

import (
	"slices"
	"strings"
)

// A Tree is the tokens of a text without its comments, with their brackets paired.
type Tree []Node

// A Node is a token of a Tree.
type Node struct {
	Text string
	// Offset and Indent are a Token's.
	Offset, Indent int
	// Span is the distance from an opening bracket to its partner.
	Span int
}

// MaxTree is the size in bytes past which a text is not worth a close look.
const MaxTree = 1 << 20

// Tree splits a text. It fails if the brackets do not pair, which is also how most misreadings show.
// Python's comments that give a type are kept.
func (s *Syntax) Tree(text string) (list Tree, ok bool) {
	if len(text) > MaxTree {
		return nil, false
	}
	var open []int
	for t := range s.Tokens(text) {
		switch {
		case t.Unclosed:
			return nil, false
		case t.Kind == Comment && !strings.HasPrefix(t.Text, "# type:"):
			continue
		}
		switch t.Text {
		case "(", "[", "{":
			open = append(open, len(list))
		case ")", "]", "}":
			last := len(open) - 1
			if last < 0 || !strings.Contains("() [] {}", list[open[last]].Text+t.Text) {
				return nil, false
			}
			list[open[last]].Span, open = len(list)-open[last], open[:last]
		}
		list = append(list, Node{Text: t.Text, Indent: t.Indent, Offset: t.Offset})
	}
	return list, len(open) == 0
}

// IsWord reports whether the node is a name, a keyword or a number.
func (n Node) IsWord() bool { return wordLength(n.Text) > 0 }

// IsString reports whether the node starts with a quote.
func (n Node) IsString() bool { return len(n.Text) > 1 && strings.Contains("'\"`", n.Text[:1]) }

// In reports whether the node is among some words.
func (n Node) In(list List) bool { return list.Has(n.Text) }

// At gives a node, or an empty one beyond either end.
func (list Tree) At(i int) Node {
	if i < 0 || i >= len(list) {
		return Node{Indent: -1}
	}
	return list[i]
}

// After gives the index that follows a node, and all that it encloses.
func (list Tree) After(i int) int { return i + list.At(i).Span + 1 }

// Inside gives what the bracket at an index encloses.
func (list Tree) Inside(i int) Tree {
	if list.At(i).Span == 0 {
		return nil
	}
	return list[i+1 : i+list[i].Span]
}

// Index gives that of the first node that is among some words, or -1.
func (list Tree) Index(words List) int {
	return slices.IndexFunc(list, func(n Node) bool { return n.In(words) })
}

// Has reports whether a node is among some words.
func (list Tree) Has(words List) bool { return list.Index(words) >= 0 }

// String puts a space after each node.
func (list Tree) String() string {
	var b strings.Builder
	for _, n := range list {
		b.WriteString(n.Text)
		b.WriteByte(' ')
	}
	return b.String()
}
