package golang

import (
	"go/ast"
	"go/types"
	"slices"
	"sync"

	"squiggle/lint"
)

// An occurrence is an identifier, and what it means in each build that was checked.
type occurrence struct {
	file     *source
	offset   int
	at       lint.Place
	bindings []binding
	declares bool // it is a declaration and not also a use, as an embedded field is
	resolved bool
	blocked  bool // its file could not be checked
}

// A buildSet gives the labels of the builds in which to check a file, besides its own. It may be nil.
type buildSet func(*source) []string

// resolveName resolves every identifier with a name in the files. The files that it cannot check are added to the gaps.
func (n *navigation) resolveName(files []*source, name string, also buildSet) []*occurrence {
	all, wants := n.occurrences(files, name)
	byPlace := map[lint.Place]*occurrence{}
	for _, o := range all {
		byPlace[o.at] = o
	}
	identifiers := func() *types.Info {
		return &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	}
	stops := n.eachWorld(wants, also, identifiers, func(_ *unit, w *world) { w.record(name, byPlace) })
	named := map[*source]bool{}
	for _, o := range all {
		o.blocked = !o.resolved && stops[o.file] != nil
		if o.blocked && !named[o.file] {
			named[o.file], n.gaps = true, append(n.gaps, stops[o.file].remark(o.at))
		}
	}
	return all
}

// unresolved remarks on the occurrences that were checked, and still mean nothing.
func unresolved(all []*occurrence, name string) (list []lint.Remark) {
	for _, o := range all {
		if !o.resolved && !o.blocked {
			list = append(list, lint.Remark{At: o.at, Text: "a type error leaves " + name + " without a meaning here"})
		}
	}
	return list
}

// occurrences finds the identifiers with a name, and wants the declarations that hold them.
func (n *navigation) occurrences(files []*source, name string) (all []*occurrence, wants wantSet) {
	wants = wantSet{}
	for s, o := range n.outlinesOf(n.filesWith(files, name)) {
		for _, offset := range n.identOffsets(s, name) {
			if d := o.declAt(o.tokens.Pos(offset)); d != nil { // and so not the package clause or an import
				wants.of(s).add(d)
				all = append(all, &occurrence{file: s, offset: offset, at: n.placeAt(s, offset)})
			}
		}
	}
	return all, wants
}

// unitsFor puts files in the units that build them. It also says why it left any out.
func (n *navigation) unitsFor(wants wantSet, also buildSet) ([]*unit, map[*source]*obstacle) {
	p, stops := newPlan(n.run), map[*source]*obstacle{}
	p.wants = wants
	for _, s := range sortedSources(wants) {
		rt, own, stop := p.platformOf(s)
		if stop != nil {
			stops[s] = stop
			continue
		}
		if u := p.addUnit(rt, own, s); also == nil || u.alone != nil {
			continue
		}
		for _, label := range also(s) {
			if other := rt.usual.with(label); other.builds(s.name, n.header(s)) {
				p.addUnit(rt, other, s)
			}
		}
	}
	return p.link(), stops
}

// eachWorld checks the units that build some files, and visits them one at a time. It says why it left any file out.
// If newInfo is nil, no body is checked.
func (n *navigation) eachWorld(wants wantSet, also buildSet, newInfo func() *types.Info,
	visit func(*unit, *world),
) map[*source]*obstacle {
	var mu sync.Mutex
	units, stops := n.unitsFor(wants, also)
	parallel(units, func(_ int, u *unit) {
		w, stop := n.worldOf(u, newInfo)
		mu.Lock()
		defer mu.Unlock()
		if stop == nil {
			visit(u, w)
			return
		}
		for s := range u.wants {
			stops[s] = stop
		}
	})
	return stops
}

func (n *navigation) worldOf(u *unit, newInfo func() *types.Info) (*world, *obstacle) {
	if err := n.ctx.Err(); err != nil {
		return nil, &obstacle{reason: err.Error()}
	}
	if newInfo == nil && u.role == libRole && u.alone == nil {
		return n.surfaceWorld(u.view, u.pkg)
	}
	a, under := u.assemble()
	var info *types.Info
	if newInfo != nil {
		info = newInfo()
		a.setWants(u.wants)
	}
	a.load(under)
	if a.stop != nil {
		return nil, a.stop
	}
	return &world{a.check(info), n, u.view, a}, nil
}

// record gives the occurrences in a world's wanted files their meanings.
func (w *world) record(name string, byPlace map[lint.Place]*occurrence) {
	for _, meanings := range []map[*ast.Ident]types.Object{w.info.Defs, w.info.Uses} {
		for id, obj := range meanings {
			if id.Name != name {
				continue
			}
			part, at := w.assembly.locate(id.Pos())
			if part == nil || part.want == nil {
				continue
			}
			if o := byPlace[lint.Place{Path: part.original().path, Line: at.Line, Col: at.Column}]; o != nil {
				o.resolved, o.declares = true, w.info.Uses[id] == nil
				if obj != nil { // the variable of a type switch has none
					o.bindings = append(o.bindings, w.binding(obj))
				}
			}
		}
	}
}

// references gives the uses of an entity's twins.
func (n *navigation) references(twins []*entity) (places []lint.Place) {
	e := twins[0]
	var files []*source
	for _, t := range twins {
		files = append(files, t.file)
	}
	builds := n.buildsOf(files)
	all := n.resolveName(n.possibleUsers(twins[:1], e.owner() != ""), e.name(), func(*source) []string { return builds })
	n.gaps = append(n.gaps, unresolved(all, e.name())...)
	for _, o := range all {
		own := slices.ContainsFunc(twins, func(t *entity) bool { return n.placeOf(t.file, t.ident.Pos()) == o.at })
		if !own && !o.declares && slices.ContainsFunc(o.bindings, func(b binding) bool { return b.is(e.identity) }) {
			places = append(places, o.at)
		}
	}
	return places
}
