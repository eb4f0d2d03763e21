package golang

import (
	"errors"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// An entity is a declaration that has a name from outside: one at package
// level, or a field or method of one. It is known from syntax alone.
type entity struct {
	identity
	path     string // the import path of its package
	file     *source
	ident    *ast.Ident
	kind     string
	typ      ast.Expr // of a type declaration
	alias    bool     // a type that is another name for a named one
	embedded bool
}

// An identity is shared by the twins of a declaration in files for other builds.
// It holds no position, since those of a surface may be stale.
type identity struct {
	home   home
	dotted string // as in Lookup, Store.Get or Config.Server.Port
}

// A home is the package of a declaration.
type home struct {
	scope
	program string // the file, for a generator behind the "ignore" tag
}

func (id identity) name() string { return id.dotted[strings.LastIndexByte(id.dotted, '.')+1:] }

func (id identity) owner() string {
	return id.dotted[:max(strings.LastIndexByte(id.dotted, '.'), 0)]
}

func (id identity) renamed(name string) identity {
	return identity{id.home, strings.TrimSuffix(id.dotted, id.name()) + name}
}

func (n *navigation) homeOf(s *source) home {
	h := n.header(s)
	at := home{scope: scope{filepath.Dir(s.name), h.pkg}}
	if h.pkg == "main" && slices.Contains(customTags(h.constraint), "ignore") {
		at.program = s.name
	}
	return at
}

// declaredIn gives the entities with a name, or all if it is empty, in files of the workspace.
func (n *navigation) declaredIn(files []*source, name string) []*entity {
	return n.declaredAs("", files, name)
}

// declaredAs is declaredIn for files that may be outside the workspace, whose import path then has to be given.
func (n *navigation) declaredAs(path string, files []*source, name string) (list []*entity) {
	if name != "" {
		files = n.filesWith(files, name)
	}
	for s, o := range n.outlinesOf(files) {
		c := entityCollector{want: name, base: entity{identity: identity{home: n.homeOf(s)}, path: path, file: s}}
		if dir := c.base.home.dir; path == "" && n.moduleOf(dir) != nil {
			c.base.path = n.moduleOf(dir).importPath(dir)
		}
		for _, d := range o.decls {
			c.decl(d.stripped)
		}
		list = append(list, c.found...)
	}
	return list
}

type entityCollector struct {
	want  string
	base  entity
	found []*entity
}

// add records a declaration if it is wanted, and then the members of its type.
func (c *entityCollector) add(owner string, id *ast.Ident, kind string, typ ast.Expr, embedded bool) {
	if id == nil || id.Name == "_" {
		return
	}
	dotted := id.Name
	if owner != "" {
		dotted = owner + "." + id.Name
	}
	if c.want == "" || c.want == id.Name {
		e := c.base
		e.dotted, e.ident, e.kind, e.typ, e.embedded = dotted, id, kind, typ, embedded
		c.found = append(c.found, &e)
	}
	c.members(dotted, typ)
}

func (c *entityCollector) decl(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			c.add("", decl.Name, "func", nil, false)
		} else if len(decl.Recv.List) > 0 && baseName(decl.Recv.List[0].Type) != "" {
			c.add(baseName(decl.Recv.List[0].Type), decl.Name, "method", nil, false)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			c.spec(decl.Tok, spec)
		}
	}
}

func (c *entityCollector) spec(keyword token.Token, spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		_, named := typeName(spec.Type)
		c.base.alias = spec.Assign.IsValid() && named != nil
		c.add("", spec.Name, "type", spec.Type, false)
		c.base.alias = false
	case *ast.ValueSpec:
		for i, id := range spec.Names {
			typ := spec.Type
			if typ == nil && i < len(spec.Values) {
				if literal, ok := spec.Values[i].(*ast.CompositeLit); ok {
					typ = literal.Type
				}
			}
			c.add("", id, keyword.String(), typ, false)
		}
	}
}

// members adds the fields or methods of a type literal, or of the one that it holds.
func (c *entityCollector) members(owner string, typ ast.Expr) {
	switch typ := ast.Unparen(typ).(type) {
	case *ast.StarExpr:
		c.members(owner, typ.X)
	case *ast.ArrayType:
		c.members(owner, typ.Elt)
	case *ast.MapType:
		c.members(owner, typ.Value)
	case *ast.InterfaceType:
		for _, f := range typ.Methods.List {
			for _, id := range f.Names {
				c.add(owner, id, "interface method", nil, false)
			}
		}
	case *ast.StructType:
		for _, f := range typ.Fields.List {
			for _, id := range f.Names {
				c.add(owner, id, "field", f.Type, false)
			}
			if len(f.Names) == 0 {
				_, id := typeName(f.Type)
				c.add(owner, id, "field", nil, true)
			}
		}
	}
}

func (n *navigation) placeOf(s *source, pos token.Pos) lint.Place {
	at := n.outline(s).place(pos)
	return lint.Place{Path: s.shown(), Line: at.Line, Col: at.Column}
}

func (n *navigation) symbol(e *entity) lint.Symbol {
	qualifier := e.home.pkg
	if n.foreign(e.home.dir) {
		qualifier = e.path
	}
	return lint.Symbol{Name: qualifier + "." + e.dotted, Kind: e.kind, Package: e.path, At: n.placeOf(e.file, e.ident.Pos())}
}

// symbols gives one symbol for each identity.
func (n *navigation) symbols(entities []*entity) (list []lint.Symbol) {
	seen := map[identity]bool{}
	for _, e := range entities {
		if !seen[e.identity] {
			seen[e.identity], list = true, append(list, n.symbol(e))
		}
	}
	return list
}

// foreign reports whether a directory belongs to a dependency.
func (n *navigation) foreign(dir string) bool {
	_, inside := n.rel(dir)
	return !inside || n.moduleOf(dir) != nil && n.moduleOf(dir).vendored(dir)
}

// entityAt is the inverse of symbol.
func (n *navigation) entityAt(sym lint.Symbol) (*entity, error) {
	if s := n.source(absolute(n.tree.Root(), sym.At.Path)); s != nil {
		for _, e := range n.declaredAs(sym.Package, []*source{s}, identity{dotted: sym.Name}.name()) {
			if n.placeOf(s, e.ident.Pos()) == sym.At {
				return e, nil
			}
		}
	}
	return nil, errors.New(sym.Name + " is not declared where it was")
}

// twins gives all the declarations of an entity, with the entity itself first.
func (n *navigation) twins(e *entity) []*entity {
	if n.foreign(e.home.dir) {
		return []*entity{e}
	}
	isTwin := func(t *entity) bool { return t.identity == e.identity && t.ident != e.ident }
	return append([]*entity{e}, filter(n.declaredIn(n.folder(e.home.dir).gos, e.name()), isTwin)...)
}
