package golang

import (
	"go/token"
	"go/types"
	"slices"

	"squiggle/lint"
)

// An implementation is a type that has all the methods of an interface which declares the old name.
// It may be so by design or by chance.
type implementation struct {
	contract *occurrence // the method in the interface
	holder   bound
	ends     tie
}

// A tie joins an interface's method to the one that implements it.
type tie [2]identity

// couple adds to the group the methods that the code ties to the target, by
// using their types as an interface. It refuses where a tie could exist unseen.
func (r *renamer) couple() *lint.Refusal {
	if !r.renamesMethod() {
		return nil
	}
	impls := r.implementationsAround()
	contracts := filter(r.seen, func(o *occurrence) bool {
		hasContract := func(impl implementation) bool { return impl.contract == o }
		return declaresInterfaceMethod(o) && (r.follows(o.bindings[0], r.from) || slices.ContainsFunc(impls, hasContract))
	})
	usage := r.interfaceUsage(contracts)
	tied := connected(r.target.identity, usage.ties)
	if refusal := r.join(tied, impls); refusal != nil {
		return refusal
	}
	for _, o := range contracts {
		if id := r.identityOf(o.bindings[0]); tied[id] && usage.asserted[id] && r.openToDependencies(o.bindings[0]) {
			return refuse("code tests for its interface at run time, where a dependency's type may have the method",
				"if none can, rename it by hand with edit_file", lint.Remark{At: o.at, Text: "the method is declared here"})
		}
	}
	return r.checkBroken(filter(impls, func(impl implementation) bool { return tied[impl.ends[0]] != tied[impl.ends[1]] }), usage)
}

// openToDependencies reports whether a type could implement a method's interface without knowing the workspace.
func (r *renamer) openToDependencies(b binding) bool {
	possible := true
	for _, m := range methodsOf(receiverOf(b.obj)) {
		possible = possible && m.Exported()
		types.TypeString(m.Type(), func(pkg *types.Package) string { // called for each package that the signature names
			p := b.in.view.lookup(pkg.Path())
			possible = possible && p != nil && r.foreign(p.dir)
			return ""
		})
	}
	return possible
}

// checkBroken judges the implementations that the rename would end.
func (r *renamer) checkBroken(impls []implementation, usage usage) *lint.Refusal {
	var risks []lint.Remark
	for _, impl := range impls {
		switch {
		case usage.asserted[impl.ends[0]]:
			risks = append(risks, r.describe(impl, ", as code may test at run time"))
		case usage.partial || r.isPublic(impl):
			risks = append(risks, r.describe(impl, ""))
		default:
			r.result.Notes = append(r.result.Notes, r.describe(impl, " only until now, which no code in the workspace relies on"))
		}
	}
	return refuseIf("that would break an interface", "to rename both, state the link with `var _ I = (*T)(nil)` "+
		"and send the interface's method as name; to part them, use edit_file", risks)
}

// join makes the tied methods part of the group.
func (r *renamer) join(tied map[identity]bool, impls []implementation) *lint.Refusal {
	if len(tied) == 1 {
		return nil
	}
	var links []lint.Remark
	help := "keep the name, or rename by hand with edit_file"
	for _, impl := range filter(impls, func(impl implementation) bool { return tied[impl.ends[0]] && tied[impl.ends[1]] }) {
		links = append(links, r.describe(impl, ""))
		if impl.ends[1] == r.target.identity && impl.ends[0].owner() != "" {
			help = "send " + impl.ends[0].home.pkg + "." + impl.ends[0].dotted +
				" as name to rename the interface's method and its implementations together"
		}
	}
	if r.target.kind == "method" {
		return refuse("that would break an interface", help, links...)
	}
	isCoupled := func(e *entity) bool { return tied[e.identity] && e.identity != r.target.identity }
	coupled := filter(r.declaredIn(r.ownFiles(), r.from), isCoupled)
	r.result.Coupled = r.symbols(coupled)
	if len(r.result.Coupled) < len(tied)-1 {
		return refuse("it is tied to a method of a dependency, or of an interface with no name",
			"keep the name, or rename by hand with edit_file", links...)
	}
	r.group = append(r.group, coupled...)
	return nil
}

// implementationsAround gives the implementations that lead to the target, directly or through one another.
func (r *renamer) implementationsAround() []implementation {
	var impls []implementation
	var ties []tie
	sets := make([]methodSet, len(r.holders))
	for i, h := range r.holders {
		sets[i] = methodsOf(h.obj.Type())
	}
	for _, o := range filter(r.seen, declaresInterfaceMethod) {
		method := o.bindings[0].obj.(*types.Func)
		wanted := methodsOf(receiverOf(method))
		for i, h := range r.holders {
			if m := sets[i].find(method.Id()); m != nil && sets[i].cover(wanted) {
				if ends := (tie{r.identityOf(o.bindings[0]), r.identityOf(h.in.binding(m))}); ends[0] != ends[1] {
					impls, ties = append(impls, implementation{o, h, ends}), append(ties, ends)
				}
			}
		}
	}
	near := connected(r.target.identity, ties)
	return filter(impls, func(impl implementation) bool { return near[impl.ends[0]] })
}

func declaresInterfaceMethod(o *occurrence) bool {
	if !o.declares || len(o.bindings) == 0 {
		return false
	}
	t := receiverOf(o.bindings[0].obj)
	return t != nil && types.IsInterface(t)
}

// identityOf gives the methods of a package's unnamed and local interfaces one identity, which has no owner.
func (r *renamer) identityOf(b binding) identity {
	if e := r.entityOf(b); e != nil {
		return e.identity
	}
	return identity{home: b.from}
}

func connected(start identity, ties []tie) map[identity]bool {
	set := map[identity]bool{start: true}
	for size := 0; size < len(set); {
		size = len(set)
		for _, t := range ties {
			if set[t[0]] || set[t[1]] {
				set[t[0]], set[t[1]] = true, true
			}
		}
	}
	return set
}

// isPublic reports whether code outside the workspace may well rely on an implementation:
// both types are exported, and their packages know of each other.
func (r *renamer) isPublic(impl implementation) bool {
	contract, holder := r.entityOf(impl.contract.bindings[0]), impl.holder.entity
	if contract == nil || slices.ContainsFunc([]*entity{contract, holder}, func(e *entity) bool {
		return !token.IsExported(e.dotted) || e.file.isTest() || e.home.pkg == "main"
	}) {
		return false
	}
	return contract.home == holder.home ||
		r.importsOf(r.folder(holder.home.dir))[contract.path] || r.importsOf(r.folder(contract.home.dir))[holder.path]
}

func (r *renamer) describe(impl implementation, aside string) lint.Remark {
	iface, holder := "an interface", r.symbol(impl.holder.entity)
	if id := impl.ends[0]; id.owner() != "" {
		iface = id.home.pkg + "." + id.owner()
	}
	return lint.Remark{At: holder.At, Text: holder.Name + " implements " + iface + aside + "; see " + r.from, See: impl.contract.at}
}
