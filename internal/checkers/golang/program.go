package golang

import (
	"path/filepath"
	"slices"
	"strings"
)

// standsAlone holds for a program, such as a generator, that stands behind a tag among a package's files or beside another main.
func (p *plan) standsAlone(s *source, usual, on platform) bool {
	if on.tags == usual.tags || s.isTest() {
		return false
	}
	f := p.folder(filepath.Dir(s.name))
	if name := p.built(f, usual).name; on.needsIgnore() || name != "" && name != p.header(s).pkg {
		return true
	}
	rival := func(other *source) bool { return other != s && p.hasMain(other) }
	return p.hasMain(s) && !usual.builds(s.name, p.header(s)) && slices.ContainsFunc(p.built(f, on).lib, rival)
}

func (r *run) hasMain(s *source) bool {
	return r.header(s).pkg == "main" && r.outline(s).declares("main")
}

// switchedOff holds for a file behind "ignore" that is no program, and may be a former part of its folder's package.
func (p *plan) switchedOff(s *source, usual, on platform) bool {
	if !on.needsIgnore() {
		return false
	}
	return p.header(s).pkg != "main" || !p.hasMain(s) && p.built(p.folder(filepath.Dir(s.name)), usual).name == "main"
}

// testsProgram holds for the test of a program that stands among a package's files, behind a tag.
// The go command takes those only by name, so no build has them together with that package.
func (p *plan) testsProgram(s *source, usual, on platform) bool {
	if !s.isTest() || on.tags == usual.tags || strings.TrimSuffix(p.header(s).pkg, "_test") != "main" {
		return false
	}
	name := p.built(p.folder(filepath.Dir(s.name)), usual).name
	return on.needsIgnore() || name != "" && name != "main"
}

// program makes the package of a file that is not part of its folder's.
func (p *plan) program(host *pkg, on platform, s *source) *pkg {
	sets := &fileSets{name: p.header(s).pkg, lib: []*source{s}}
	for _, other := range p.filesIn(scope{host.dir, sets.name}) {
		// Programs are run one at a time, but may share a file of helpers.
		rival := p.hasMain(other) && (on.needsIgnore() || p.hasMain(s))
		if other != s && !rival && !slices.Contains(host.lib, other) && !other.isTest() && on.builds(other.name, p.header(other)) {
			sets.lib = append(sets.lib, other)
		}
	}
	path := host.path + "/" + strings.TrimSuffix(filepath.Base(s.name), ".go")
	return &pkg{fileSets: sets, path: path, dir: host.dir, goVersion: host.goVersion}
}

// borrows holds for an undefined name from a file that may be given to the go command with a program's:
// one of the folder's package, or for a file of helpers, any.
func (u *unit) borrows(f finding) bool {
	name, undefined := strings.CutPrefix(f.Message, "undefined: ")
	return u.alone != nil && undefined && slices.ContainsFunc(u.view.filesIn(scope{u.dir, u.pkg.name}), func(s *source) bool {
		companion := !u.view.hasMain(u.alone) || u.view.platform.builds(s.name, u.view.header(s))
		return companion && !s.isTest() && u.view.outline(s).declares(name)
	})
}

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
		clause, d := o.place(o.shell.Package), typeError(missingMain, "function main is undeclared in the main package")
		d.Path, d.Line, d.Col = at.path, clause.Line, clause.Column
		p.result.Diagnostics = append(p.result.Diagnostics, d)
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
