package golang

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"squiggle/lint"
)

// A plan gathers what one request has to check, and then checks it.
type plan struct {
	*run
	wants  wantSet
	builds map[*source][]string // platforms on which a file is wanted, besides its own
	focus  map[*source]bool     // changed or asked about, and not merely affected
	gained map[*source][]string // the imports that a library file did not have before
	causes map[*declaration][]lint.Cause
	// entries has, by folder, the file at which to report that a program has no main.
	entries map[string]*source

	units  map[unitKey]*unit
	result lint.Result
}

func newPlan(r *run) *plan {
	return &plan{
		run: r, wants: wantSet{}, builds: map[*source][]string{}, focus: map[*source]bool{},
		gained: map[*source][]string{}, causes: map[*declaration][]lint.Cause{}, units: map[unitKey]*unit{},
		entries: map[string]*source{},
	}
}

func (p *plan) wantWhole(files ...*source) {
	for _, s := range files {
		p.wants.of(s).whole = true
	}
}

func (p *plan) addTarget(target lint.Target) {
	name := p.abs(target.Path)
	if isTestdata(target.Path) {
		return
	}
	if base := filepath.Base(name); base == "go.mod" || base == "go.work" {
		p.checkManifest(target.Path)
	}
	if !isGoFile(name) || p.source(name) == nil {
		return
	}
	s := p.source(name)
	w := p.wants.of(s)
	w.lint, p.focus[s] = w.lint || target.Lint, true
	if target.Build != "" && !slices.Contains(p.builds[s], target.Build) {
		p.builds[s] = append(p.builds[s], target.Build)
	}
	if target.Code == missingMain {
		p.entries[filepath.Dir(name)] = s
	}
	var decls []*declaration
	if target.Line > 0 && !target.Lint {
		decls = p.outline(s).declsOn(target.Line)
	}
	for _, d := range decls {
		w.add(d)
	}
	w.whole = w.whole || len(decls) == 0
}

func (p *plan) execute() {
	p.checkMains()
	p.place()
	units := p.link()
	p.wantTestCycles()
	if len(p.units) > len(units) {
		units = p.link()
	}
	var own []*unit
	delegated := map[*view][]*unit{}
	for _, u := range units {
		if u.view.platform.release > p.engine.newest {
			delegated[u.view] = append(delegated[u.view], u)
		} else {
			own = append(own, u)
		}
	}
	parallel(own, func(_ int, u *unit) { u.check(p) })
	for v, list := range delegated {
		v.delegate(list, &p.result)
	}
	for _, u := range own {
		p.result.Diagnostics = append(p.result.Diagnostics, u.result.Diagnostics...)
		p.result.Skipped = append(p.result.Skipped, u.result.Skipped...)
		p.result.Notes = append(p.result.Notes, u.result.Notes...)
	}
}

// place puts each wanted file in the units that build it.
func (p *plan) place() {
	files := sortedSources(p.wants)
	p.readOutlines(files)
	// What a change to a file for another platform breaks, it breaks there.
	others := map[*root][]platform{}
	for _, s := range files {
		rt, own, stop := p.platformOf(s)
		if stop != nil {
			if p.focus[s] || !stop.final {
				stop.block(&p.result, s.path)
			}
			continue
		}
		u := p.addUnit(rt, own, s)
		if p.changed[s.path] && own != rt.usual && u.alone == nil && !slices.Contains(others[rt], own) {
			others[rt] = append(others[rt], own)
		}
	}
	for _, s := range files {
		rt, _, stop := p.platformOf(s)
		if stop != nil {
			continue
		}
		platforms := others[rt]
		if p.focus[s] && len(p.causesIn(s)) == 0 {
			platforms = nil
		}
		for _, label := range p.builds[s] {
			platforms = append(slices.Clip(platforms), rt.usual.with(label))
		}
		for _, other := range platforms {
			if other.builds(s.name, p.header(s)) {
				p.addUnit(rt, other, s)
			}
		}
	}
}

func (p *plan) causesIn(s *source) (causes []lint.Cause) {
	o := p.outline(s)
	for i := range o.decls {
		causes = addCauses(causes, p.causes[&o.decls[i]])
	}
	return causes
}

// platformOf finds the default platform if that builds a file, or else one that does.
func (p *plan) platformOf(s *source) (*root, platform, *obstacle) {
	rt := p.rootAt(filepath.Dir(s.name))
	if rt == nil {
		return nil, platform{}, cmp.Or(p.outline(s).stop, &obstacle{reason: "it is in no module; `go mod init` makes one", final: true})
	}
	if rt.stop != nil {
		return nil, platform{}, cmp.Or(p.outline(s).stop, rt.stop)
	}
	usual, h := rt.usual, p.header(s)
	if usual.builds(s.name, h) {
		return rt, usual, nil
	}
	if other, ok := usual.nearest(s.name, h); ok && !p.switchedOff(s, usual, other) && !p.testsProgram(s, usual, other) {
		return rt, other, nil
	}
	reason := "its build tags leave it out of every build that can be checked here"
	if h.cgo {
		reason = "it needs cgo, which is not available for its build"
	}
	return nil, platform{}, cmp.Or(p.outline(s).stop, &obstacle{reason: reason, final: true})
}

func (p *plan) addUnit(rt *root, on platform, s *source) *unit {
	dir, usual := filepath.Dir(s.name), rt.usual
	key := unitKey{dir: dir, role: libRole}
	if p.standsAlone(s, usual, on) {
		key.alone = s
	}
	key.view = p.view(rt, on)
	if key.alone != nil {
		untagged := on
		untagged.tags = usual.tags
		key.view = p.view(rt, untagged)
	}
	pkg := key.view.pkgIn(p.moduleOf(dir), dir)
	switch {
	case key.alone != nil:
		pkg = p.program(pkg, on, s)
	case slices.Contains(pkg.xtests, s):
		key.role = xtestRole
	case s.isTest():
		key.role = testRole
	}
	if p.units[key] == nil {
		p.units[key] = &unit{unitKey: key, pkg: pkg, build: on.label(usual), wants: wantSet{}}
	}
	w := *p.wants[s]
	w.decls = maps.Clone(w.decls)
	p.units[key].wants[s] = &w
	return p.units[key]
}

// link resolves the imports of all units, and returns them in order.
func (p *plan) link() []*unit {
	units := slices.SortedFunc(maps.Values(p.units), func(a, b *unit) int {
		return cmp.Or(cmp.Compare(a.pkg.path, b.pkg.path), cmp.Compare(a.role, b.role))
	})
	plain, tested := map[*view][]*pkg{}, map[*view][]*pkg{}
	for _, u := range units {
		plain[u.view] = append(plain[u.view], u.pkg)
		if u.role != libRole {
			tested[u.view] = append(tested[u.view], u.pkg)
		}
	}
	for v := range plain {
		v.link(plain[v], tested[v])
	}
	return units
}

// wantTestCycles adds the tests for which a library's new import may close a cycle.
// Those are in the packages that the import leads to.
func (p *plan) wantTestCycles() {
	for _, u := range slices.Collect(maps.Values(p.units)) {
		reached := map[*pkg]bool{}
		for s := range u.wants {
			for _, path := range p.gained[s] {
				if to := u.pkg.edges[path].to; to != nil && u.role == libRole {
					to.gather(reached)
				}
			}
		}
		var tested []*pkg
		for dep := range reached {
			if _, inside := p.rel(dep.dir); inside && len(dep.tests) > 0 {
				tested = append(tested, dep)
			}
		}
		u.view.link(nil, tested)
		for _, dep := range tested {
			for _, test := range dep.tests {
				if slices.ContainsFunc(p.header(test).imports, func(imp importSpec) bool {
					return u.view.testEdges[dep][imp.path].to != nil && u.view.follow(dep, test, imp.path).to == nil
				}) {
					p.wantWhole(test)
					p.addUnit(u.view.root, u.view.platform, test)
				}
			}
		}
	}
}
