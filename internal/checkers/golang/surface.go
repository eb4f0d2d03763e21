package golang

import (
	"go/types"
	"slices"
)

// A surface is a package as its importers see it: checked from source, with no bodies.
// It survives every edit that leaves its declarations and its imports' surfaces alone,
// so the positions of its objects may be stale and are never shown.
type surface struct {
	types   *types.Package
	serial  uint64
	stop    *obstacle
	endless bool // as in checked
	variant bool // it differs from the plain one, by some package's test files
}

// A variant is a package as the external tests of another, or of itself, see it.
type variant struct{ pkg, under *pkg }

// A slot names a package, or its tests, across versions.
type slot struct {
	root, dir, role string
	platform        platform
}

func (v *view) slot(p *pkg, role string) slot { return slot{v.root.dir, p.dir, role, v.platform} }

var unsafeSurface = &surface{types: types.Unsafe}

// surface gives p's surface. If under is set, its test files count as part of it.
func (v *view) surface(p, under *pkg) *surface {
	switch {
	case p.path == "unsafe":
		return unsafeSurface
	case under == nil || !p.mayReach(under):
		return p.surface.get(func() *surface {
			a := v.outlines(p, p.lib, false)
			a.load(nil)
			if p.fixed || a.stop != nil {
				return a.surface()
			}
			return v.engine.surfaces.get(v.slot(p, ""), a.digest(), a.surface)
		})
	}
	return v.variants.get(variant{p, under}, func() *surface {
		files := p.lib
		if p == under {
			files = slices.Concat(p.lib, p.tests)
		}
		a := v.outlines(p, files, false)
		a.variant = p == under
		a.load(under)
		switch {
		case a.stop != nil:
			return a.surface()
		case !a.variant:
			return v.surface(p, nil)
		}
		return v.engine.surfaces.get(v.slot(p, under.path), a.digest(), a.surface)
	})
}

func (a *assembly) surface() *surface {
	if a.stop != nil {
		return &surface{stop: a.stop}
	}
	c := a.check(nil)
	return &surface{types: c.types, serial: newSerial(), endless: c.endless, variant: a.variant}
}
