package golang

import (
	"context"
	"go/types"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A navigation is a run that answers one question about symbols.
//
// Declarations are found by syntax, whatever their build tags. Their uses are
// found by resolveName, which type-checks only the declarations that spell the name.
type navigation struct {
	*run
	gaps     []lint.Remark // what could not be examined
	entities memo[types.Object, *entity]
	shapes   once[*shapes]
}

func (e *Engine) navigate(ctx context.Context, tree lint.Tree) *navigation {
	return &navigation{run: e.newRun(ctx, tree, nil)}
}

// Symbols implements lint.Navigator. It knows the names that a package
// declares and the fields and methods of those, in the workspace and in what it imports.
func (e *Engine) Symbols(ctx context.Context, tree lint.Tree, name, within string) ([]lint.Symbol, []lint.Remark, error) {
	e.checking.RLock()
	defer e.checking.RUnlock()

	q := &nameQuery{navigation: e.navigate(ctx, tree), narrowed: within != "" && within != "."}
	q.files = q.ownFiles()
	if q.narrowed {
		q.files = q.filesWithin(within)
	}
	var found []*entity
	if name == "" {
		found = q.declaredIn(q.files, "")
	} else {
		found = q.find(notation().ReplaceAllString(name, ""))
		// Of twins, the one that the default build takes stands for all.
		otherBuilds := func(e *entity) int { return len(q.buildsOf([]*source{e.file})) }
		slices.SortStableFunc(found, func(a, b *entity) int { return otherBuilds(a) - otherBuilds(b) })
	}
	// A folder means its own package before those below it.
	if direct := filter(found, func(e *entity) bool { return e.home.dir == q.abs(within) }); within != "" && len(direct) > 0 {
		found = direct
	}
	return q.symbols(found), q.gaps, ctx.Err()
}

// notation is what a name may hold besides its parts, as in (*List[T]).Push().
var notation = lazy.Regexp(`\[.*\]|[()*]`)

// A nameQuery finds what a name means in some files.
type nameQuery struct {
	*navigation
	files    []*source
	narrowed bool
}

func (n *navigation) filesWithin(within string) []*source {
	if name := n.abs(within); isGoFile(name) && n.source(name) != nil {
		return []*source{n.source(name)}
	}
	below := filter(n.ownFiles(), func(s *source) bool { return hasPathPrefix(path.Dir(s.path), within) && path.Dir(s.path) != within })
	return slices.Concat(n.folder(n.abs(within)).gos, below)
}

// find tries the readings of a name, from the most literal on.
func (q *nameQuery) find(name string) []*entity {
	qualifier, last := "", name
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		qualifier, last = name[:i], name[i+1:]
	}
	if last == "" {
		return nil
	}
	declared := q.declaredIn(q.files, last)
	spelled := func(e *entity) bool { return e.answersTo(qualifier) }
	found := filter(declared, spelled)
	if len(found) == 0 && q.narrowed {
		found = filter(q.used(last), spelled)
	}
	if len(found) > 0 || qualifier == "" {
		return found
	}
	found = q.selected(q.find(qualifier), last)
	if len(found) > 0 {
		return found
	}
	found = q.imported(qualifier, last)
	if len(found) > 0 {
		return found
	}
	return filter(declared, func(e *entity) bool { return !e.embedded && e.inPackage(qualifier) }) // as in store.Get
}

// answersTo reports whether a qualifier, which may be empty, can stand before the entity's own name.
func (e *entity) answersTo(qualifier string) bool {
	switch owner := e.owner(); {
	case qualifier == "":
		return !e.embedded // the name means its type
	case owner == "":
		return e.inPackage(qualifier)
	default:
		pkg, ok := strings.CutSuffix(qualifier, "."+owner)
		return qualifier == owner || ok && e.inPackage(pkg)
	}
}

func (e *entity) inPackage(qualifier string) bool {
	return qualifier == e.home.pkg || strings.HasSuffix("/"+e.path, "/"+qualifier) ||
		e.file.path != "" && path.Dir(e.file.path) == path.Clean(qualifier)
}

// used gives the entities that the files refer to by a name.
func (q *nameQuery) used(name string) (list []*entity) {
	for _, o := range q.resolveName(q.files, name, nil) {
		for _, b := range o.bindings {
			if e := q.entityOf(b); e != nil {
				list = append(list, e)
			}
		}
	}
	return list
}

// selected gives the fields and methods that a selector would pick from each owner, promoted ones included.
func (q *nameQuery) selected(owners []*entity, name string) (list []*entity) {
	for _, owner := range q.bind(owners) {
		for _, obj := range selections(owner.obj.Type(), name) {
			if e := q.entityOf(owner.in.binding(obj)); e != nil {
				list = append(list, e)
			}
		}
	}
	return list
}

// selections gives what a selector picks from a type. If the name is not exported, that depends on the package that writes it.
func selections(t types.Type, name string) (list []types.Object) {
	for _, member := range membersNamed(t, name) {
		if obj, _, _ := types.LookupFieldOrMethod(t, true, member.Pkg(), name); obj != nil {
			list = append(list, obj)
		}
	}
	return list
}

// imported gives a name of the packages that the files know by a qualifier.
// If they import none such, the qualifier is tried as an import path.
func (q *nameQuery) imported(qualifier, name string) (list []*entity) {
	var paths []string
	for _, s := range q.files {
		for _, imp := range q.header(s).imports {
			if (imp.localName(nil) == qualifier || strings.HasSuffix("/"+imp.path, "/"+qualifier)) && !slices.Contains(paths, imp.path) {
				paths = append(paths, imp.path)
			}
		}
	}
	if len(paths) == 0 && !q.narrowed && qualifier == strings.ToLower(qualifier) || slices.Contains(paths, qualifier) {
		paths = []string{qualifier}
	}
	for _, path := range paths {
		if _, p := q.importable(path, q.files); p != nil {
			list = append(list, filter(q.declaredAs(path, p.lib, name), func(e *entity) bool { return e.owner() == "" })...)
		}
	}
	return list
}
