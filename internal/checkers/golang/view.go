package golang

import (
	"maps"
	"slices"
	"strings"

	gomodule "golang.org/x/mod/module"
)

// A view is the import graph of one tree, in one root, on one platform.
// It is built by link on one goroutine, and after that only read.
type view struct {
	*run
	root     *root
	platform platform
	stop     *obstacle // set if nothing can be loaded

	listed, failed map[string]*listed
	pkgs           map[string]*pkg          // those that are not fixed, by import path; nil where none could be taken over
	resolved       map[string]edge          // by package path
	testEdges      map[*pkg]map[string]edge // once a package's tests are linked
	variants       memo[variant, *surface]
	downloaded     once[digest]
	routes         memo[[2]*pkg, []string]
}

// A pkg is a package with all that it imports. Once linked it does not change, and
// views share it: all of them if it is fixed, and else those that take it over.
type pkg struct {
	*fileSets
	path, dir, goVersion string
	serial               uint64
	fixed                bool
	listed               *listed // set if its files are fixed, but it imports something that is not
	folder               *folder // set if its files can change
	module               *module // set if it was found without asking the go command

	edges     map[string]edge // of the library, by import path as written
	deps      []*pkg          // where those lead, less the fixed packages, in order of path
	component *pkg            // packages on one import cycle share this
	height    int             // above that of each dependency in another component

	surface once[*surface]
	factKey once[uint64]
}

// An edge is an import. Unless it leads to a package, it has a problem or a stop.
type edge struct {
	to      *pkg
	problem string    // a fault in the code
	stop    *obstacle // a fault elsewhere
}

type viewKey struct {
	root     *root
	platform platform
}

func (r *run) view(rt *root, p platform) *view {
	return r.views.get(viewKey{rt, p}, func() *view {
		rt.mu.Lock()
		defer rt.mu.Unlock()
		return &view{
			run: r, root: rt, platform: p, listed: rt.listed[p], failed: map[string]*listed{},
			pkgs: map[string]*pkg{}, resolved: map[string]edge{}, testEdges: map[*pkg]map[string]edge{},
		}
	})
}

// pkgIn gives the package in a directory of a module.
func (v *view) pkgIn(m *module, dir string) *pkg {
	path := m.importPath(dir)
	if p := v.known(path); p != nil && p.dir == dir {
		return p
	}
	p := v.newPkg(path, dir, m.goVersion)
	p.module = m
	if m.vendored(dir) {
		p.goVersion = "" // each vendored module has its own
	}
	v.pkgs[path] = p
	return p
}

func (v *view) newPkg(path, dir, goVersion string) *pkg {
	f := v.folder(dir)
	return &pkg{path: path, dir: dir, goVersion: goVersion, folder: f, fileSets: v.built(f, v.platform)}
}

// resolve follows an import path. It returns false if the go command has to be asked.
func (v *view) resolve(path string) (edge, bool) {
	m, dir := v.root.provider(path)
	if m != nil && v.moduleOf(dir) != nil && v.moduleOf(dir).dir == m.dir && len(v.folder(dir).gos) > 0 {
		return edgeTo(v.pkgIn(v.moduleOf(dir), dir)), true // m may be from another go.mod with the same text
	}
	if l := v.listed[path]; l != nil {
		return edgeTo(v.pkgFor(l)), true
	}
	if l := v.failed[path]; l != nil && needsNetwork(l.problem) || l == nil && v.absent(path) {
		return edge{stop: &obstacle{reason: notDownloaded}}, true
	} else if l != nil {
		return edge{problem: l.problem}, true
	}
	isPattern := slices.Contains([]string{"all", "std", "cmd", "tool", "work", "main"}, path) || strings.Contains(path, "...")
	if isPattern || gomodule.CheckImportPath(path) != nil {
		return edge{problem: "not a valid import path"}, true
	}
	mayProvide := func(req string) bool { return req != m.path && hasPathPrefix(path, req) }
	if m != nil && !v.root.toolchain.standard(path) && !slices.ContainsFunc(v.root.required, mayProvide) {
		if reason := v.ungenerated(dir); reason != "" {
			return edge{stop: &obstacle{reason: reason}}, true
		}
		return edge{problem: "module " + m.path + " has no such package"}, true
	}
	return edge{stop: v.stop}, v.stop != nil
}

func edgeTo(p *pkg) edge {
	if len(p.lib) == 0 && p.path != "unsafe" {
		return edge{problem: "no Go files are built in its folder"}
	}
	return edge{to: p}
}

func (v *view) pkgFor(l *listed) *pkg {
	if l.fixed != nil {
		return l.fixed
	}
	if v.known(l.path) == nil {
		var p *pkg
		if v.root.toolchain.fixed(l.dir) {
			p = l.newPkg()
			p.listed = l
		} else {
			p = v.newPkg(l.path, l.dir, l.goVersion)
		}
		v.pkgs[l.path] = p
	}
	return v.pkgs[l.path]
}

// link resolves the imports of packages, of the tests of some, and of all that those import.
// It asks the go command once for everything that it does not know.
func (v *view) link(pkgs, tested []*pkg) {
	for {
		l := linker{view: v, seen: map[*pkg]bool{}, unknown: map[string]bool{}}
		for _, p := range pkgs {
			l.visit(p)
		}
		for _, p := range tested {
			l.visit(p)
			v.testEdges[p] = l.edgesOf(v.importPaths(slices.Concat(p.tests, p.xtests)))
			if len(p.lib) == 0 && len(p.tests) > 0 { // to its external tests, those inside it are a package
				v.testEdges[p][p.path] = edge{to: p}
			}
		}
		if len(l.unknown) == 0 {
			findCycles(l.seen)
			v.cachePackages(l.seen)
			return
		}
		v.list(slices.Sorted(maps.Keys(l.unknown)))
	}
}

type linker struct {
	*view
	seen    map[*pkg]bool
	unknown map[string]bool
}

func (l *linker) visit(p *pkg) {
	if p.fixed || p.component != nil || l.seen[p] {
		return
	}
	l.seen[p] = true
	if p.listed != nil {
		p.edges = l.edgesOf(p.listed.imports)
		return
	}
	paths := l.importPaths(p.lib)
	if p.cgo {
		for _, path := range cgoImports {
			paths[path] = path
		}
	}
	p.edges = l.edgesOf(paths)
}

// importPaths maps the imports of files, as written, to package paths.
func (v *view) importPaths(files []*source) map[string]string {
	paths := map[string]string{}
	for _, s := range files {
		for _, imp := range v.header(s).imports {
			paths[imp.path] = imp.path
		}
	}
	return paths
}

func (l *linker) edgesOf(paths map[string]string) map[string]edge {
	edges := make(map[string]edge, len(paths))
	for written, path := range paths {
		e, known := l.resolved[path]
		if !known {
			e, known = l.resolve(path)
		}
		if !known {
			l.unknown[path] = true
		} else if e.to != nil {
			l.resolved[path] = e
			l.visit(e.to)
		}
		edges[written] = e
	}
	return edges
}

// lookup finds a package that link has reached.
func (v *view) lookup(path string) *pkg {
	if p := v.pkgs[path]; p != nil {
		return p
	}
	if l := v.listed[path]; l != nil {
		return l.fixed
	}
	return nil
}
