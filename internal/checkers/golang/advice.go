package golang

import (
	"context"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

var _ lint.Adviser = (*Engine)(nil)

// The messages of go/types that name the types and packages at fault.
var (
	lacksMember = lazy.Regexp(`\(type (\S+) has no field or method|in struct literal of type ([^\s,]+)`)
	lacksMethod = lazy.Regexp(`(\S+) does not (?:implement|satisfy) (\S+) \(`)
	lacksName   = lazy.Regexp(`^undefined: (\w+)\.|not exported by package (\w+)`)
)

// Advise implements lint.Adviser.
func (e *Engine) Advise(ctx context.Context, tree lint.Tree, d lint.Diagnostic, missing string) (advice lint.Advice) {
	unmet := lacksMethod().FindStringSubmatch(d.Message)
	if missing == "" && unmet == nil {
		return advice
	}
	e.checking.RLock()
	defer e.checking.RUnlock()
	n := e.navigate(ctx, tree)
	s := n.source(n.abs(d.Path))
	if s == nil {
		return advice
	}
	w := new(want)
	for _, decl := range n.outline(s).declsOn(d.Line) {
		w.add(decl)
	}
	n.eachWorld(wantSet{s: w}, nil, newInfo, func(_ *unit, w *world) {
		member, qualified := lacksMember().FindStringSubmatch(d.Message), lacksName().FindStringSubmatch(d.Message)
		switch {
		case unmet != nil:
			advice = w.missingMethods(unmet[1], unmet[2])
		case member != nil:
			advice = w.memberNames(member[1] + member[2])
		case qualified != nil:
			advice = w.packageNames(s, qualified[1]+qualified[2])
		default:
			advice = lint.Advice{Fixes: w.importFixes(s, d, missing), Names: slices.Concat(w.types.Scope().Names(), types.Universe.Names())}
			advice.Help = n.awaitedCode(filepath.Dir(n.abs(d.Path)))
			for id := range w.info.Defs {
				advice.Names = append(advice.Names, id.Name)
			}
		}
	})
	return advice
}

// typeNamed finds a type as a message spells it, among all that the package imports. It is nil for any but a named one.
func (w *world) typeNamed(spelled string) types.Object {
	spelled, _, _ = strings.Cut(strings.TrimPrefix(spelled, "*"), "[")
	qualifier, name, qualified := strings.Cut(spelled, ".")
	if !qualified {
		return w.types.Scope().Lookup(spelled)
	}
	for queue, i := slices.Clone(w.types.Imports()), 0; i < len(queue); i++ {
		if obj := queue[i].Scope().Lookup(name); obj != nil && queue[i].Name() == qualifier {
			return obj
		}
		queue = append(queue, filter(queue[i].Imports(), func(p *types.Package) bool { return !slices.Contains(queue, p) })...)
	}
	return nil
}

// fileOf gives the workspace's file that declares an object, or "".
func (w *world) fileOf(obj types.Object) string {
	if e := w.n.entityOf(w.binding(obj)); e != nil {
		return e.file.path
	}
	return ""
}

func (w *world) memberNames(spelled string) (advice lint.Advice) {
	if obj := w.typeNamed(spelled); obj != nil {
		advice.Lacking = w.fileOf(obj)
		for _, member := range allMembers(obj.Type()) {
			advice.Names = append(advice.Names, member.Name())
		}
	}
	return advice
}

func (w *world) packageNames(s *source, local string) (advice lint.Advice) {
	for _, imp := range w.n.header(s).imports {
		if in := w.assembly.imports[imp.path]; in.surface != nil && imp.localName(in.to) == local {
			advice.Names, advice.Help = in.surface.types.Scope().Names(), w.n.awaitedCode(in.to.dir)
			if len(in.to.lib) > 0 && !slices.ContainsFunc(in.to.lib, func(s *source) bool { return !w.n.isGenerated(s) }) {
				advice.Lacking = in.to.lib[len(in.to.lib)-1].path
			}
		}
	}
	return advice
}

// missingMethods lists all that a type lacks of an interface, where the compiler names only the first.
func (w *world) missingMethods(spelled, wanted string) (advice lint.Advice) {
	have, want := w.typeNamed(spelled), w.typeNamed(wanted)
	if have == nil || want == nil {
		return advice
	}
	advice.Lacking = w.fileOf(have)
	iface, ok := want.Type().Underlying().(*types.Interface)
	if !ok || strings.Contains(wanted, "[") { // whose methods would have its type parameters
		return advice
	}
	qualifier := func(p *types.Package) string {
		if p == have.Pkg() {
			return ""
		}
		return p.Name()
	}
	var lacking []string
	for m := range iface.Methods() {
		if found, _, _ := types.LookupFieldOrMethod(have.Type(), true, m.Pkg(), m.Name()); found == nil {
			lacking = append(lacking, m.Name()+strings.TrimPrefix(types.TypeString(m.Type(), qualifier), "func"))
		}
	}
	if len(lacking) > 0 {
		advice.Help = spelled + " needs " + words.Some(lacking, 6)
	}
	return advice
}

// importFixes gives the packages that the project imports under a name or, if none, those that have that name.
func (w *world) importFixes(s *source, d lint.Diagnostic, name string) (fixes []lint.Fix) {
	text, _ := w.n.read(s) // it has just been checked
	lines := linemap.Split(text)
	line := linemap.At(lines, d.Line)
	if !strings.HasPrefix(line[min(d.Col-1, len(line)):], name+".") {
		return nil
	}
	at, form := slices.Index(lines, "import ("), "SPEC"
	if at < 0 {
		at, form = w.n.outline(s).place(w.n.outline(s).shell.Package).Line-1, "import SPEC"
	}
	for _, imp := range w.packagesNamed(name) {
		added := strings.Replace(form, "SPEC", strings.TrimSpace(imp.name+" "+strconv.Quote(imp.path)), 1)
		edit := lint.Edit{Line: at + 2, Col: 1, New: added + "\n"}
		fixes = append(fixes, lint.Fix{Help: "add `" + added + "` below `" + strings.TrimSpace(lines[at]) + "`", Edit: edit})
	}
	return fixes
}

func (w *world) packagesNamed(name string) []importSpec {
	used, offered := map[importSpec]bool{}, map[importSpec]bool{}
	for _, f := range filter(w.n.goFolders(), w.n.inProject) {
		for _, s := range f.gos {
			h := w.n.header(s)
			if h.pkg == name && !s.isTest() {
				offered[importSpec{path: w.n.moduleOf(f.dir).importPath(f.dir)}] = true
			}
			for _, imp := range filter(h.imports, func(imp importSpec) bool { return imp.localName(nil) == name }) {
				if imp.name == guessName(imp.path) {
					imp.name = ""
				}
				used[imp] = true
			}
		}
	}
	for _, module := range filter(w.view.root.required, func(module string) bool { return guessName(module) == name }) {
		offered[importSpec{path: module}] = true
	}
	library := filepath.Join(w.view.root.toolchain.GOROOT, "src")
	for _, above := range []string{"", "*", "*/*"} {
		dirs, _ := filepath.Glob(filepath.Join(library, filepath.FromSlash(above), name)) // a name has no pattern's marks
		for _, dir := range dirs {
			path := filepath.ToSlash(dir[len(library)+1:])
			if !isTestdata(path) && !strings.Contains(path, "internal") && !hasPathPrefix(path, "cmd") && !hasPathPrefix(path, "vendor") {
				offered[importSpec{path: path}] = true
			}
		}
	}
	if len(used) > 0 {
		offered = used
	}
	return slices.SortedFunc(maps.Keys(offered), func(a, b importSpec) int { return strings.Compare(a.path, b.path) })
}
