package golang

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"squiggle/lint"
)

// A want says how much of a file is to be checked beyond its stripped declarations.
type want struct {
	whole bool
	decls map[int]bool // by index in the file's Decls
	lint  bool
}

func (w *want) has(d *declaration) bool { return w != nil && (w.whole || w.decls[d.index]) }

func (w *want) add(d *declaration) {
	if w.decls == nil {
		w.decls = map[int]bool{}
	}
	w.decls[d.index] = true
}

// A wantSet has what is wanted of each file.
type wantSet map[*source]*want

func (set wantSet) of(s *source) *want {
	if set[s] == nil {
		set[s] = new(want)
	}
	return set[s]
}

// A part is one file of an assembly.
type part struct {
	*source
	outline *outline
	want    *want        // nil for none
	kept    map[int]bool // the declarations that are not left out, by index in the file's Decls; nil for all
	imports []importDecl // those that the wanted and stripped declarations use
	file    *ast.File    // once built
}

// An assembly is the input of one run of go/types: a package's files, each cut
// down to what is wanted of it, and the surfaces of just the imports that those use.
type assembly struct {
	view       *view
	pkg        *pkg
	path, name string
	parts      []*part
	imports    map[string]imported
	variant    bool // it depends on a package's test files
	stop       *obstacle
}

type imported struct {
	edge
	surface *surface
}

// outlines reads the files of an assembly.
func (v *view) outlines(p *pkg, files []*source, detail bool) *assembly {
	a := &assembly{view: v, pkg: p, path: p.path, name: p.name, parts: make([]*part, len(files))}
	parallel(files, func(i int, s *source) {
		if p.fixed || p.listed != nil { // used once, so not worth keeping
			a.parts[i] = &part{source: s, outline: outlineOf(v.parse(s, 0), detail)}
		} else {
			a.parts[i] = &part{source: s, outline: v.outline(s)}
		}
	})
	for _, part := range a.parts {
		a.stop = cmp.Or(a.stop, part.outline.stop)
	}
	if a.stop == nil {
		a.stop = a.mixedClauses()
	}
	if a.stop == nil && p.cgo && len(files) > 0 && files[0] == p.lib[0] {
		a.useCgo()
	}
	return a
}

// mixedClauses stops at a file that gives another package name than its folder's, as the go
// command does. go/types would go on without the file, and find all its names undefined.
func (a *assembly) mixedClauses() *obstacle {
	fits := func(s *source, name string) bool {
		return name == a.pkg.name || s.isTest() && name == a.pkg.name+"_test"
	}
	for _, part := range a.parts {
		if o := part.outline; !fits(part.source, o.shell.Name.Name) {
			at, message := o.place(o.shell.Package), "package "+o.shell.Name.Name
			all := slices.Concat(a.pkg.lib, a.pkg.tests, a.pkg.xtests)
			if i := slices.IndexFunc(all, func(s *source) bool { return fits(s, a.view.header(s).pkg) }); i >= 0 {
				message += ", but " + all[i].shown() + " in the same folder has package " + a.view.header(all[i]).pkg
			}
			return blockedBy(part.source, lint.Diagnostic{Line: at.Line, Col: at.Column, Code: "MismatchedPkgName", Message: message})
		}
	}
	return nil
}

// load finds the imports that are needed and gets their surfaces, as the tests of under see them.
func (a *assembly) load(under *pkg) {
	if a.stop != nil {
		return
	}
	a.imports = map[string]imported{}
	declared := a.wantedNames()   // an import that clashes with one of these is an error there
	lints := a.lints()            // some analyzers run only if the package has a certain import
	examples := a.lintsExamples() // vet seeks what their names stand for in the imports of every file
	for _, part := range a.parts {
		for _, imp := range part.outline.imports {
			in, seen := a.imports[imp.path]
			if !seen && imp.path != "C" {
				in.edge = a.view.follow(a.pkg, part.source, imp.path)
			}
			name := imp.localName(in.to) // empty if no package clause there can be parsed
			if in.stop != nil || name == "" || part.uses(name) || declared[name] || examples || lints && part.outline.head.uses(name) {
				part.imports, a.imports[imp.path] = append(part.imports, imp), in
			}
		}
	}
	paths := slices.Sorted(maps.Keys(a.imports))
	loaded := make([]*surface, len(paths))
	parallel(paths, func(i int, path string) {
		if to := a.imports[path].to; to != nil {
			loaded[i] = a.view.surface(to, under)
		}
	})
	for i, path := range paths {
		in := a.imports[path]
		if s := loaded[i]; s != nil {
			in.surface, in.stop, a.variant = s, s.stop, a.variant || s.variant
		}
		a.imports[path], a.stop = in, cmp.Or(a.stop, in.stop)
	}
}

func (a *assembly) wantedNames() map[string]bool {
	names := map[string]bool{}
	for _, d := range wanted(a.parts) {
		for _, it := range d.items {
			for _, name := range it.names {
				names[name] = name != "_"
			}
		}
	}
	return names
}

func (p *part) keeps(d *declaration) bool { return p.kept == nil || p.kept[d.index] }

// uses reports whether what is checked of a file mentions an import.
func (p *part) uses(name string) bool {
	switch {
	case name == ".": // it may clash with a name in any file
		return true
	case p.want != nil && p.want.whole || p.kept == nil && p.outline.head.uses(name):
		return true
	case len(p.kept) == 0 && p.want == nil:
		return false
	}
	for i := range p.outline.decls {
		d := &p.outline.decls[i]
		if p.want.has(d) && d.mentions.uses(name) ||
			p.keeps(d) && slices.ContainsFunc(d.items, func(it item) bool { return it.head.uses(name) }) {
			return true
		}
	}
	return false
}

// digest sums what the result depends on. Bodies count only where they are wanted.
// An import counts by the identity of its surface, since types are compared by identity.
func (a *assembly) digest() uint64 {
	var d digest
	d.text(a.path, a.name, a.pkg.goVersion, a.view.platform.arch)
	for _, part := range a.parts {
		d.text(part.name, part.outline.shell.Name.Name, part.outline.shell.GoVersion)
		d.number(uint64(part.outline.digest))
		for _, imp := range part.imports {
			in := a.imports[imp.path]
			d.text(imp.name, imp.path, in.problem)
			if in.surface != nil {
				d.number(in.surface.serial)
			}
		}
		if part.want != nil {
			d.number(part.serial)
			for i := range part.outline.decls {
				if part.want.has(&part.outline.decls[i]) {
					d.number(uint64(i))
				}
			}
			if part.want.whole {
				d.text("whole")
			}
		}
	}
	return uint64(d)
}

// build makes the file that go/types sees.
func (p *part) build(r *run) {
	var whole *ast.File
	if p.want != nil {
		whole = r.syntax(p.source).file
		if p.want.whole && whole != nil {
			p.file = whole
			return
		}
	}
	file := p.outline.shell
	group := &ast.GenDecl{TokPos: file.Name.End(), Tok: token.IMPORT}
	for _, imp := range p.imports {
		group.Specs, file.Imports = append(group.Specs, imp.spec), append(file.Imports, imp.spec)
	}
	if len(p.imports) > 0 {
		file.Decls = []ast.Decl{group}
	}
	for i := range p.outline.decls {
		if d := &p.outline.decls[i]; p.want.has(d) && whole != nil {
			file.Decls = append(file.Decls, whole.Decls[d.index])
		} else if d.stripped != nil && p.keeps(d) {
			file.Decls = append(file.Decls, d.stripped)
		}
	}
	p.file = &file
}

// checked is the output of go/types.
type checked struct {
	fset   *token.FileSet // of this package alone, so no message can cite a stale position in another
	types  *types.Package
	info   *types.Info
	sizes  types.Sizes
	errors []types.Error
	// endless is set if a type of the package, or of one that it imports, may contain itself.
	endless bool
}

// check runs go/types. info may be nil.
func (a *assembly) check(info *types.Info) *checked {
	c := &checked{fset: token.NewFileSet(), types: types.NewPackage(a.path, a.name), info: info}
	c.sizes = types.SizesFor("gc", a.view.platform.arch)
	files := make([]*ast.File, len(a.parts))
	bodies := false
	for i, part := range a.parts {
		part.build(a.view.run)
		files[i], bodies = part.file, bodies || part.want != nil
		c.fset.AddExistingFiles(part.outline.tokens)
	}
	for _, in := range a.imports {
		c.endless = c.endless || in.surface != nil && in.surface.endless
	}
	config := &types.Config{
		GoVersion: a.pkg.goVersion, Importer: a, Sizes: c.sizes, IgnoreFuncBodies: !bodies,
		FakeImportC: true, // only dependencies, and packages on a remote platform, still have the import
		Error: func(err error) {
			if e, ok := errors.AsType[types.Error](err); ok {
				c.endless = c.endless || strings.HasPrefix(e.Msg, "invalid recursive type")
				if bodies {
					c.errors = append(c.errors, e)
				}
			}
		},
	}
	_ = types.NewChecker(config, c.fset, c.types, info).Files(files) // errors arrive above
	return c
}

// Import implements types.Importer.
func (a *assembly) Import(path string) (*types.Package, error) {
	in := a.imports[path]
	if in.surface == nil {
		// A package with the likely name keeps each use from being an error too.
		return types.NewPackage(path, guessName(path)), errors.New(in.problem)
	}
	return in.surface.types, nil
}

func newInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes: map[ast.Node]*types.Scope{}, FileVersions: map[*ast.File]string{},
	}
}
