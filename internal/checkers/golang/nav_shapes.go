package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// shapes tell from syntax which of the workspace's types may have a member,
// so that only those need be type-checked.
type shapes struct {
	n       *navigation
	types   []*entity
	members map[identity][]string
	twins   map[identity][]*entity
	homes   map[string]home // by import path
}

func (n *navigation) typeShapes() *shapes {
	return n.shapes.get(func() *shapes {
		s := &shapes{n: n, members: map[identity][]string{}, twins: map[identity][]*entity{}, homes: map[string]home{}}
		files := n.ownFiles()
		n.readOutlines(files)
		// A file that does not parse is a gap only to a question whose name it spells.
		for _, e := range n.declaredIn(filter(files, func(s *source) bool { return n.outline(s).stop == nil }), "") {
			if owner := (identity{e.home, e.owner()}); owner.dotted != "" {
				s.members[owner] = append(s.members[owner], e.name())
			} else if e.kind == "type" {
				s.types, s.twins[e.identity] = append(s.types, e), append(s.twins[e.identity], e)
				if !e.file.isTest() && e.home.pkg != "main" {
					s.homes[e.path] = e.home
				}
			}
		}
		return s
	})
}

// having gives the defined types that have all the members by name, and perhaps a few that do not.
func (s *shapes) having(names ...string) []bound {
	return s.defined(func(e *entity) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !s.mayHave(e.identity, name, map[identity]bool{}) })
	})
}

// interfacesWithin gives the interfaces that declare no method but the named ones.
func (s *shapes) interfacesWithin(names []string) []bound {
	return s.defined(func(e *entity) bool {
		_, literal := ast.Unparen(e.typ).(*ast.InterfaceType)
		return literal && !slices.ContainsFunc(s.members[e.identity], func(name string) bool { return !slices.Contains(names, name) })
	})
}

func (s *shapes) defined(test func(*entity) bool) []bound {
	return s.n.bind(filter(s.types, func(e *entity) bool { return !e.alias && test(e) }))
}

func (s *shapes) mayHave(id identity, name string, seen map[identity]bool) bool {
	if seen[id] {
		return false
	}
	seen[id] = true
	if slices.Contains(s.members[id], name) {
		return true
	}
	if len(s.twins[id]) == 0 { // predeclared, or a dependency's
		if id.home.dir != "" && types.Universe.Lookup(id.dotted) != nil {
			return id.dotted == "error" && name == "Error"
		}
		return token.IsExported(name)
	}
	for _, e := range s.twins[id] {
		for _, base := range basesOf(e.typ) {
			if qualifier, ident := typeName(base); ident != nil && s.mayHave(identity{s.qualified(e, qualifier), ident.Name}, name, seen) {
				return true
			}
		}
	}
	return false
}

// qualified gives the package that a qualifier means where an entity is declared. It is zero for a dependency.
func (s *shapes) qualified(e *entity, qualifier string) home {
	if qualifier == "" {
		return e.home
	}
	for _, imp := range s.n.header(e.file).imports {
		if h, ok := s.homes[imp.path]; ok && (imp.name == qualifier || imp.name == "" && h.pkg == qualifier) {
			return h
		}
	}
	return home{}
}

// basesOf gives the types from which a type may get members.
func basesOf(typ ast.Expr) (bases []ast.Expr) {
	var fields *ast.FieldList
	switch typ := ast.Unparen(typ).(type) {
	case *ast.StructType:
		fields = typ.Fields
	case *ast.InterfaceType:
		fields = typ.Methods
	default:
		return []ast.Expr{typ}
	}
	for _, f := range fields.List {
		if len(f.Names) == 0 {
			bases = append(bases, f.Type)
		}
	}
	return bases
}
