package read

import (
	"bytes"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"strings"
)

func outlineGo(text []byte) outline {
	whole, err := parseGo(text, 0)
	o := outline{noun: "declaration", scope: whole.syntax.Name.Name}
	problems, isBroken := errors.AsType[scanner.ErrorList](err)
	if !isBroken {
		o.decls = whole.decls()
		return o
	}
	o.broken = whole.line(whole.file.Pos(problems[0].Pos.Offset))
	// One missing brace makes the parser swallow all that follows, so give it each part alone.
	above := 0
	for _, part := range splitGo(text) {
		src, _ := parseGo(append([]byte("package p\n"), bytes.TrimRight(part, " \t\r\n")...), above-1)
		o.decls = append(o.decls, src.decls()...)
		above += bytes.Count(part, []byte("\n"))
	}
	return o
}

// splitGo cuts text before each declaration that starts a line, and before the comments above it.
func splitGo(text []byte) (parts [][]byte) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, text, nil, scanner.ScanComments)
	start, lead := 0, -1
	for pos, tok, _ := s.Scan(); tok != token.EOF; pos, tok, _ = s.Scan() {
		at := file.Offset(pos)
		startsLine := at == 0 || text[at-1] == '\n'
		if startsLine && lead < 0 {
			lead = at
		}
		if startsLine && (tok == token.FUNC || tok == token.TYPE || tok == token.VAR || tok == token.CONST) {
			parts, start = append(parts, text[start:lead]), lead
		}
		if tok != token.COMMENT {
			lead = -1
		}
	}
	return append(parts, text[start:])
}

// A goSource is a parsed file, or a parsed part of one.
type goSource struct {
	text   []byte
	syntax *ast.File
	file   *token.File
	shift  int // turns a line of text into a line of the file
}

// parseGo returns what could be parsed even with an error.
func parseGo(text []byte, shift int) (goSource, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	return goSource{text, syntax, fset.File(syntax.FileStart), shift}, err
}

func (g goSource) decls() (all []decl) {
	for _, d := range g.syntax.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			all = append(all, g.function(d))
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				all = append(all, g.spec(d, spec)...)
			}
		}
	}
	return all
}

func (g goSource) function(f *ast.FuncDecl) decl {
	d := g.named(f.Name, f.Doc, f)
	d.summary = g.oneLine(f.Pos(), f.Type.End())
	if f.Recv != nil && len(f.Recv.List) > 0 {
		d.owner, _, _ = strings.Cut(strings.Trim(types.ExprString(f.Recv.List[0].Type), "(*)"), "[")
	}
	return d
}

func (g goSource) spec(parent *ast.GenDecl, spec ast.Spec) (all []decl) {
	item := func(name *ast.Ident, doc *ast.CommentGroup, summary string) decl {
		d := g.named(name, parent.Doc, parent)
		if len(parent.Specs) > 1 {
			d = g.named(name, doc, spec)
			d.group = g.extent(parent.Doc, parent)
		}
		d.summary = strings.TrimSpace(parent.Tok.String() + " " + summary)
		return d
	}
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		summary, members := g.typeParts(spec)
		return append([]decl{item(spec.Name, spec.Doc, summary)}, members...)
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			all = append(all, item(name, spec.Doc, name.Name+" "+valueType(spec)))
		}
	}
	return all
}

func valueType(spec *ast.ValueSpec) string {
	if spec.Type == nil {
		return ""
	}
	return types.ExprString(spec.Type)
}

// typeParts returns the summary of a type, and its fields or the methods of its interface.
func (g goSource) typeParts(spec *ast.TypeSpec) (summary string, members []decl) {
	switch typ := spec.Type.(type) {
	case *ast.StructType:
		return g.oneLine(spec.Pos(), typ.Fields.Opening), g.members(spec.Name.Name, typ.Fields)
	case *ast.InterfaceType:
		members = g.members(spec.Name.Name, typ.Methods)
		var names []string
		for _, m := range members {
			names = append(names, m.name)
		}
		return g.oneLine(spec.Pos(), typ.Methods.Opening) + "{" + strings.Join(names, ", ") + "}", members
	}
	return g.oneLine(spec.Pos(), spec.End()), nil
}

func (g goSource) members(owner string, list *ast.FieldList) (all []decl) {
	for _, field := range list.List {
		for _, name := range field.Names {
			d := g.named(name, field.Doc, field)
			d.owner, d.group, d.minor = owner, g.extent(nil, list), true
			all = append(all, d)
		}
	}
	return all
}

func (g goSource) named(name *ast.Ident, doc *ast.CommentGroup, node ast.Node) decl {
	return decl{name: name.Name, line: g.line(name.Pos()), extent: g.extent(doc, node)}
}

func (g goSource) extent(doc *ast.CommentGroup, node ast.Node) span {
	start, end := node.Pos(), node.End()
	if doc != nil {
		start = doc.Pos()
	}
	if end <= node.Pos() { // the parser never found it
		end = g.syntax.FileEnd
	}
	return span{g.line(start), g.line(end)}
}

// line pays no heed to //line directives, which speak of another file.
func (g goSource) line(pos token.Pos) int {
	return g.file.PositionFor(pos, false).Line + g.shift
}

var joinedList = strings.NewReplacer("( ", "(", ", )", ")")

func (g goSource) oneLine(start, end token.Pos) string {
	source := g.text[g.file.Offset(start):g.file.Offset(max(start, end))]
	return joinedList.Replace(strings.Join(strings.Fields(string(source)), " "))
}
