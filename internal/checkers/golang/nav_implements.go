package golang

import (
	"go/types"
	"slices"

	"squiggle/lint"
)

// implementations relates a type or a method to the workspace's interfaces, or an interface to its types.
func (n *navigation) implementations(b bound) (implements, implementedBy []lint.Symbol) {
	method, _ := b.obj.(*types.Func)
	t := receiverOf(b.obj)
	if b.kind == "type" {
		t = b.obj.Type()
	} else if t == nil {
		return nil, nil
	}
	own := methodsOf(t)
	if len(own) == 0 {
		return nil, nil
	}
	names := make([]string, len(own))
	for i, m := range own {
		names[i] = m.Name()
	}
	if types.IsInterface(t) {
		return nil, n.counterparts(method, filter(n.typeShapes().having(names...), func(other bound) bool {
			return !types.IsInterface(other.obj.Type()) && isBasicInterface(t) && methodsOf(other.obj.Type()).cover(own)
		}))
	}
	return n.counterparts(method, filter(n.typeShapes().interfacesWithin(names), func(other bound) bool {
		return isBasicInterface(other.obj.Type()) && own.cover(methodsOf(other.obj.Type()))
	})), nil
}

// receiverOf gives the type that declares a method, and nil for any other object.
func receiverOf(obj types.Object) types.Type {
	if method, ok := obj.(*types.Func); ok && method.Signature().Recv() != nil {
		return pointee(method.Signature().Recv().Type())
	}
	return nil
}

func isBasicInterface(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.IsMethodSet() && iface.NumMethods() > 0
}

// counterparts gives the types themselves, or if method is set their methods of its name.
func (n *navigation) counterparts(method *types.Func, related []bound) []lint.Symbol {
	var list []*entity
	for _, b := range related {
		e := b.entity
		if method != nil {
			m := methodsOf(b.obj.Type()).find(method.Id())
			if m == nil {
				continue
			}
			e = n.entityOf(b.in.binding(m))
		}
		if e != nil {
			list = append(list, e)
		}
	}
	return n.symbols(list)
}

// A methodSet holds the methods that a type or a pointer to it has.
type methodSet []*types.Func

func methodsOf(t types.Type) (set methodSet) {
	t = pointee(t)
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for m := range types.NewMethodSet(t).Methods() {
		set = append(set, m.Obj().(*types.Func))
	}
	return set
}

// find takes a method's Id, which for an exported one is its name.
func (set methodSet) find(id string) *types.Func {
	if i := slices.IndexFunc(set, func(m *types.Func) bool { return m.Id() == id }); i >= 0 {
		return set[i]
	}
	return nil
}

// cover is types.Implements for types of different worlds, and for generic ones.
func (set methodSet) cover(wanted methodSet) bool { return unifier{}.methods(set, wanted) }

// A unifier compares types by name and structure. A type parameter stands for
// the first type that it meets, or in a nil unifier for all types.
type unifier map[*types.TypeParam]types.Type

func (u unifier) methods(set, wanted methodSet) bool {
	return !slices.ContainsFunc(wanted, func(w *types.Func) bool {
		m := set.find(w.Id())
		return m == nil || !u.alike(m.Type(), w.Type())
	})
}

func (u unifier) alike(a, b types.Type) bool {
	a, b = types.Unalias(a), types.Unalias(b)
	if _, ok := b.(*types.TypeParam); ok {
		a, b = b, a
	}
	switch a := a.(type) {
	case *types.TypeParam:
		if earlier := u[a]; earlier != nil {
			return unifier(nil).alike(earlier, b)
		} else if u != nil {
			u[a] = b
		}
		return true
	case *types.Named:
		b, ok := b.(*types.Named)
		return ok && fullName(a.Obj()) == fullName(b.Obj()) && (a.TypeArgs().Len() != b.TypeArgs().Len() ||
			slices.EqualFunc(slices.Collect(a.TypeArgs().Types()), slices.Collect(b.TypeArgs().Types()), u.alike))
	case *types.Pointer:
		b, ok := b.(*types.Pointer)
		return ok && u.alike(a.Elem(), b.Elem())
	case *types.Slice:
		b, ok := b.(*types.Slice)
		return ok && u.alike(a.Elem(), b.Elem())
	case *types.Array:
		b, ok := b.(*types.Array)
		return ok && a.Len() == b.Len() && u.alike(a.Elem(), b.Elem())
	case *types.Chan:
		b, ok := b.(*types.Chan)
		return ok && a.Dir() == b.Dir() && u.alike(a.Elem(), b.Elem())
	case *types.Map:
		b, ok := b.(*types.Map)
		return ok && u.alike(a.Key(), b.Key()) && u.alike(a.Elem(), b.Elem())
	case *types.Signature:
		b, ok := b.(*types.Signature)
		return ok && a.Variadic() == b.Variadic() && u.tuples(a.Params(), b.Params()) && u.tuples(a.Results(), b.Results())
	case *types.Struct:
		b, ok := b.(*types.Struct)
		return ok && slices.EqualFunc(slices.Collect(a.Fields()), slices.Collect(b.Fields()),
			func(x, y *types.Var) bool { return x.Id() == y.Id() && u.alike(x.Type(), y.Type()) })
	case *types.Interface: // by names alone, since a literal can reach itself through what it embeds
		b, ok := b.(*types.Interface)
		return ok && slices.EqualFunc(methodsOf(a), methodsOf(b), func(x, y *types.Func) bool { return x.Id() == y.Id() })
	}
	return types.Identical(a, b)
}

func (u unifier) tuples(a, b *types.Tuple) bool {
	return slices.EqualFunc(slices.Collect(a.Variables()), slices.Collect(b.Variables()),
		func(x, y *types.Var) bool { return u.alike(x.Type(), y.Type()) })
}

func fullName(obj types.Object) string {
	if obj.Pkg() == nil {
		return obj.Name()
	}
	return obj.Pkg().Path() + "." + obj.Name()
}
