package golang

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// addChanges wants every declaration that the changed files can affect.
func (p *plan) addChanges(base *run, paths []string) {
	s := newSpread(p)
	var sources []*source
	for _, path := range paths {
		if name := p.abs(path); isGoFile(name) && !isTestdata(path) && p.source(name) != nil {
			sources = append(sources, p.source(name))
		}
	}
	p.readOutlines(sources)

	var manifests []string
	reshaped := map[string]bool{}
	for _, path := range paths {
		p.wantEmbedders(path)
		switch name := p.abs(path); {
		case isTestdata(path):
		case isModuleFile(name):
			manifests = append(manifests, path)
		case isCFile(name):
			s.seedCgo(filepath.Dir(name))
		case isGoFile(name):
			if s.seedFile(base, name) {
				reshaped[filepath.Dir(name)] = true
			}
		}
	}
	s.seedRemovals(base)
	for dir := range reshaped {
		s.seedMain(base, dir)
		s.seedPackage(base, dir)
	}
	if len(manifests) > 0 {
		s.seedManifests(base, manifests)
	}
	s.finish()
}

// seedFile taints the names whose declarations differ between two versions of a file.
// It reports whether the file joined or left a package.
func (s *spread) seedFile(base *run, name string) (reshaped bool) {
	old, now := base.source(name), s.source(name)
	if now != nil {
		w := s.wants.of(now)
		w.whole, w.lint = true, true
		s.focus[now] = true
	}
	dir := filepath.Dir(name)
	if v := s.defaultView(dir); v != nil && v.platform.release > s.engine.newest {
		s.wantImporters(dir) // our parser may not know its syntax
		return false
	}
	if now != nil && s.outline(now).stop != nil {
		return false
	}
	var before, after map[symbol]meaning
	if old != nil {
		before = meanings(base.header(old), base.outline(old))
	}
	if now != nil {
		after = meanings(s.header(now), s.outline(now))
	}
	reshaped = old == nil || now == nil || !sameClause(base.header(old), s.header(now))

	cause := func(sym symbol) lint.Cause {
		at := s.outline(now).place(after[sym].pos)
		return lint.Cause{Name: string(sym), Path: now.path, Line: at.Line, Col: at.Column}
	}
	for _, sym := range slices.Sorted(maps.Keys(before)) {
		in := scope{dir, base.header(old).pkg}
		if m, kept := after[sym]; !kept {
			s.removed = append(s.removed, removal{member{in, sym}, old.path})
		} else if m.digest != before[sym].digest || reshaped {
			s.taint(in, sym.name(), cause(sym))
		}
	}
	for sym := range after {
		if _, had := before[sym]; !had || reshaped {
			in := scope{dir, s.header(now).pkg}
			s.added[member{in, sym}] = cause(sym)
			s.taint(in, sym.name())
		}
	}
	if now != nil {
		s.seedImports(base, old, now)
	}
	if old != nil && !old.isTest() {
		s.seedCycle(base, dir, filter(base.header(old).imports, func(imp importSpec) bool { return reshaped || !s.imports(now, imp.path) }))
	}
	return reshaped
}

// A member is a symbol of one package.
type member struct {
	in  scope
	sym symbol
}

// A removal is a member that a file no longer declares.
type removal struct {
	member
	from string
}

// seedRemovals taints the names that left a file. One that joined another is not gone, but changed.
func (s *spread) seedRemovals(base *run) {
	for _, r := range s.removed {
		s.taint(r.in, r.sym.name(), cmp.Or(s.added[r.member], lint.Cause{Name: string(r.sym), Path: r.from}))
		if r.sym == "main" {
			s.seedMain(base, r.in.dir)
		}
	}
}

// seedCycle handles a package that lost imports. If it was on a cycle, the imports
// along that led nowhere, which hid the errors in all that uses them.
func (s *spread) seedCycle(base *run, dir string, lost []importSpec) {
	if len(lost) == 0 {
		return
	}
	v := base.defaultView(dir)
	if v == nil || !slices.ContainsFunc(lost, func(imp importSpec) bool { m, _ := v.root.provider(imp.path); return m != nil }) {
		return
	}
	p := v.pkgIn(base.moduleOf(dir), dir)
	v.link([]*pkg{p}, nil)
	paths, dirs := map[string]bool{}, map[string]bool{}
	for queue := []*pkg{p}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range queue[0].deps {
			if dep.component == p.component && !paths[dep.path] {
				paths[dep.path], dirs[dep.dir], queue = true, true, append(queue, dep)
			}
		}
	}
	for path := range paths {
		s.taintImport(path, func(f *folder) bool { return dirs[f.dir] })
	}
}

func sameClause(a, b *header) bool {
	return a.pkg == b.pkg && fmt.Sprint(a.constraint) == fmt.Sprint(b.constraint) && a.cgo == b.cgo && a.preamble == b.preamble
}

// A symbol is a package-level name, or that and a method's with a dot between.
type symbol string

// name leaves out the method.
func (s symbol) name() string {
	name, _, _ := strings.Cut(string(s), ".")
	return name
}

// A meaning is a declaration's text, with what its package names stand for.
type meaning struct {
	digest digest
	pos    token.Pos
}

func meanings(h *header, o *outline) map[symbol]meaning {
	// An import whose guessed name is never used may go by another, and so may bear on any declaration.
	unnamed := func(imp importSpec) bool {
		guess := guessName(imp.path)
		return imp.name == "." || imp.name == "" && guess != imp.path && !o.mentions(selectorRef(guess, ""))
	}
	var wild digest
	for _, imp := range h.imports {
		if unnamed(imp) {
			wild.text(imp.path)
		}
	}
	all := map[symbol]meaning{}
	for _, d := range o.decls {
		for _, it := range d.items {
			sum := it.digest + wild
			for _, imp := range h.imports {
				if it.head.uses(imp.localName(nil)) {
					var one digest
					one.text(imp.localName(nil), imp.path)
					sum += one
				}
			}
			for _, name := range it.names {
				if name != "_" {
					sym := symbol(strings.TrimSuffix(name+"."+it.method, "."))
					all[sym] = meaning{all[sym].digest + sum, it.pos}
				}
			}
		}
	}
	return all
}

// seedImports handles what a file's new imports can break in other files.
func (s *spread) seedImports(base *run, old, now *source) {
	dir := filepath.Dir(now.name)
	for _, imp := range s.header(now).imports {
		if old != nil && slices.Contains(base.header(old).imports, imp) {
			continue
		}
		// A clash with a package-level name is reported at that name.
		clashes := func(it item) bool { return slices.Contains(it.names, imp.localName(nil)) }
		for _, file := range s.filesIn(scope{dir, s.header(now).pkg}) {
			o := s.outline(file)
			for i, d := range o.decls {
				if imp.name == "." || slices.ContainsFunc(d.items, clashes) {
					s.wants.of(file).add(&o.decls[i])
				}
			}
		}
		if !now.isTest() {
			s.gained[now] = append(s.gained[now], imp.path)
		}
	}
}

// seedCgo handles a change to C code, which any file that imports "C" may include.
func (s *spread) seedCgo(dir string) {
	for _, file := range s.folder(dir).gos {
		if s.header(file).cgo {
			s.taintFile(file)
		}
	}
}

// seedPackage handles a package that came, went or took another name.
func (s *spread) seedPackage(base *run, dir string) {
	v := s.defaultView(dir)
	if v == nil {
		return
	}
	before, after := base.built(base.folder(dir), v.platform), s.built(s.folder(dir), v.platform)
	gone := len(s.folder(dir).gos) == 0
	if before.name == after.name && (len(before.lib) == 0) == (len(after.lib) == 0) && !gone {
		return
	}
	s.wantWhole(s.folder(dir).gos...)
	s.taintImport(s.moduleOf(dir).importPath(dir), nil)
}
