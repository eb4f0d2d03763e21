package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// targetFault says why the compiler would refuse a go:embed directive at a position, whatever its patterns match.
func targetFault(file *ast.File, at token.Pos) string {
	spec := variableAfter(file, at)
	switch {
	case spec == nil:
		return "misplaced go:embed directive; it must stand just above a variable outside any function"
	case len(spec.Names) > 1:
		return "go:embed cannot apply to multiple vars"
	case len(spec.Values) > 0:
		return "go:embed cannot apply to var with initializer"
	case holdsNoFiles(file, spec.Type):
		return "go:embed cannot apply to var of type " + types.ExprString(spec.Type) + "; it needs string, []byte or embed.FS"
	}
	return ""
}

// variableAfter gives the package-level variable whose declaration is the next thing after a position, or nil.
func variableAfter(file *ast.File, at token.Pos) *ast.ValueSpec {
	i := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { return d.End() > at })
	if i < 0 {
		return nil
	}
	group, ok := file.Decls[i].(*ast.GenDecl)
	if !ok || group.Tok != token.VAR || at < group.Lparen {
		return nil
	}
	i = slices.IndexFunc(group.Specs, func(s ast.Spec) bool { return s.End() > at })
	if i < 0 || group.Specs[i].Pos() < at {
		return nil
	}
	return group.Specs[i].(*ast.ValueSpec)
}

// holdsNoFiles is true for the types that are wrong by their spelling alone.
func holdsNoFiles(file *ast.File, typ ast.Expr) bool {
	switch typ := typ.(type) {
	case *ast.StarExpr, *ast.MapType:
		return true
	case *ast.SelectorExpr:
		return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			imp := importOf(spec)
			return imp.path == "io/fs" && imp.localName(nil) == baseName(typ.X)
		})
	}
	return false
}
