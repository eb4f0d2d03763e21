package golang

import (
	"slices"

	"squiggle/lint"
)

// missingMain is the class of a program that lost its entry point. One that never had any may be
// a plugin, or not yet written, so it is sought only after a change or where a target names the class.
const missingMain = "MissingMain"

// seedMain handles a folder that may have lost its func main.
func (s *spread) seedMain(base *run, dir string) {
	before, now := base.programFiles(dir), s.programFiles(dir)
	i := slices.IndexFunc(before, func(file *source) bool { return base.outline(file).hasMainBody() })
	if i < 0 || len(now) == 0 {
		return
	}
	s.entries[dir] = now[max(0, slices.IndexFunc(now, func(file *source) bool { return file.name == before[i].name }))]
}

// programFiles gives the files of a folder's default build, if they are all in package main.
func (r *run) programFiles(dir string) []*source {
	if !slices.ContainsFunc(r.folder(dir).gos, func(s *source) bool { return r.header(s).pkg == "main" }) {
		return nil
	}
	v := r.defaultView(dir)
	if v == nil {
		return nil
	}
	files := r.built(r.folder(dir), v.platform).lib
	if slices.ContainsFunc(files, func(s *source) bool { return r.header(s).pkg != "main" }) {
		return nil
	}
	return files
}

// hasMainBody holds for a file whose func main does something. A plugin may have an empty one, and needs none.
func (o *outline) hasMainBody() bool {
	return slices.ContainsFunc(o.decls, func(d declaration) bool { return d.declares("main") && len(d.mentions) > 1 })
}

// checkMains reports the programs in doubt that have no main in any build.
func (p *plan) checkMains() {
	for dir, at := range p.entries {
		if !slices.Contains(p.programFiles(dir), at) || slices.ContainsFunc(p.filesIn(scope{dir, "main"}), p.mayDeclareMain) {
			continue
		}
		o := p.outline(at)
		clause := o.place(o.shell.Package)
		p.result.Diagnostics = append(p.result.Diagnostics, lint.Diagnostic{
			Path: at.path, Line: clause.Line, Col: clause.Column, Kind: lint.Type, Checker: typesChecker,
			Code: missingMain, Message: "function main is undeclared in the main package",
		})
	}
}

// mayDeclareMain holds for a file that may give its folder's package a main, in some build.
func (p *plan) mayDeclareMain(s *source) bool {
	if s.isTest() {
		return false
	}
	if o := p.outline(s); o.stop == nil && !o.declares("main") {
		return false
	}
	_, on, _ := p.platformOf(s)
	return !on.needsIgnore()
}
