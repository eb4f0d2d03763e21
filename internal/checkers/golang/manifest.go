package golang

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
)

// seedManifests handles changes to go.mod, go.sum and the like, in every module whose dependencies they decide.
func (s *spread) seedManifests(base *run, paths []string) {
	for _, path := range paths {
		s.checkManifest(path)
	}
	compared := map[[2]*module]bool{}
	for _, f := range s.goFolders() {
		old, now := base.moduleOf(f.dir), s.moduleOf(f.dir)
		switch pair := [2]*module{old, now}; {
		case old == nil && now == nil || now != nil && (now.stop != nil || !now.wildcard(f.dir)):
		case old == nil || now == nil || old.stop != nil || old.dir != now.dir || old.path != now.path || old.goVersion != now.goVersion:
			s.wantWhole(f.gos...)
			if old != nil && (now == nil || old.importPath(f.dir) != now.importPath(f.dir) || old.dir != now.dir) {
				s.taintImport(old.importPath(f.dir), nil)
			}
		case !compared[pair]:
			compared[pair] = true
			s.compareImports(base, old, now)
		}
	}
}

// compareImports taints the imports of a module that no longer lead to the same code.
func (s *spread) compareImports(base *run, old, now *module) {
	if base.rootDigest(old) == s.rootDigest(now) || s.rootOf(now).stop != nil {
		return
	}
	after, stop := s.linkModule(now)
	if stop != nil {
		stop.block(&s.result, cmp.Or(now.file.path, "go.mod"))
		return
	}
	before, _ := base.linkModule(old)
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if !sameEdge(before[path], after[path]) {
			s.taintImport(path, func(f *folder) bool { return s.moduleOf(f.dir) == now })
		}
	}
}

func sameEdge(a, b edge) bool {
	if a.to == nil || b.to == nil {
		return a == b
	}
	return a.to == b.to || !a.to.fixed && !b.to.fixed && a.to.dir == b.to.dir
}

// linkModule resolves all that a module's packages and tests import on the default platform.
func (r *run) linkModule(m *module) (map[string]edge, *obstacle) {
	rt := r.rootOf(m)
	if rt.stop != nil {
		return nil, rt.stop
	}
	v := r.view(rt, rt.usual)
	var pkgs []*pkg
	for _, f := range v.goFolders() {
		if v.moduleOf(f.dir) == m && m.wildcard(f.dir) {
			pkgs = append(pkgs, v.pkgIn(m, f.dir))
		}
	}
	v.link(nil, pkgs)
	edges := map[string]edge{}
	for _, p := range pkgs {
		maps.Copy(edges, p.edges)
		maps.Copy(edges, v.testEdges[p])
	}
	return edges, v.stop
}

// checkManifest reports what is wrong with a go.mod or go.work itself.
func (p *plan) checkManifest(path string) {
	name := p.abs(path)
	if p.source(name) == nil {
		return
	}
	dirs := []string{filepath.Dir(name)}
	if work := p.workFileOf(dirs[0]); work != nil && work.file.name == name {
		dirs = work.uses
		if work.stop != nil {
			work.stop.block(&p.result, path)
		}
	}
	for _, m := range p.modulesAt(dirs) {
		if _, stop := p.linkModule(m); stop != nil {
			stop.block(&p.result, path)
		}
	}
}
