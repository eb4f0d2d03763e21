package golang

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"squiggle/lint"
)

// findHolders gathers the types that have a member of the old name, their own or promoted.
func (r *renamer) findHolders() *lint.Refusal {
	if !r.wide {
		return nil
	}
	r.holders = filter(r.typeShapes().having(r.from), func(h bound) bool { return len(membersNamed(h.obj.Type(), r.from)) > 0 })
	// A type can gain the method in a build other than its own, or in a test.
	for _, o := range filter(r.seen, func(o *occurrence) bool { return o.declares }) {
		for _, b := range o.bindings {
			if named, ok := types.Unalias(receiverOf(b.obj)).(*types.Named); ok {
				if owner := b.in.binding(named.Obj()); r.entityOf(owner) != nil {
					r.holders = append(r.holders, bound{r.entityOf(owner), owner})
				}
			}
		}
	}
	return nil
}

// affected gives the holders in which the old name selects one of the group.
func (r *renamer) affected() []bound {
	return filter(r.holders, func(h bound) bool { return r.anyFollows(h, selections(h.obj.Type(), r.from)) })
}

// anyFollows reports whether one of a holder's members is in the group.
func (r *renamer) anyFollows(h bound, members []types.Object) bool {
	return slices.ContainsFunc(members, func(obj types.Object) bool { return r.follows(h.in.binding(obj), r.from) })
}

// checkPromotion refuses to hide or uncover a method. That compiles, and
// changes what a call through an interface does with no selector to show for it.
func (r *renamer) checkPromotion() *lint.Refusal {
	var met, uncovered []lint.Remark
	for _, h := range r.holders {
		if !r.anyFollows(h, membersNamed(h.obj.Type(), r.from)) {
			continue
		}
		for _, obj := range membersNamed(h.obj.Type(), r.to) {
			if _, method := obj.(*types.Func); method || r.renamesMethod() {
				met = append(met, r.alsoHas(h, obj))
			}
		}
	}
	for _, h := range r.affected() {
		for _, obj := range membersNamed(h.obj.Type(), r.from) {
			if _, method := obj.(*types.Func); method && !r.follows(h.in.binding(obj), r.from) {
				uncovered = append(uncovered, r.alsoHas(h, obj))
			}
		}
	}
	if len(met) > 0 {
		return refuse("a type would have two members of that name, and one would hide the other", anotherName, met...)
	}
	return refuseIf("it overrides a promoted method, which calls would reach in its place",
		"if that is meant, rename it by hand with edit_file", uncovered)
}

func (r *renamer) renamesMethod() bool { return strings.HasSuffix(r.target.kind, "method") }

func (r *renamer) alsoHas(h bound, member types.Object) lint.Remark {
	holder := r.symbol(h.entity)
	remark := lint.Remark{At: holder.At, Text: holder.Name + " also has another " + member.Name()}
	if e := r.entityOf(h.in.binding(member)); e != nil {
		remark.Text, remark.See = holder.Name+" also has "+r.symbol(e).Name+", declared", r.symbol(e).At
	}
	return remark
}

// checkOutsideInterfaces refuses to take a method from a type that implements a
// dependency's interface with it. The dependency may ask for it only at run time.
func (r *renamer) checkOutsideInterfaces() *lint.Refusal {
	if !r.renamesMethod() || !token.IsExported(r.from) {
		return nil
	}
	var broken []lint.Remark
	var outside once[[]*types.TypeName]
	for _, h := range r.affected() {
		set := methodsOf(h.obj.Type())
		name := wellKnownInterface(set, r.from, r.from)
		if name == "" {
			list := outside.get(func() []*types.TypeName { return r.outsideInterfaces(h.in.view) })
			if i := slices.IndexFunc(list, func(iface *types.TypeName) bool { return set.cover(methodsOf(iface.Type())) }); i >= 0 {
				name = list[i].Pkg().Name() + "." + list[i].Name()
			}
		}
		if name != "" {
			holder := r.symbol(h.entity)
			broken = append(broken, lint.Remark{At: holder.At, Text: holder.Name + " implements " + name + " with it"})
		}
	}
	return refuseIf("that would break an interface of a dependency",
		"keep "+r.from+", and add "+r.to+" as another method if you need it", broken)
}

// outsideInterfaces gives the dependencies' interfaces with a method of the old name that may be meant for the group:
// those that its packages or their importers name, and those that its packages import and that are too large to fit by chance.
func (r *renamer) outsideInterfaces(v *view) (list []*types.TypeName) {
	files := r.possibleUsers(r.group, false)
	r.readOutlines(files)
	edges := v.importAll(v.importPaths(files))
	for _, path := range slices.Sorted(maps.Keys(edges)) {
		to := edges[path].to
		if to == nil || !r.foreign(to.dir) {
			continue
		}
		users := filter(files, func(s *source) bool { return r.imports(s, path) })
		near := slices.ContainsFunc(users, func(s *source) bool { return r.homeOf(s) == r.target.home })
		for _, iface := range interfacesOf(v.surface(to, nil).types, r.from) {
			names := func(s *source) bool { return r.outline(s).mentions(selectorRef("", iface.Name())) }
			if near && len(methodsOf(iface.Type())) > 1 || slices.ContainsFunc(users, names) {
				list = append(list, iface)
			}
		}
	}
	return list
}

// interfacesOf gives a package's exported interfaces that have a method. The package may be nil.
func interfacesOf(pkg *types.Package, method string) (list []*types.TypeName) {
	if pkg == nil {
		return nil
	}
	for _, name := range pkg.Scope().Names() {
		obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if ok && obj.Exported() && types.IsInterface(obj.Type()) && methodsOf(obj.Type()).find(method) != nil {
			list = append(list, obj)
		}
	}
	return list
}
