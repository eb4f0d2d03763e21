package golang

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"hash/maphash"
	"slices"
)

// An outline is a file without its bodies, and the names that its declarations mention.
type outline struct {
	stop    *obstacle
	tokens  *token.File
	shell   ast.File // the package clause alone
	imports []importDecl
	decls   []declaration // all but the imports
	head    refs          // what the stripped declarations mention
	digest  digest        // of the stripped declarations
}

type importDecl struct {
	importSpec
	spec *ast.ImportSpec
}

// A declaration is one top-level declaration, which is the unit of re-checking.
type declaration struct {
	index    int      // in the file's Decls
	stripped ast.Decl // nil if nothing of it matters to others
	from, to token.Pos
	items    []item
	mentions refs // everything, bodies included
	traits   traits
}

// An item is a function, a method, or one spec of a group, which is the unit of change.
type item struct {
	names   []string // for a method, its receiver's type
	method  string
	aliasOf string // for an alias, the local type that it stands for
	pos     token.Pos
	digest  digest // of the stripped text
	head    refs
}

// refs is a sorted set of hashed names. A collision only costs a needless re-check.
type refs []ref

type ref uint32

func nameRef(name string) ref { return ref(maphash.String(seed, name)) }

// selectorRef stands for qualifier.name. Either part may be empty, to stand for any.
func selectorRef(qualifier, name string) ref { return nameRef(qualifier)*31 + nameRef(name) + 1 }

func (rs refs) has(r ref) bool {
	_, found := slices.BinarySearch(rs, r)
	return found
}

func (rs refs) uses(qualifier string) bool { return rs.has(selectorRef(qualifier, "")) }

func (rs refs) sorted() refs {
	slices.Sort(rs)
	return slices.Clone(slices.Compact(rs))
}

// collect adds the names that a node mentions. It does no scoping, so locals count too.
func (rs refs) collect(node ast.Node) refs {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			rs = append(rs, nameRef(n.Name))
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		case *ast.SelectorExpr:
			rs = append(rs, selectorRef("", n.Sel.Name))
			if x, ok := n.X.(*ast.Ident); ok {
				rs = append(rs, selectorRef(x.Name, ""), selectorRef(x.Name, n.Sel.Name))
			}
			ast.Inspect(n.X, visit)
			return false
		}
		return true
	}
	ast.Inspect(node, visit)
	return rs
}

// outline gives the outline of a file that may change. It is kept with the source.
func (r *run) outline(s *source) *outline {
	return s.outline.get(func() *outline {
		if r.changed[s.path] {
			return outlineOf(r.syntax(s), true) // the whole tree is needed next
		}
		return outlineOf(r.parse(s, 0), true)
	})
}

// outlineOf strips a file. Without detail, it keeps only what a surface needs.
func outlineOf(parsed *syntax, detail bool) *outline {
	o := &outline{stop: parsed.stop, tokens: parsed.tokens}
	if o.stop != nil {
		return o
	}
	file := parsed.file
	o.shell = ast.File{Package: file.Package, Name: file.Name, FileStart: file.FileStart, FileEnd: file.FileEnd, GoVersion: file.GoVersion}
	for _, spec := range file.Imports {
		o.imports = append(o.imports, importDecl{importOf(spec), spec})
	}
	var scratch refs
	for i, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			continue
		}
		var s stripper
		d := declaration{index: i, stripped: s.decl(decl), from: decl.Pos(), to: decl.End()}
		if d.stripped != nil {
			o.head = o.head.collect(d.stripped)
		}
		if detail {
			scratch = scratch[:0].collect(decl)
			d.mentions, d.traits = scratch.sorted(), traitsOf(decl)
			d.items = itemsOf(parsed, decl, d.stripped, s.cut)
			for _, it := range d.items {
				o.digest.number(uint64(it.digest))
			}
		}
		o.decls = append(o.decls, d)
	}
	o.head = o.head.sorted()
	return o
}

func itemsOf(parsed *syntax, whole, stripped ast.Decl, cut []ast.Node) []item {
	switch decl := stripped.(type) {
	case *ast.FuncDecl:
		it := item{names: []string{decl.Name.Name}, pos: decl.Name.Pos(), head: refs{}.collect(decl.Type)}
		if decl.Recv != nil && len(decl.Recv.List) > 0 {
			it.names[0], it.method = baseName(decl.Recv.List[0].Type), decl.Name.Name
		}
		it.head, it.digest = it.head.sorted(), tokenDigest(parsed, whole, cut)
		return []item{it}
	case *ast.GenDecl:
		return specItems(parsed, whole.(*ast.GenDecl), decl, cut)
	}
	return nil
}

func specItems(parsed *syntax, whole, stripped *ast.GenDecl, cut []ast.Node) []item {
	var list []item
	var repeated item // the last constant with a value, which those without one repeat
	for i, spec := range stripped.Specs {
		it := item{pos: spec.Pos(), digest: tokenDigest(parsed, whole.Specs[i], cut), head: refs{}.collect(spec)}
		it.digest.number(uint64(whole.Tok))
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			it.names = []string{spec.Name.Name}
			if spec.Assign.IsValid() {
				it.aliasOf = baseName(spec.Type)
			}
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				it.names = append(it.names, name.Name)
			}
			if whole.Tok == token.CONST && len(spec.Values) > 0 {
				repeated = item{digest: it.digest, head: slices.Clone(it.head)}
			} else if whole.Tok == token.CONST {
				it.digest.number(uint64(repeated.digest))
				it.head = append(it.head, repeated.head...)
			}
		}
		it.head = it.head.sorted()
		if it.head.has(nameRef("iota")) {
			it.digest.number(uint64(i))
		}
		list = append(list, it)
	}
	return list
}

// baseName gives T for T, *T and T[P], and nothing for other types.
func baseName(expr ast.Expr) string {
	if qualifier, name := typeName(expr); name != nil && qualifier == "" {
		return name.Name
	}
	return ""
}

// typeName gives p and T for p.T, *p.T and p.T[X], and nothing for a type literal.
func typeName(expr ast.Expr) (qualifier string, name *ast.Ident) {
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return "", e
	case *ast.SelectorExpr:
		return types.ExprString(e.X), e.Sel
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return "", nil
}

// tokenDigest sums a node's tokens, less those of the parts that were cut, so comments and layout do not count.
func tokenDigest(parsed *syntax, node ast.Node, cut []ast.Node) digest {
	var d digest
	add := func(from, to token.Pos) {
		text := parsed.text[parsed.tokens.Offset(from):parsed.tokens.Offset(to)]
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
		for _, tok, lit := s.Scan(); tok != token.EOF; _, tok, lit = s.Scan() {
			d.number(uint64(tok))
			if tok.IsLiteral() {
				d.text(lit)
			}
		}
	}
	at := node.Pos()
	first, _ := slices.BinarySearchFunc(cut, at, func(c ast.Node, at token.Pos) int { return int(c.Pos() - at) })
	for _, c := range cut[first:] {
		if c.End() > node.End() {
			break
		}
		add(at, c.Pos())
		at = c.End()
	}
	add(at, node.End())
	return d
}

// declAt gives the declaration that holds a position, or nil.
func (o *outline) declAt(pos token.Pos) *declaration {
	i, _ := slices.BinarySearchFunc(o.decls, pos, func(d declaration, pos token.Pos) int { return int(d.to - pos) })
	if i == len(o.decls) || pos < o.decls[i].from {
		return nil
	}
	return &o.decls[i]
}

// declsOn gives the declarations that have a part on a line.
func (o *outline) declsOn(line int) []*declaration {
	var list []*declaration
	for i := range o.decls {
		if d := &o.decls[i]; o.place(d.from).Line <= line && line <= o.place(d.to).Line {
			list = append(list, d)
		}
	}
	return list
}

// place gives a position in the file itself, whatever its //line comments say.
func (o *outline) place(pos token.Pos) token.Position { return o.tokens.PositionFor(pos, false) }

func (o *outline) mentions(r ref) bool {
	return slices.ContainsFunc(o.decls, func(d declaration) bool { return d.mentions.has(r) })
}

func (o *outline) declares(name string) bool {
	return slices.ContainsFunc(o.decls, func(d declaration) bool { return d.declares(name) })
}

func (d *declaration) declares(name string) bool {
	return slices.ContainsFunc(d.items, func(it item) bool { return it.method == "" && slices.Contains(it.names, name) })
}
