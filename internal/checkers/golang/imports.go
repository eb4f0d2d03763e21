package golang

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
)

// components calls found with each strongly connected component that can be reached from some nodes, by Tarjan's method.
func components[N comparable](from []N, next func(N) []N, found func([]N)) {
	const closed = math.MaxInt
	order := map[N]int{}
	var stack []N
	var visit func(N) int
	visit = func(n N) int {
		if order[n] != 0 {
			return order[n]
		}
		order[n] = len(order) + 1
		low, start := order[n], len(stack)
		stack = append(stack, n)
		for _, to := range next(n) {
			low = min(low, visit(to))
		}
		if low < order[n] {
			return low
		}
		for _, member := range stack[start:] {
			order[member] = closed
		}
		found(stack[start:])
		stack = stack[:start]
		return closed
	}
	for _, n := range from {
		visit(n)
	}
}

// findCycles gives each newly linked package its place in the graph.
func findCycles(pkgs map[*pkg]bool) {
	for p := range pkgs {
		for _, e := range p.edges {
			if e.to != nil && !e.to.fixed {
				p.deps = append(p.deps, e.to)
			}
		}
		slices.SortFunc(p.deps, func(a, b *pkg) int { return strings.Compare(a.path, b.path) })
	}
	components(slices.Collect(maps.Keys(pkgs)), func(p *pkg) []*pkg {
		return filter(p.deps, func(dep *pkg) bool { return pkgs[dep] })
	}, func(members []*pkg) {
		below := 0
		for _, p := range members {
			for _, dep := range p.deps {
				below = max(below, dep.height)
			}
		}
		for _, p := range members {
			p.component, p.height = members[0], below+1
		}
	})
}

// mayReach is false where it is plain that no chain of imports leads from p to another package.
func (p *pkg) mayReach(other *pkg) bool {
	return !p.fixed && (p.height > other.height || p.component == other.component)
}

// route gives a chain of imports from one package to another, or nil if there is none.
func route(from, to *pkg, seen map[*pkg]bool) []string {
	if from == to {
		return []string{to.path}
	}
	if !from.mayReach(to) || seen[from] {
		return nil
	}
	seen[from] = true
	for _, next := range from.deps {
		if rest := route(next, to, seen); rest != nil {
			return append([]string{from.path}, rest...)
		}
	}
	return nil
}

// gather adds a package and all that it imports to a set, less the fixed ones.
func (p *pkg) gather(set map[*pkg]bool) {
	if !p.fixed && !set[p] {
		set[p] = true
		for _, dep := range p.deps {
			dep.gather(set)
		}
	}
}

// follow gives where an import in one of p's files leads. An import that
// closes a cycle leads nowhere, which makes the graph that surfaces walk acyclic.
func (v *view) follow(p *pkg, s *source, path string) edge {
	e, inTest := p.edges[path], ""
	if s.isTest() {
		e, inTest = v.testEdges[p][path], " in test"
	}
	if e == (edge{}) {
		e.problem = "not found"
	}
	if e.to == nil || !e.to.mayReach(p) || slices.Contains(p.xtests, s) {
		return e
	}
	if chain := v.routes.get([2]*pkg{e.to, p}, func() []string { return route(e.to, p, map[*pkg]bool{}) }); chain != nil {
		return edge{problem: "import cycle not allowed" + inTest + ": " + p.path + " -> " + strings.Join(chain, " -> ")}
	}
	return e
}

// forbidden says why the go command would refuse an import that go/types accepts.
func (p *pkg) forbidden(imp importSpec, to *pkg) string {
	if to.name == "main" && to != p && imp.name != "_" {
		return `import "` + imp.path + `" is a program, not an importable package`
	}
	i := strings.LastIndex("/"+imp.path+"/", "/internal/")
	if i == 0 && to.fixed || i > 0 && !hasPathPrefix(p.path, imp.path[:i-1]) {
		return "use of internal package " + imp.path + " not allowed"
	}
	return ""
}

// localName gives the name by which a file knows an import. to is nil if the package is unknown.
func (imp importSpec) localName(to *pkg) string {
	switch {
	case imp.name != "":
		return imp.name
	case to != nil:
		return to.name
	}
	return guessName(imp.path)
}

// guessName gives the name that a package with this path most likely has.
func guessName(importPath string) string {
	name := path.Base(importPath)
	if digits, ok := strings.CutPrefix(name, "v"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" && name != importPath {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(name, "go-")
	if end := strings.IndexFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }); end > 0 {
		name = name[:end]
	}
	return name
}
