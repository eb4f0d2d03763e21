package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"squiggle/internal/host/manifest"
)

// A splice puts a text in place of a range of bytes.
type splice struct {
	from, to int
	text     string
}

// apply takes splices from the last in the text to the first.
func (d *document) apply(splices ...splice) {
	text := d.text
	for _, s := range splices {
		text = text[:s.from] + s.text + text[s.to:]
	}
	next, err := parseJSON(text)
	if err != nil {
		panic(fmt.Sprint("a change to the settings made them invalid: ", err))
	}
	*d = *next
}

func (d *document) replace(n *node, value string) {
	d.apply(splice{n.StartOffset, n.EndOffset, manifest.Literal(value)})
}

// ensure gives the object or array at some keys, and adds what is missing of the way there.
func (d *document) ensure(kind hujson.Kind, keys ...string) (*node, error) {
	if len(keys) == 0 {
		return d.root, nil
	}
	last := keys[len(keys)-1]
	parent, err := d.ensure('{', keys[:len(keys)-1]...)
	if err != nil {
		return nil, err
	}
	if at(parent, last) == nil {
		d.add(parent, last, []byte(map[hujson.Kind]string{'{': "{}", '[': "[]"}[kind]))
	}
	n := at(d.root, keys...)
	return n, d.expect(n, kind, strings.Join(keys, "."))
}

// add puts a value last in an array, or with a name in an object, in the style of what is around it.
func (d *document) add(parent *node, name string, value []byte) {
	list, closing := children(parent), parent.EndOffset-1
	end := len(strings.TrimRight(d.text[:closing], blanks)) // past any comment on the last child
	outer, nl := d.indentAt(parent.StartOffset), newline(d.text)
	indent, ownLines := outer+d.unit(), strings.Contains(d.text[end:closing], "\n")
	if len(list) > 0 && d.startsLine(list[len(list)-1].start) {
		indent = d.indentAt(list[len(list)-1].start)
	}

	var text bytes.Buffer
	if name != "" {
		fmt.Fprintf(&text, "%q: ", name)
	}
	addition := splice{from: end, to: end}
	if ownLines || len(list) == 0 && (parent == d.root || d.startsLine(children(d.root)[0].start)) {
		_ = json.Indent(&text, bytes.TrimSpace(value), indent, d.unit()) // the value is our own
		addition.text = strings.ReplaceAll("\n"+indent+text.String(), "\n", nl)
	} else {
		_ = json.Compact(&text, value)
		addition.text = strings.Repeat(" ", min(len(list), 1)) + text.String()
	}
	if len(list) == 0 {
		if !ownLines && strings.Contains(addition.text, "\n") {
			addition.text, addition.to = addition.text+nl+outer, closing
		}
		d.apply(addition)
	} else if last := list[len(list)-1].value; d.commaAfter(last) >= 0 {
		addition.text += ","
		d.apply(addition)
	} else {
		d.apply(addition, splice{last.EndOffset, last.EndOffset, ","})
	}
}

// remove takes back what add did, and keeps the comments around the child.
func (d *document) remove(parent, value *node) {
	list := children(parent)
	i := slices.IndexFunc(list, func(c child) bool { return c.value == value })
	cut := splice{from: list[i].start, to: value.EndOffset}
	var splices []splice
	comma := d.commaAfter(value)
	if comma == cut.to {
		cut.to++
	} else if comma >= 0 {
		splices = append(splices, splice{from: comma, to: comma + 1})
	}
	// A line break before the child may end a comment, so it goes only if another follows.
	rest := strings.TrimLeft(d.text[cut.to:], " \t\r")
	if !d.startsLine(cut.from) || strings.HasPrefix(rest, "\n") {
		before := strings.TrimRight(d.text[:cut.from], " \t")
		cut.from = len(strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r"))
	}
	splices = append(splices, cut)
	if comma < 0 && i > 0 {
		comma = d.commaAfter(list[i-1].value)
		splices = append(splices, splice{from: comma, to: comma + 1})
	}
	if len(list) == 1 && strings.Trim(d.text[parent.StartOffset+1:cut.from]+d.text[cut.to:parent.EndOffset-1], blanks) == "" {
		splices = []splice{{from: parent.StartOffset + 1, to: parent.EndOffset - 1}}
	}
	d.apply(splices...)
}

// prune removes what a removal has left empty on the way to some keys, unless the original had it.
func (d *document) prune(original *document, keys ...string) {
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		if n := at(d.root, keys...); n != nil && n.EndOffset-n.StartOffset == 2 && at(original.root, keys...) == nil {
			d.remove(at(d.root, keys[:len(keys)-1]...), n)
		}
	}
}

// commaAfter gives the place of the comma that follows a child, or -1.
func (d *document) commaAfter(value *node) int {
	if i := value.EndOffset + len(value.AfterExtra); d.text[i] == ',' {
		return i
	}
	return -1
}

const blanks = " \t\r\n"

func (d *document) lineBefore(offset int) string {
	return d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
}

func (d *document) indentAt(offset int) string {
	line := d.lineBefore(offset)
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *document) startsLine(offset int) bool { return d.indentAt(offset) == d.lineBefore(offset) }

// unit is one level of the document's indentation.
func (d *document) unit() (unit string) {
	if list := children(d.root); len(list) > 0 {
		unit = strings.TrimPrefix(d.indentAt(list[0].start), d.indentAt(d.root.StartOffset))
	}
	return cmp.Or(unit, "  ")
}

// newline is how a text ends its first line.
func newline(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}
