package golang

import "slices"

type placed struct {
	*declaration
	part *part
}

// A declIndex finds an assembly's declarations by what mentions them, and a type's methods and aliases by belongsRef.
type declIndex map[ref][]placed

func belongsRef(name ref) ref { return name*37 + 2 }

func (a *assembly) declIndex() declIndex {
	size := 0
	for _, part := range a.parts {
		size += len(part.outline.decls)
	}
	index := make(declIndex, size)
	for _, part := range a.parts {
		for i := range part.outline.decls {
			d := placed{&part.outline.decls[i], part}
			add := func(r ref) { index[r] = append(index[r], d) }
			for _, it := range d.items {
				if it.method != "" {
					add(selectorRef("", it.method))
					add(belongsRef(nameRef(it.names[0])))
					continue
				}
				if it.aliasOf != "" {
					add(belongsRef(nameRef(it.aliasOf)))
				}
				for _, name := range it.names {
					add(nameRef(name))
				}
			}
		}
	}
	return index
}

// wanted gives the declarations that are wanted of some parts.
func wanted(parts []*part) (list []placed) {
	for _, part := range parts {
		for i := 0; part.want != nil && i < len(part.outline.decls); i++ {
			if d := &part.outline.decls[i]; part.want.has(d) {
				list = append(list, placed{d, part})
			}
		}
	}
	return list
}

// prune leaves out the declarations that the wanted ones cannot reach, so that a check does not cost what its package does.
// A type brings all its methods, since any of them may make it fit an interface.
func (a *assembly) prune(index declIndex) {
	for _, part := range a.parts {
		part.kept = map[int]bool{}
	}
	var queue []placed
	seen := map[ref]bool{}
	reach := func(r ref) {
		if seen[r] {
			return
		}
		seen[r] = true
		for _, d := range index[r] {
			if !d.part.kept[d.index] && (d.items[0].method == "" || r != selectorRef("", d.items[0].method)) {
				d.part.kept[d.index], queue = true, append(queue, d)
			}
		}
	}
	for _, d := range wanted(a.parts) {
		d.part.kept[d.index], queue = true, append(queue, d)
		for _, r := range d.mentions {
			reach(r)
		}
	}
	for len(queue) > 0 {
		d := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		for _, it := range d.items {
			for _, name := range it.names {
				reach(nameRef(name))
				reach(belongsRef(nameRef(name)))
			}
			for _, r := range it.head {
				reach(r)
			}
		}
	}
}

// initCycleSuspects gives the declarations that may be on an initialization
// cycle through the files in focus. Such a cycle shows only if all its bodies are checked.
func (a *assembly) initCycleSuspects(index declIndex, focus map[*source]bool) (suspects []placed) {
	seeds := wanted(filter(a.parts, func(p *part) bool { return focus[p.original()] }))
	components(seeds, func(d placed) (next []placed) {
		for _, r := range d.mentions {
			next = append(next, index[r]...)
		}
		return next
	}, func(members []placed) {
		if slices.ContainsFunc(members, func(d placed) bool { return d.traits&initializes != 0 }) &&
			slices.ContainsFunc(members, func(d placed) bool { return focus[d.part.original()] && d.part.want.has(d.declaration) }) {
			suspects = append(suspects, members...)
		}
	})
	return suspects
}
