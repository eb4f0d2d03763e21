package golang

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"squiggle/lint"
)

// A role says which of a package's files a unit reports on.
type role string

const (
	libRole   role = "lib"
	testRole  role = "test"  // tests inside the package
	xtestRole role = "xtest" // tests in package p_test
)

type unitKey struct {
	view  *view
	dir   string
	role  role
	alone *source // set for a program that stands among another package's files
}

// A unit is one run of the type checker, as the compiler would make it.
type unit struct {
	unitKey
	pkg    *pkg
	build  string // the label of its platform
	wants  wantSet
	result lint.Result
}

// own gives the files that the unit reports on.
func (u *unit) own() []*source {
	switch u.role {
	case testRole:
		return u.pkg.tests
	case xtestRole:
		return u.pkg.xtests
	}
	return u.pkg.lib
}

// assemble reads the unit's files. It also gives the package whose tests count as part of it, if any.
func (u *unit) assemble() (a *assembly, under *pkg) {
	files := u.own()
	if u.role == testRole {
		files = slices.Concat(u.pkg.lib, files)
	}
	a = u.view.outlines(u.pkg, files, true)
	if u.role == xtestRole {
		a.path, a.name = a.path+"_test", a.name+"_test"
		if len(u.pkg.tests) > 0 {
			under = u.pkg
		}
	}
	return a, under
}

func (u *unit) check(p *plan) {
	if p.ctx.Err() != nil {
		return
	}
	a, under := u.assemble()
	if a.stop == nil {
		u.selectDecls(p, a)
		a.load(under)
	}
	if a.stop != nil {
		for s := range u.wants {
			cmp.Or(p.outline(s).stop, a.stop).block(&u.result, s.path)
		}
		return
	}
	found := a.verdict(u.role)
	u.result.Skipped, u.result.Notes = found.rest.Skipped, found.rest.Notes
	for _, f := range slices.Concat(found.findings, a.buildErrors()) {
		if u.wants[f.source] != nil && !u.borrows(f) { // others lend their bodies, and are reported by their own unit
			f.Build, f.Cause = u.build, p.causeOf(f)
			u.result.Diagnostics = append(u.result.Diagnostics, f.Diagnostic)
		}
	}
}

// A verdict is what a check of an assembly gives.
type verdict struct {
	findings []finding
	rest     lint.Result // what vet could not get to
}

func (a *assembly) verdict(as role) verdict {
	v, key := a.view, digest(a.digest())
	if !a.lints() {
		return v.engine.results.get(v.slot(a.pkg, "check "+string(as)), uint64(key), func() verdict {
			return verdict{findings: a.typeErrors(a.check(nil))}
		})
	}
	for _, part := range a.parts {
		if part.linted() {
			key.text(part.name)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(a.imports)) {
		if to := a.imports[path].to; to != nil {
			key.number(v.factKey(to))
		}
	}
	return v.engine.results.get(v.slot(a.pkg, "vet "+string(as)), uint64(key), func() (found verdict) {
		c := a.check(newInfo())
		found.findings = append(a.typeErrors(c), a.vet(c, &found.rest)...)
		return found
	})
}

// selectDecls hands the wants to the assembly, with the bodies and declarations that they cannot be judged without.
func (u *unit) selectDecls(p *plan, a *assembly) {
	a.setWants(u.wants)
	index := a.declIndex()
	for _, d := range a.initCycleSuspects(index, p.focus) {
		if s := d.part.original(); u.wants[s] == nil && slices.Contains(u.own(), s) {
			u.wants[s] = new(want)
		}
		d.part.need(d.declaration)
	}
	if a.lints() {
		a.needTraits(a.factTraits())
	}
	if !a.lints() || u.role == libRole { // vet looks up what the names of examples stand for
		a.prune(index)
	}
}

func (a *assembly) setWants(wants wantSet) {
	for _, part := range a.parts {
		part.want = wants[part.original()]
		if part.replaces != nil && part.want != nil {
			part.want = &want{whole: true, lint: part.want.lint} // cgo's output has other declarations
		}
	}
}

func (p *part) original() *source { return cmp.Or(p.replaces, p.source) }

func (p *part) need(d *declaration) {
	if p.want == nil {
		p.want = new(want)
	}
	if !p.want.whole {
		p.want.add(d)
	}
}

// causeOf picks the changed declaration that a finding most plainly follows from.
func (p *plan) causeOf(f finding) lint.Cause {
	if f.Kind != lint.Type {
		return lint.Cause{}
	}
	var causes []lint.Cause
	for _, d := range p.outline(f.source).declsOn(f.Line) {
		causes = addCauses(causes, p.causes[d])
	}
	slices.SortFunc(causes, func(a, b lint.Cause) int { return strings.Compare(a.Name, b.Name) })
	words := strings.FieldsFunc(f.Message, func(r rune) bool { return strings.ContainsRune(" .,;:()[]{}*&", r) })
	for _, c := range causes {
		if slices.Contains(words, c.Name[strings.IndexByte(c.Name, '.')+1:]) && (c.Path != f.Path || c.Line != f.Line) {
			return c
		}
	}
	if len(causes) == 1 && !p.changed[f.Path] {
		return causes[0]
	}
	return lint.Cause{}
}
