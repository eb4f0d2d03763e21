package golang

import (
	"cmp"
	"go/token"
	"maps"
	"path/filepath"
	"slices"

	"squiggle/lint"
)

// A spread follows changed names through the declarations that mention them.
//
// It is sound because a body can only reach a type or a value by mentioning a
// package-level name, and a name is tainted whenever its declaration, or one
// of its methods, mentions a tainted one. It reads every file whatever its
// build tags say, so callers on other platforms are found too.
type spread struct {
	*plan
	tainted map[scope]map[string][]lint.Cause
	fresh   map[scope]map[string]bool // tainted, and not yet followed
	added   map[member]lint.Cause
	removed []removal
}

func newSpread(p *plan) *spread {
	return &spread{
		plan: p, tainted: map[scope]map[string][]lint.Cause{}, fresh: map[scope]map[string]bool{}, added: map[member]lint.Cause{},
	}
}

// A scope is the files of a directory that give one package name.
type scope struct{ dir, pkg string }

// causesKept bounds the causes that one name or declaration remembers.
const causesKept = 16

func addCauses(list, more []lint.Cause) []lint.Cause {
	for _, c := range more {
		if len(list) < causesKept && !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	return list
}

func (s *spread) taint(in scope, name string, causes ...lint.Cause) {
	if s.tainted[in] == nil {
		s.tainted[in] = map[string][]lint.Cause{}
	}
	known, again := s.tainted[in][name]
	s.tainted[in][name] = addCauses(known, causes)
	if !again && name != "_" {
		if s.fresh[in] == nil {
			s.fresh[in] = map[string]bool{}
		}
		s.fresh[in][name] = true
	}
}

func (s *spread) taintItem(file *source, it item, causes []lint.Cause) {
	for _, name := range it.names {
		s.taint(scope{filepath.Dir(file.name), s.header(file).pkg}, name, causes...)
	}
}

// taintFile is for a file in which any name may have changed its meaning.
func (s *spread) taintFile(file *source) {
	s.wantWhole(file)
	for _, d := range s.outline(file).decls {
		for _, it := range d.items {
			s.taintItem(file, it, nil)
		}
	}
}

// taintImport is for an import path that now leads somewhere else. If only is set, it limits the folders.
func (s *spread) taintImport(path string, only func(*folder) bool) {
	for _, file := range s.importers(path) {
		if only == nil || only(s.folder(filepath.Dir(file.name))) {
			s.taintFile(file)
		}
	}
}

func (s *spread) finish() {
	for len(s.fresh) > 0 {
		for in, names := range s.fresh {
			delete(s.fresh, in)
			s.followWithin(in, names)
			s.followOutward(in, names)
			break
		}
	}
}

func (r *run) filesIn(in scope) []*source {
	files := filter(r.folder(in.dir).gos, func(s *source) bool { return r.header(s).pkg == in.pkg })
	r.readOutlines(files)
	return files
}

// readOutlines parses, in parallel, those of the files that have no outline yet.
func (r *run) readOutlines(files []*source) {
	parallel(filter(files, func(s *source) bool { return !s.outline.done.Load() }), func(_ int, s *source) { r.outline(s) })
}

func (s *spread) followWithin(in scope, names map[string]bool) {
	marks := map[ref][]lint.Cause{}
	for name := range names {
		marks[nameRef(name)] = s.tainted[in][name]
	}
	for _, file := range s.filesIn(in) {
		s.mark(file, marks)
		for _, imp := range s.header(file).imports {
			if names[imp.localName(nil)] || imp.name == "." { // the two may clash
				s.wantWhole(file)
			}
		}
		for _, d := range s.outline(file).decls {
			for _, it := range d.items {
				if it.aliasOf != "" && names[it.names[0]] { // a method of the alias is one of the type
					s.taint(in, it.aliasOf, s.tainted[in][it.names[0]]...)
				}
			}
		}
	}
}

func (s *spread) followOutward(in scope, names map[string]bool) {
	m := s.moduleOf(in.dir)
	exported := filter(slices.Collect(maps.Keys(names)), token.IsExported)
	if m == nil || len(exported) == 0 {
		return
	}
	path := m.importPath(in.dir)
	byQualifier := map[string]map[ref][]lint.Cause{}
	for _, file := range s.importers(path) {
		for _, imp := range s.header(file).imports {
			if imp.path != path {
				continue
			}
			qualifier := cmp.Or(imp.name, in.pkg)
			if byQualifier[qualifier] == nil {
				byQualifier[qualifier] = s.marksFor(in, exported, qualifier)
			}
			s.mark(file, byQualifier[qualifier])
			if qualifier == "." { // a new name may clash with any of the importer's
				s.wantWhole(s.filesIn(scope{filepath.Dir(file.name), s.header(file).pkg})...)
			}
		}
	}
}

func (s *spread) marksFor(in scope, names []string, qualifier string) map[ref][]lint.Cause {
	marks := map[ref][]lint.Cause{}
	for _, name := range names {
		if qualifier == "." {
			marks[nameRef(name)] = s.tainted[in][name]
		} else {
			marks[selectorRef(qualifier, name)] = s.tainted[in][name]
		}
	}
	return marks
}

// mark wants a file's declarations that mention a marked name, and taints those whose heads do.
func (s *spread) mark(file *source, marks map[ref][]lint.Cause) {
	o := s.outline(file)
	if o.stop != nil {
		s.wantWhole(file) // so that it is named as not checked
	}
	for i := range o.decls {
		d := &o.decls[i]
		causes, hit := d.mentions.among(marks)
		if !hit {
			continue
		}
		s.wants.of(file).add(d)
		s.causes[d] = addCauses(s.causes[d], causes)
		for _, it := range d.items {
			if causes, hit := it.head.among(marks); hit {
				s.taintItem(file, it, causes)
			}
		}
	}
}

func (rs refs) among(marks map[ref][]lint.Cause) (causes []lint.Cause, hit bool) {
	if len(marks) < len(rs)/4 {
		for r, more := range marks {
			if rs.has(r) {
				causes, hit = addCauses(causes, more), true
			}
		}
		return causes, hit
	}
	for _, r := range rs {
		if more, ok := marks[r]; ok {
			causes, hit = addCauses(causes, more), true
		}
	}
	return causes, hit
}

// importers gives the workspace's files that import a path, with their outlines read.
// Vendored code and folders that ./... leaves out are not the project's callers.
func (r *run) importers(path string) []*source {
	folders := r.cachedGoFolders()
	unread := filter(folders, func(f *folder) bool { return !f.imports.done.Load() && r.inProject(f) })
	parallel(unread, func(_ int, f *folder) { r.importsOf(f) })
	var files []*source
	for _, f := range folders {
		if !f.imports.done.Load() || !r.importsOf(f)[path] || !r.inProject(f) {
			continue
		}
		files = append(files, filter(r.folder(f.dir).gos, func(s *source) bool { return r.imports(s, path) })...)
	}
	r.readOutlines(files)
	return files
}

func (r *run) inProject(f *folder) bool {
	m := r.moduleOf(f.dir)
	return m != nil && m.wildcard(f.dir)
}

// wantImporters wants, whole, a package and all that depends on it.
func (s *spread) wantImporters(dir string) {
	if _, seen := s.tainted[scope{dir: dir}]; seen {
		return
	}
	s.tainted[scope{dir: dir}] = nil
	s.wantWhole(s.folder(dir).gos...)
	for _, file := range s.importers(s.moduleOf(dir).importPath(dir)) {
		s.wantImporters(filepath.Dir(file.name))
	}
}
