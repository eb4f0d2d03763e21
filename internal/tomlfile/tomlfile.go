// Package tomlfile reads TOML with the place of each key, which decoding into a struct loses.
package tomlfile

import (
	"bytes"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A Node is a header, a comment on a line of its own, a key with its value, or an item of a list.
type Node struct {
	// Path is the parts of the key or header, and Key is those with dots between them.
	Path []string
	Key  string
	// Kind is that of the value, if there is one.
	Kind         unstable.Kind
	Line, Offset int // where it starts
	// Text is a scalar's value. Raw is where a string stands, with its quotes.
	Text  string
	Raw   unstable.Range
	Items []Node // of a list or an inline table
}

// An Error is a syntax error.
type Error struct {
	Line, Offset int
	Message      string
}

type parser struct {
	unstable.Parser
	firstLine int
}

// Parse gives the nodes of a text up to its first error. firstLine is the number of the text's first line.
func Parse(text string, firstLine int) (nodes []Node, failure *Error) {
	p := parser{unstable.Parser{KeepComments: true}, firstLine}
	p.Reset([]byte(text))
	for p.NextExpression() {
		nodes = append(nodes, p.node(p.Expression(), 0))
	}
	if p.Error() == nil {
		return nodes, nil
	}
	offset := 0
	if err, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		// The highlight is a slice of the text, so its capacity tells its offset.
		offset = min(max(cap(p.Data())-cap(err.Highlight), 0), len(strings.TrimRight(text, " \t\n")))
	}
	return nodes, &Error{p.line(offset), offset, p.Error().Error()}
}

func (p *parser) line(offset int) int {
	return p.firstLine + bytes.Count(p.Data()[:offset], []byte("\n"))
}

// node converts a node. offset stands for its place if the parser gives none.
func (p *parser) node(from *unstable.Node, offset int) (n Node) {
	switch from.Kind {
	case unstable.KeyValue, unstable.Table, unstable.ArrayTable:
		for it := from.Key(); it.Next(); {
			n.Path, offset = append(n.Path, string(it.Node().Data)), int(it.Node().Raw.Offset)
		}
		if from.Kind == unstable.KeyValue {
			from = from.Value()
		}
	default:
		offset = max(offset, int(from.Raw.Offset))
	}
	n.Key, n.Kind, n.Text, n.Raw = strings.Join(n.Path, "."), from.Kind, string(from.Data), from.Raw
	n.Line, n.Offset = p.line(offset), offset
	for it := from.Children(); (n.Kind == unstable.Array || n.Kind == unstable.InlineTable) && it.Next(); {
		if it.Node().Kind != unstable.Comment {
			n.Items = append(n.Items, p.node(it.Node(), offset))
		}
	}
	return n
}
