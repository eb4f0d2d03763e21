package silence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
)

// A node is a part of a settings file. The zero node stands for what is absent.
type node struct {
	value  string // of a scalar
	fields map[string]node
	items  []node
}

// maxNodes bounds a document, since YAML's aliases can make a small file a vast tree.
const maxNodes = 20000

var errVast = errors.New("the document is too large")

// decode reads a document with a library's Unmarshal.
func decode(text []byte, unmarshal func([]byte, any) error) (node, error) {
	var raw map[string]any
	if err := unmarshal(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")), &raw); err != nil {
		return node{}, err
	}
	left := maxNodes
	n := nodeOf(raw, &left)
	if left < 0 {
		return node{}, errVast
	}
	return n, nil
}

func nodeOf(raw any, left *int) (n node) {
	*left--
	if *left < 0 {
		return n
	}
	switch v := raw.(type) {
	case nil:
	case map[string]any:
		n.fields = map[string]node{}
		for key, field := range v {
			n.fields[key] = nodeOf(field, left)
		}
	case []any:
		for _, item := range v {
			n.items = append(n.items, nodeOf(item, left))
		}
	default:
		n.value = fmt.Sprint(v)
	}
	return n
}

func readTOML(text []byte) (node, error) { return decode(text, toml.Unmarshal) }

func readYAML(text []byte) (node, error) {
	if len(text) > 64<<10 {
		return node{}, errVast
	}
	return decode(text, yaml.Unmarshal)
}

// readJSON allows comments and trailing commas.
func readJSON(text []byte) (node, error) {
	return decode(text, func(text []byte, into any) error {
		text, err := hujson.Standardize(append(bytes.Clone(text), '\n'))
		if err != nil {
			return err
		}
		return json.Unmarshal(text, into)
	})
}

// readINI gives a node of sections. An indented line continues a value.
func readINI(text []byte) (node, error) {
	doc, section, key := node{fields: map[string]node{}}, map[string]node{}, ""
	for raw := range strings.Lines(string(text)) {
		line, _, _ := strings.Cut(raw, "#")
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == ';':
		case line[0] == '[':
			section, key = map[string]node{}, ""
			doc.fields[strings.Trim(line, "[]")] = node{fields: section}
		case key != "" && indent(raw) > 0:
			n := section[key]
			n.items = append(n.items, node{value: line})
			section[key] = n
		default:
			name, value, _ := strings.Cut(line, "=")
			key = strings.TrimSpace(name)
			section[key] = node{value: strings.TrimSpace(value)}
		}
	}
	return doc, nil
}

// at follows a path of fields that are separated by dots.
func (n node) at(path string) node {
	for key := range strings.SplitSeq(path, ".") {
		n = n.fields[key]
	}
	return n
}

// list gives the scalars of a list, which may be written as one with commas.
func (n node) list() (values []string) {
	for _, item := range append([]node{n}, n.items...) {
		for value := range strings.SplitSeq(item.value, ",") {
			value = strings.TrimSpace(value)
			if value != "" {
				values = append(values, value)
			}
		}
	}
	return values
}

func (n node) is(value string) bool { return strings.EqualFold(n.value, value) }
