package golang

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/printf"
	"golang.org/x/tools/go/types/objectpath"
)

// facts are what one analyzer learnt of one package's objects, by factName.
//
// Two of vet's analyzers have facts: printf knows wrappers of the print
// functions, and ctrlflow knows functions that never return. Both are computed
// when a checked call first needs them, from just the bodies that could qualify.
type facts map[string]analysis.Fact

// factName names an object in a way that holds across checks of its package.
func factName(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.Func:
		return obj.FullName()
	case *types.Var:
		path, _ := objectpath.For(obj.Origin()) // none if other packages cannot reach it
		return string(path)
	}
	return ""
}

func (v *view) importFact(analyzer *analysis.Analyzer, obj types.Object) analysis.Fact {
	if obj.Pkg() == nil || analyzer == printf.Analyzer && !takesAnyList(obj.Type()) {
		return nil
	}
	p := v.lookup(obj.Pkg().Path())
	if p == nil || p.path == "unsafe" {
		return nil
	}
	where, key := v.slot(p, analyzer.Name), v.factKey(p)
	if p.fixed {
		where = slot{dir: p.dir, role: analyzer.Name}
	}
	return v.engine.facts.get(where, key, func() facts { return v.findFacts(analyzer, p) })[factName(obj)]
}

func takesAnyList(t types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok || !sig.Variadic() {
		return false
	}
	list, ok := sig.Params().At(sig.Params().Len() - 1).Type().(*types.Slice)
	return ok && types.IsInterface(list.Elem())
}

// factKey sums the whole text of a package and of its dependencies, since facts come from bodies.
func (v *view) factKey(p *pkg) uint64 {
	if p.fixed {
		return p.serial
	}
	return p.factKey.get(func() uint64 {
		var d digest
		for _, s := range p.lib {
			d.number(s.serial)
		}
		for _, path := range slices.Sorted(maps.Keys(p.edges)) {
			if to := p.edges[path].to; to != nil && to.component != p.component {
				d.number(v.factKey(to))
			}
		}
		return uint64(d)
	})
}

func (v *view) findFacts(analyzer *analysis.Analyzer, p *pkg) facts {
	a := v.outlines(p, p.lib, true)
	if a.stop != nil {
		return nil
	}
	if analyzer == printf.Analyzer {
		a.needTraits(mayWrapPrint)
	} else {
		a.needTraits(mayNotReturn)
	}
	a.load(nil)
	if a.stop != nil {
		return nil
	}
	c := a.check(newInfo())
	files, _, _ := a.soundFiles(c)
	d := a.newDriver(c, files)
	d.run(analyzer)
	found := facts{}
	for obj, fact := range d.facts {
		if name := factName(obj); name != "" {
			found[name] = fact
		}
	}
	return found
}
