package install

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// A document is JSON that may have comments and trailing commas. It is changed by
// splicing its text, so that all else stays as written. A change makes its nodes stale.
type document struct {
	text string
	root *node
}

type node = hujson.Value

// parseJSON takes a text with no value in it for an empty object.
func parseJSON(text string) (*document, error) {
	root, err := hujson.Parse([]byte(text))
	if err != nil && hujson.Extra(text+"\n").IsValid() {
		nl := newline(text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += nl
		}
		return parseJSON(text + "{}" + nl)
	} else if err != nil && !strings.HasSuffix(text, "\n") { // the parser wants a last comment ended
		root, err = hujson.Parse([]byte(text + "\n"))
	}
	if err != nil {
		e := &syntaxError{problem: strings.TrimPrefix(err.Error(), "hujson: ")}
		if _, err := fmt.Sscanf(e.problem, "line %d, column", &e.line); err == nil {
			_, e.problem, _ = strings.Cut(e.problem, ": ")
		}
		e.line = min(e.line, strings.Count(strings.TrimRight(text, "\r\n"), "\n")+1)
		return nil, e
	}
	d := &document{text, &root}
	return d, d.expect(d.root, '{', "the file")
}

// A syntaxError is a place in a settings file that cannot be understood.
type syntaxError struct {
	line    int
	problem string
}

func (e *syntaxError) Error() string { return e.problem }

// expect checks that a node, if there is one, is an object or an array.
func (d *document) expect(n *node, kind hujson.Kind, name string) error {
	if n == nil || n.Value.Kind() == kind {
		return nil
	}
	return &syntaxError{d.lineAt(n.StartOffset), name + " should be " + map[hujson.Kind]string{'{': "an object", '[': "an array"}[kind]}
}

func (d *document) lineAt(offset int) int { return strings.Count(d.text[:offset], "\n") + 1 }

// A child is an element of an array, or a member of an object.
type child struct {
	name  string
	start int // of the name, if there is one
	value *node
}

func children(n *node) (list []child) {
	if n == nil {
		return nil
	}
	switch v := n.Value.(type) {
	case *hujson.Object:
		for i, m := range v.Members {
			list = append(list, child{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i, e := range v.Elements {
			list = append(list, child{"", e.StartOffset, &v.Elements[i]})
		}
	}
	return list
}

// at follows keys, and gives nil if one is missing. Of two equal keys the last counts, as it does for hosts.
func at(n *node, keys ...string) *node {
	for _, key := range keys {
		list := children(n)
		n = nil
		for _, c := range list {
			if c.name == key {
				n = c.value
			}
		}
	}
	return n
}

// standard gives a node as plain JSON, or nil.
func standard(n *node) []byte {
	if n == nil {
		return nil
	}
	plain := n.Clone()
	plain.Minimize()
	return plain.Pack()
}

// decode gives as much of a node as fits a type.
func decode[T any](n *node) (value T) {
	_ = json.Unmarshal(standard(n), &value)
	return value
}
