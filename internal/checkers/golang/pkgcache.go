package golang

import (
	"maps"
	"slices"
)

// Linking a package takes all that it imports, which in a large project is thousands of others.
// So a root keeps the packages that its views have linked, and a view takes over each one whose
// folder is the same and whose imports it has taken over too, along with its surface.

// A pkgKey names all versions of one package in one root.
type pkgKey struct {
	platform platform
	path     string
}

// known gives the view's package with an import path, if it has one or can take one over.
func (v *view) known(path string) *pkg {
	p, tried := v.pkgs[path]
	if tried {
		return p
	}
	v.pkgs[path] = nil
	v.root.mu.Lock()
	versions := v.root.linked[pkgKey{v.platform, path}]
	v.root.mu.Unlock()
	if i := slices.IndexFunc(versions, v.stillValid); i >= 0 {
		v.pkgs[path] = versions[i]
	}
	return v.pkgs[path]
}

// stillValid reports whether linking a package again would give the same.
func (v *view) stillValid(p *pkg) bool {
	switch {
	case p.folder != nil && p.folder != v.folder(p.dir), p.module != nil && p.module != v.moduleOf(p.dir):
		return false
	case p.surface.done.Load() && p.surface.value.stop != nil: // the fault may lie outside the tree
		return false
	}
	return !slices.ContainsFunc(p.deps, func(dep *pkg) bool { return v.known(dep.path) != dep })
}

// cachePackages keeps newly linked packages for later views, less those with a broken import and their importers.
func (v *view) cachePackages(pkgs map[*pkg]bool) {
	v.root.mu.Lock()
	defer v.root.mu.Unlock()
	v.listed = v.root.listed[v.platform] // what was taken over may import what another view listed
	var stable memo[*pkg, bool]
	for _, p := range slices.SortedFunc(maps.Keys(pkgs), func(a, b *pkg) int { return a.height - b.height }) {
		cacheable := v.pkgs[p.path] == p && !slices.ContainsFunc(p.deps, func(dep *pkg) bool { return v.root.importers[dep] == nil })
		for _, e := range p.edges {
			cacheable = cacheable && e.to != nil && stable.get(e.to, func() bool { return v.root.ownsPath(e.to) })
		}
		if cacheable {
			v.root.keep(v.platform, p)
		}
	}
}

// keep adds a version whose dependencies are all kept. It needs mu.
func (rt *root) keep(on platform, p *pkg) {
	rt.importers[p] = map[*pkg]bool{}
	for _, dep := range p.deps {
		rt.importers[dep][p] = true
	}
	key := pkgKey{on, p.path}
	rt.linked[key] = append([]*pkg{p}, rt.linked[key]...)
	if len(rt.linked[key]) > versionsKept {
		rt.drop(on, rt.linked[key][versionsKept])
	}
}

// drop forgets a version and those that import it, which no view could take over, but which would keep it in memory.
func (rt *root) drop(on platform, p *pkg) {
	for importer := range rt.importers[p] {
		rt.drop(on, importer)
	}
	delete(rt.importers, p)
	for _, dep := range p.deps {
		delete(rt.importers[dep], p)
	}
	key := pkgKey{on, p.path}
	rt.linked[key] = slices.DeleteFunc(slices.Clone(rt.linked[key]), func(other *pkg) bool { return other == p })
}

// ownsPath reports whether no new folder could take a package's import path, which stillValid would not see.
func (rt *root) ownsPath(p *pkg) bool {
	m, dir := rt.provider(p.path)
	return m == nil || dir == p.dir && p.module != nil
}
