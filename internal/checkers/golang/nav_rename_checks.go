package golang

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"squiggle/internal/words"
	"squiggle/lint"
)

// checkTarget refuses the symbols that no name would do for.
func (r *renamer) checkTarget() *lint.Refusal {
	here := r.declaredHere(r.target)
	switch e := r.target; {
	case r.foreign(e.home.dir):
		return refuse("it belongs to a dependency", "only the workspace's own symbols can be renamed", here)
	case isTestdata(e.file.path):
		return refuse("it is in test data, which is not checked", "rename it by hand with edit_file", here)
	case e.embedded:
		return refuse("an embedded field has the name of its type", "rename the type "+r.from+", and the field changes with it", here)
	case e.dotted == "main" && e.home.pkg == "main":
		return refuse("the program starts there", "", here)
	}
	return nil
}

func (r *renamer) checkName() *lint.Refusal {
	top := r.target.owner() == ""
	switch {
	case token.IsKeyword(r.to):
		return refuse("that is a keyword", anotherName)
	case !token.IsIdentifier(r.to) || r.to == "_":
		return refuse("that is not a name that Go code can refer to", "send new_name as one identifier, with no package or type before it")
	case r.to == r.from:
		return refuse("that is its name already", anotherName)
	case top && (r.to == "init" || r.to == "main" && r.target.home.pkg == "main"):
		return refuse("Go gives that name a meaning of its own", anotherName)
	case top && types.Universe.Lookup(r.to) != nil:
		return refuse("it would shadow the predeclared "+r.to+" in its whole package", anotherName, r.declaredHere(r.target))
	case r.target.kind == "func" && r.target.file.isTest() && testRoleOf(r.from) != testRoleOf(r.to):
		return refuse("go test picks functions by their names, and would treat this one differently",
			"send a new_name that starts as the old one does, or change it with edit_file", r.declaredHere(r.target))
	}
	return nil
}

// checkClashes looks for the new name beside each declaration, in the files of every build.
func (r *renamer) checkClashes() *lint.Refusal {
	var taken []lint.Remark
	for _, e := range r.group {
		files := filter(r.folder(e.home.dir).gos, func(s *source) bool { return r.homeOf(s) == e.home })
		for _, other := range r.declaredIn(files, r.to) {
			if other.identity == e.renamed(r.to) {
				taken = append(taken, r.declaredHere(other))
			}
		}
		for _, s := range files {
			for _, imp := range r.outline(s).imports {
				if e.owner() == "" && imp.localName(nil) == r.to {
					at := r.placeOf(s, imp.spec.Path.Pos())
					taken = append(taken, lint.Remark{At: at, Text: imp.path + " is imported here as " + r.to})
				}
			}
		}
	}
	return refuseIf("the name is taken", anotherName, taken)
}

func (r *renamer) checkExport() *lint.Refusal {
	if token.IsExported(r.to) || !token.IsExported(r.from) {
		return nil
	}
	const help = "send a new_name that starts with a capital letter"
	var outside []lint.Remark
	for _, o := range r.sites {
		if r.homeOf(o.file) != r.target.home {
			outside = append(outside, lint.Remark{At: o.at, Text: "it is used here, outside package " + r.target.home.pkg})
		}
	}
	for _, e := range r.group {
		if field, ok := r.formOf(e).node.(*ast.Field); ok && field.Tag != nil {
			return refuse("its tag shows that reflection reads it, which needs it exported", help, r.declaredHere(e))
		}
	}
	return refuseIf("it would no longer be exported", help, outside)
}

func (n *navigation) isGenerated(s *source) bool {
	parsed := n.syntax(s)
	return parsed.stop == nil && ast.IsGenerated(parsed.file)
}

// checkLinkage refuses a name by which C, assembly or the linker finds the symbol.
func (r *renamer) checkLinkage() *lint.Refusal {
	var links []lint.Remark
	for _, e := range r.group {
		if decl, ok := r.formOf(e).node.(*ast.FuncDecl); ok && decl.Body == nil {
			links = append(links, lint.Remark{At: r.symbol(e).At, Text: "its body is not written in Go"})
		}
		links = append(links, r.assemblyUses(e)...)
	}
	for _, s := range r.filesWith(r.ownFiles(), r.from) {
		text, _ := r.read(s)
		for _, offset := range words.Offsets(string(text), r.from) {
			if directive := text[bytes.LastIndexByte(text[:offset], '\n')+1 : offset]; r.linksBy(s, string(directive)) {
				links = append(links, lint.Remark{At: r.placeAt(s, offset), Text: "this directive names it"})
			}
		}
	}
	return refuseIf("code that the type checker cannot see knows it by name", "rename it by hand with edit_file", links)
}

// linksBy reports whether the start of a line, up to the old name, is a directive about the group.
func (r *renamer) linksBy(s *source, start string) bool {
	return strings.HasPrefix(start, "//") && slices.ContainsFunc(r.group, func(e *entity) bool {
		local := e.owner() == "" && r.homeOf(s) == e.home
		return local && slices.Contains([]string{"//export", "//go:linkname"}, strings.TrimSpace(start)) ||
			strings.HasPrefix(start, "//go:linkname ") && strings.Contains(start, " "+e.path+".")
	})
}

// assemblyUses looks for an entity in its package's assembly, under its own name and those of go_asm.h.
func (r *renamer) assemblyUses(e *entity) (uses []lint.Remark) {
	names := []string{"const_" + e.dotted, e.dotted + "__size", strings.ReplaceAll(e.dotted, ".", "_")}
	for _, f := range r.tree.List(path.Dir(e.file.path)) {
		if path.Ext(f.Path) != ".s" {
			continue
		}
		text, _ := r.tree.Read(f.Path)
		for _, word := range names {
			for _, at := range words.Offsets(string(text), word) {
				if before := text[:at]; word != e.dotted || bytes.HasSuffix(before, []byte("·")) {
					line, col := 1+bytes.Count(before, []byte("\n")), at-bytes.LastIndexByte(before, '\n')
					uses = append(uses, lint.Remark{At: lint.Place{Path: f.Path, Line: line, Col: col}, Text: "this assembly names it"})
				}
			}
		}
	}
	return uses
}
