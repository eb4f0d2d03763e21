package lsp

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A declaration is a named part of a file, outside any function. Its spot is that of its name.
type declaration struct {
	spot
	owners     []string
	name, kind string
	// start and end are the offsets of its extent.
	start, end int
	// member is set if it belongs to a type or an object, and not just to a namespace.
	member bool
}

// A documentSymbol has the fields of the protocol's nested and flat forms.
type documentSymbol struct {
	Name           string           `json:"name"`
	Kind           int              `json:"kind"`
	Range          textRange        `json:"range"`
	SelectionRange textRange        `json:"selectionRange"`
	Children       []documentSymbol `json:"children"`
	Location       *location        `json:"location"`
	ContainerName  string           `json:"containerName"`
}

// kindNames has the protocol's kinds of symbol, which start at 1.
var kindNames = strings.Split("symbol,file,namespace,namespace,package,class,method,property,field,constructor,enum,interface,"+
	"function,variable,constant,value,value,value,value,object,key,value,enum member,struct,event,operator,type", ",")

func (d declaration) callable() bool { return lang.List("function method constructor").Has(d.kind) }

func (d declaration) qualified() string {
	return strings.Join(append(slices.Clip(d.owners), d.name), ".")
}

// declarations lists those of a file that is open, in order.
func (n *navigation) declarations(s *server, file string) ([]declaration, error) {
	if list, ok := n.declared[file]; ok {
		return list, nil
	}
	var symbols []documentSymbol
	if err := s.call(n.ctx, "textDocument/documentSymbol", s.about(file), &symbols); err != nil {
		return nil, err
	}
	list := n.flatten(file, symbols, declaration{})
	if amend := n.lang.naming.amend; amend != nil {
		list = amend(n, file, list)
	}
	slices.SortStableFunc(list, func(a, b declaration) int { return a.at - b.at })
	n.declared[file] = slices.CompactFunc(list, func(a, b declaration) bool { return a.at == b.at })
	return n.declared[file], nil
}

var (
	typeArguments = lazy.Regexp(`^impl(<.*?>)? (.* for )?&?|<.*>|^\((get|set)\) |\(.*\)$`)
	keyword       = lazy.Regexp(`\b(type|typedef|struct|union|enum)\s+$`)
)

func (n *navigation) flatten(file string, symbols []documentSymbol, parent declaration) (list []declaration) {
	m := n.text(file)
	for _, sym := range symbols {
		if sym.Location != nil {
			sym.Range, sym.SelectionRange, sym.Name = sym.Location.Range, sym.Location.Range, sym.ContainerName+"."+sym.Name
		}
		parts := nameParts(typeArguments().ReplaceAllString(sym.Name, ""))
		d := declaration{owners: parent.owners, kind: "symbol", start: m.offset(sym.Range.Start), end: m.offset(sym.Range.End)}
		if 0 < sym.Kind && sym.Kind < len(kindNames) {
			d.kind = kindNames[sym.Kind]
		}
		if parent.name != "" {
			d.owners, d.member = append(slices.Clip(parent.owners), parent.name), parent.kind != "namespace"
		}
		from := m.offset(sym.SelectionRange.Start)
		var offsets []int
		if len(parts) > 0 {
			d.owners, d.name = slices.Concat(d.owners, parts[:len(parts)-1]), parts[len(parts)-1]
			offsets = outline.WordOffsets(m.text[from:max(from, min(d.end, from+maxContext))], d.name)
		}
		if len(offsets) == 0 { // It has no name, as with an anonymous namespace or a callback.
			if !d.callable() {
				list = append(list, n.flatten(file, sym.Children, parent)...)
			}
			continue
		}
		d.spot = spot{file, from + offsets[0]}
		d.member = d.member || lang.List("method property field constructor").Has(d.kind)
		if n.imports(d) {
			continue
		}
		if word := keyword().FindSubmatch(lineBefore(m.text, d.at)); word != nil && !d.callable() && !d.member {
			d.kind = string(word[1])
		}
		list = append(list, d)
		if !d.callable() && !n.holdsFunction(d) {
			list = append(list, n.flatten(file, sym.Children, d)...)
		}
	}
	return list
}

func lineBefore(text []byte, at int) []byte {
	return bytes.TrimPrefix(text[bytes.LastIndexByte(text[:at], '\n')+1:at], byteOrderMark)
}

// Outlines implements lint.Outliner.
func (c *checker) Outlines(file string) bool { return c.lang.navigates(file) }

// Outline implements lint.Outliner.
func (c *checker) Outline(ctx context.Context, tree lint.Tree, file string) (list []lint.Declaration, err error) {
	n := c.navigate(ctx, tree)
	n.load([]string{file})
	if err := n.firstGap(); err != nil {
		return nil, err
	}
	m := n.text(file)
	for _, d := range n.declared[file] {
		entry := lint.Declaration{Owner: strings.Join(d.owners, "."), Name: d.name, Summary: strings.Join(strings.Fields(n.header(d)), " ")}
		entry.Line, _ = m.lineColAt(d.at)
		entry.First, _ = m.lineColAt(n.preamble(d))
		entry.Last, _ = m.lineColAt(n.reach(d) - 1)
		list = append(list, entry)
	}
	return list, nil
}

// load gets the declarations of some files.
func (n *navigation) load(files []string) {
	files = filter(files, func(file string) bool { _, done := n.declared[file]; return !done })
	n.visit(files, func(s *server, file string) error {
		_, err := n.declarations(s, file)
		return err
	})
}

// declarationAt finds the loaded declaration whose name is at a spot.
func (n *navigation) declarationAt(at spot) (declaration, bool) {
	list := n.declared[at.file]
	i, ok := slices.BinarySearchFunc(list, at.at, func(d declaration, at int) int { return cmp.Compare(d.at, at) })
	if !ok {
		return declaration{}, false
	}
	return list[i], true
}
