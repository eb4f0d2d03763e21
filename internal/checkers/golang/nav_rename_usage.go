package golang

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/refactor/satisfy"
)

// A usage is what code does with the interfaces that have a method of the old name.
type usage struct {
	ties     []tie             // a value is converted, or a type argument constrained
	asserted map[identity]bool // the interface is looked for at run time
	partial  bool              // some of the code could not be checked
}

// interfaceUsage checks all the code that can reach the interfaces that declare these methods.
func (r *renamer) interfaceUsage(contracts []*occurrence) usage {
	s := newSpread(newPlan(r.run))
	for _, o := range contracts {
		d := r.outline(o.file).declAt(r.outline(o.file).tokens.Pos(o.offset))
		s.wants.of(o.file).add(d)
		for _, it := range d.items {
			s.taintItem(o.file, it, nil)
		}
	}
	s.finish()

	u := usage{asserted: map[identity]bool{}}
	stops := r.eachWorld(s.wants, nil, newInfo, func(_ *unit, w *world) { usageReader{r, w, &u}.read() })
	u.partial = u.partial || len(stops) > 0
	return u
}

// A usageReader adds one unit's code to a usage.
type usageReader struct {
	*renamer
	*world
	usage *usage
}

func (u usageReader) read() {
	defer func() {
		if recover() != nil { // satisfy is only defined for well-typed code
			u.usage.partial = true
		}
	}()
	if slices.ContainsFunc(u.assembly.typeErrors(u.checked), func(f finding) bool { return !f.Unused }) {
		u.usage.partial = true
	}
	files, _, _ := u.assembly.soundFiles(u.checked)
	for _, file := range files {
		ast.Inspect(file, u.visit)
	}
	var finder satisfy.Finder
	finder.Find(u.info, files)
	for constraint := range finder.Result {
		u.tie(constraint.LHS, constraint.RHS)
	}
}

func (u usageReader) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.TypeAssertExpr:
		u.assert(u.info.TypeOf(node.Type))
	case *ast.CaseClause:
		for _, expr := range node.List {
			if u.info.Types[expr].IsType() {
				u.assert(u.info.TypeOf(expr))
			}
		}
	case *ast.Ident:
		u.instance(node)
	case ast.Expr: // errors.As and reflect are handed pointers to interfaces
		if pointer, ok := u.info.TypeOf(node).(*types.Pointer); ok {
			u.assert(pointer.Elem())
		}
	}
	return true
}

// instance ties type arguments to their constraints. Generic code may also assert them.
func (u usageReader) instance(id *ast.Ident) {
	args := u.info.Instances[id].TypeArgs
	if args.Len() == 0 || u.info.Uses[id] == nil {
		return
	}
	generic, ok := u.info.Uses[id].Type().(interface{ TypeParams() *types.TypeParamList })
	for i := 0; ok && i < min(args.Len(), generic.TypeParams().Len()); i++ {
		u.tie(generic.TypeParams().At(i).Constraint(), args.At(i))
		if pkg := u.info.Uses[id].Pkg(); pkg == nil || pkg.Path() != "slices" && pkg.Path() != "maps" && pkg.Path() != "iter" {
			u.assert(args.At(i))
		}
	}
}

func (u usageReader) tie(iface, t types.Type) {
	if a, b := u.method(iface), u.method(t); a != nil && b != nil {
		u.usage.ties = append(u.usage.ties, tie{*a, *b})
	}
}

func (u usageReader) assert(t types.Type) {
	if t != nil && types.IsInterface(t) {
		if id := u.method(t); id != nil {
			u.usage.asserted[*id] = true
		}
	}
}

// method gives a type's method of the old name, if it has one.
func (u usageReader) method(t types.Type) *identity {
	for _, m := range methodsOf(t) {
		if m.Name() == u.from {
			return new(u.identityOf(u.binding(m)))
		}
	}
	return nil
}
