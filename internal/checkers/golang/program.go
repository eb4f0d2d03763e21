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
