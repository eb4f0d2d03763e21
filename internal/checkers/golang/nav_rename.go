package golang

import (
	"cmp"
	"context"
	"go/types"
	"path/filepath"
	"slices"

	"squiggle/lint"
)

// A renamer works out one rename. Each step either adds to it or refuses.
type renamer struct {
	*navigation
	target   *entity
	from, to string

	group   []*entity     // the declarations that change: twins, and methods coupled to the target
	wide    bool          // uses can be in files that do not import their package
	seen    []*occurrence // of the old name, whatever they mean
	sites   []*occurrence // those that change
	holders []bound       // the types that have the old name as a member
	builds  memo[string, []string]

	result lint.Rewrite
}

// Rename implements lint.Navigator.
func (e *Engine) Rename(ctx context.Context, tree lint.Tree, sym lint.Symbol, newName string) (lint.Rewrite, error) {
	e.checking.RLock()
	defer e.checking.RUnlock()

	n := e.navigate(ctx, tree)
	target, err := n.entityAt(sym)
	if err != nil {
		return lint.Rewrite{}, err
	}
	r := &renamer{navigation: n, target: target, from: target.name(), to: newName, group: n.twins(target), wide: target.owner() != ""}
	for _, step := range []func() *lint.Refusal{
		r.checkTarget, r.checkName, r.checkClashes, r.findUses,
		r.findHolders, r.checkOutsideInterfaces, r.couple, r.checkClashes, r.checkOutsideInterfaces, r.checkPromotion,
		r.chooseSites, r.checkExport, r.checkLinkage,
		r.rewrite, r.verifyMeanings, r.verifyTypes,
	} {
		refusal := step()
		if ctx.Err() != nil {
			return lint.Rewrite{}, ctx.Err()
		}
		if refusal != nil {
			return lint.Rewrite{}, refusal
		}
	}
	r.addNotes()
	return r.result, nil
}

const anotherName = "send another new_name"

func refuse(reason, help string, evidence ...lint.Remark) *lint.Refusal {
	return &lint.Refusal{Reason: reason, Evidence: evidence, Help: help}
}

// refuseIf refuses if there is any evidence.
func refuseIf(reason, help string, evidence []lint.Remark) *lint.Refusal {
	if len(evidence) == 0 {
		return nil
	}
	return refuse(reason, help, evidence...)
}

func (r *renamer) note(at lint.Place, text string) {
	r.result.Notes = append(r.result.Notes, lint.Remark{At: at, Text: text})
}

func (n *navigation) declaredHere(e *entity) lint.Remark {
	sym := n.symbol(e)
	return lint.Remark{At: sym.At, Text: sym.Kind + " " + sym.Name + " is declared here"}
}

// findUses resolves the old name wherever it could mean the target.
func (r *renamer) findUses() *lint.Refusal {
	r.gaps = nil
	r.seen = r.resolveName(r.possibleUsers(r.group, r.wide), r.from, r.buildsFor)
	if !r.wide && slices.ContainsFunc(r.seen, func(o *occurrence) bool {
		return slices.ContainsFunc(o.bindings, func(b binding) bool { return embeds(b, r.target.identity) })
	}) {
		r.wide = true
		return r.findUses()
	}
	return refuseIf("code that mentions "+r.from+" cannot be checked", "fix that first, or rename by hand with edit_file",
		append(r.gaps, unresolved(r.seen, r.from)...))
}

// buildsFor gives the builds in which a name in a file is apt to mean something
// else: those of the files beside it, and of those beside the target.
func (r *renamer) buildsFor(s *source) []string {
	in := func(dir string) []string {
		return r.builds.get(dir, func() []string { return r.buildsOf(r.folder(dir).gos) })
	}
	return slices.Concat(in(filepath.Dir(s.name)), in(r.target.home.dir))
}

// embeds reports whether an object is a field that takes its name from a type.
func embeds(b binding, id identity) bool {
	field, ok := b.obj.(*types.Var)
	if !ok || !field.Embedded() {
		return false
	}
	named, ok := pointee(field.Type()).(interface{ Obj() *types.TypeName })
	return ok && b.in.binding(named.Obj()).is(id)
}

// follows reports whether an object has the name of one of the group, were that name the given one.
func (r *renamer) follows(b binding, name string) bool {
	return slices.ContainsFunc(r.group, func(e *entity) bool { return b.is(e.renamed(name)) || embeds(b, e.renamed(name)) })
}

// chooseSites picks the identifiers that change.
func (r *renamer) chooseSites() *lint.Refusal {
	var conflicts []lint.Remark
	for _, o := range r.seen {
		ours := len(filter(o.bindings, func(b binding) bool { return r.follows(b, r.from) }))
		if ours > 0 {
			r.sites = append(r.sites, o)
		}
		if ours > 0 && ours < len(o.bindings) {
			conflicts = append(conflicts, lint.Remark{At: o.at, Text: r.from + " means another declaration in some builds"})
		}
	}
	for _, e := range r.group {
		if at := r.symbol(e).At; !slices.ContainsFunc(r.sites, func(o *occurrence) bool { return o.at == at }) {
			conflicts = append(conflicts, lint.Remark{At: at, Text: r.from + " is declared once more here"})
		}
	}
	return refuseIf("the name does not always mean the same", "rename it by hand with edit_file", conflicts)
}

// addNotes adds what the type checker cannot see.
func (r *renamer) addNotes() {
	r.result.Examined = func(path string) bool { return filepath.Ext(path) == ".go" && !isTestdata(path) }
	r.noteSerialized()
	r.noteTemplates()
	for _, h := range r.affected() {
		set, holder := methodsOf(h.obj.Type()), r.symbol(h.entity)
		if iface := wellKnownInterface(set, r.from, r.to); iface != "" {
			r.note(holder.At, "what changes at run time because "+holder.Name+" comes to implement "+iface)
		}
	}
	slices.SortStableFunc(r.result.Notes, func(a, b lint.Remark) int { return cmp.Compare(a.At.Path, b.At.Path) })
}
