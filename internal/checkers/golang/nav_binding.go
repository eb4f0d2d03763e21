package golang

import (
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// A world is the result of one run of go/types, or a surface, with all that it imports.
// Objects of different worlds are never equal, so they are compared through their identities.
type world struct {
	*checked // of a surface, only the types
	n        *navigation
	view     *view
	assembly *assembly // nil for a surface
}

// A binding is an object of some world.
type binding struct {
	obj  types.Object
	from home
	in   *world
}

func (w *world) binding(obj types.Object) binding {
	b := binding{obj: declaredForm(obj), in: w}
	if obj.Pkg() == w.types && w.assembly != nil {
		if part, _ := w.assembly.locate(obj.Pos()); part != nil {
			b.from = w.n.homeOf(part.original())
		}
	} else if p := w.pkgOf(obj); p != nil {
		b.from.scope = scope{p.dir, obj.Pkg().Name()}
	}
	return b
}

func (w *world) pkgOf(obj types.Object) *pkg {
	if obj.Pkg() == nil {
		return nil
	}
	return w.view.lookup(obj.Pkg().Path())
}

// declaredForm undoes the instantiation of a generic type's member.
func declaredForm(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Var:
		return obj.Origin()
	case *types.Func:
		return obj.Origin()
	}
	return obj
}

func (b binding) is(id identity) bool {
	return b.from == id.home && b.obj.Name() == id.name() && id.object(b.obj.Pkg()) == b.obj
}

// object looks an identity up in one version of its package. It is nil if that lacks it.
func (id identity) object(pkg *types.Package) types.Object {
	names := strings.Split(id.dotted, ".")
	obj := pkg.Scope().Lookup(names[0])
	for _, name := range names[1:] {
		if obj == nil {
			return nil
		}
		obj = ownMember(obj.Type(), name)
	}
	return declaredForm(obj)
}

// ownMember finds a member that is not promoted, in a type or in the one that it holds.
func ownMember(t types.Type, name string) types.Object {
	members := directMembers(t)
	if i := slices.IndexFunc(members, func(obj types.Object) bool { return obj.Name() == name }); i >= 0 {
		return members[i]
	}
	if holder, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		if _, named := types.Unalias(holder.Elem()).(*types.Named); !named {
			return ownMember(holder.Elem(), name)
		}
	}
	return nil
}

func directMembers(t types.Type) (list []types.Object) {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for m := range named.Methods() {
			list = append(list, m)
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for f := range t.Fields() {
			list = append(list, f)
		}
	case *types.Interface:
		for m := range t.Methods() {
			list = append(list, m)
		}
	}
	return list
}

func membersNamed(t types.Type, name string) []types.Object {
	return filter(allMembers(t), func(obj types.Object) bool { return obj.Name() == name })
}

// allMembers gives the fields and methods at every depth of embedding, hidden ones included.
func allMembers(t types.Type) (list []types.Object) {
	seen := map[types.Object]bool{}
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		for _, obj := range directMembers(pointee(queue[0])) {
			if seen[declaredForm(obj)] {
				continue
			}
			seen[declaredForm(obj)], list = true, append(list, obj)
			if f, ok := obj.(*types.Var); ok && f.Embedded() {
				queue = append(queue, f.Type())
			}
		}
	}
	return list
}

func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// entityOf finds the declaration of an object. It is nil for one that has no name from outside.
func (n *navigation) entityOf(b binding) *entity {
	return n.entities.get(b.obj, func() *entity {
		path, files := "", n.folder(b.from.dir).gos
		if _, inside := n.rel(b.from.dir); !inside {
			p := b.in.pkgOf(b.obj)
			if p == nil {
				return nil
			}
			path, files = p.path, p.lib
		}
		for _, e := range n.declaredAs(path, files, b.obj.Name()) {
			if b.is(e.identity) {
				return e
			}
		}
		return nil
	})
}

// A bound is an entity with its object.
type bound struct {
	*entity
	binding
}

// bind finds the objects of entities, each in a build that has its file. Those that cannot be checked become gaps.
func (n *navigation) bind(entities []*entity) (list []bound) {
	wants, worlds := wantSet{}, map[*source]*world{}
	for _, e := range entities {
		if !n.foreign(e.home.dir) {
			wants[e.file] = new(want)
		} else if v, p := n.importable(e.path, n.ownFiles()); p != nil && p.dir == e.home.dir {
			worlds[e.file], _ = n.surfaceWorld(v, p)
		}
	}
	stops := n.eachWorld(wants, nil, nil, func(u *unit, w *world) {
		for s := range u.wants {
			worlds[s] = w
		}
	})
	for _, e := range entities {
		if stop := stops[e.file]; stop != nil {
			n.gaps = append(n.gaps, stop.remark(n.symbol(e).At))
			delete(stops, e.file) // once is enough
		} else if w := worlds[e.file]; w != nil && e.object(w.types) != nil {
			list = append(list, bound{e, w.binding(e.object(w.types))})
		}
	}
	return list
}

func (n *navigation) surfaceWorld(v *view, p *pkg) (*world, *obstacle) {
	s := v.surface(p, nil)
	if s.stop != nil {
		return nil, s.stop
	}
	return &world{checked: &checked{types: s.types}, n: n, view: v}, nil
}

// importable finds a package as the first of the files to import it sees it, or else as the first file would.
func (n *navigation) importable(path string, files []*source) (*view, *pkg) {
	if len(files) == 0 {
		return nil, nil
	}
	i := slices.IndexFunc(files, func(s *source) bool { return n.imports(s, path) })
	v := n.defaultView(filepath.Dir(files[max(i, 0)].name))
	if v == nil {
		return nil, nil
	}
	return v, v.importAll(map[string]string{path: path})[path].to
}

// importAll links packages through one that does nothing but import them.
func (v *view) importAll(paths map[string]string) map[string]edge {
	importer := &pkg{fileSets: new(fileSets), listed: &listed{imports: paths}}
	v.link([]*pkg{importer}, nil)
	return importer.edges
}
