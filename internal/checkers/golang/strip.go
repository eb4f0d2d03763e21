package golang

import (
	"go/ast"
	"go/token"
	"slices"
)

// A stripper copies a declaration without the parts that cannot affect its users:
// function bodies, the elements of literals, and the values of typed variables.
// The original is shared, and never modified.
type stripper struct {
	cut []ast.Node // what was left out, in order
}

func (s *stripper) decl(decl ast.Decl) ast.Decl {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Name.Name == "_" || decl.Name.Name == "init" && decl.Recv == nil {
			return nil
		}
		if decl.Body != nil {
			s.cut = append(s.cut, decl.Body)
		}
		return &ast.FuncDecl{Recv: decl.Recv, Name: decl.Name, Type: decl.Type}
	case *ast.GenDecl:
		if decl.Tok != token.VAR {
			return decl
		}
		group, named := *decl, false
		group.Specs = make([]ast.Spec, len(decl.Specs))
		for i, spec := range decl.Specs {
			spec := spec.(*ast.ValueSpec)
			named = named || slices.ContainsFunc(spec.Names, func(id *ast.Ident) bool { return id.Name != "_" })
			group.Specs[i] = s.variable(spec)
		}
		if named {
			return &group
		}
	}
	return nil
}

func (s *stripper) variable(spec *ast.ValueSpec) *ast.ValueSpec {
	out := &ast.ValueSpec{Names: spec.Names, Type: spec.Type}
	if spec.Type == nil {
		out.Values = s.exprs(spec.Values)
		return out
	}
	for _, value := range spec.Values {
		s.cut = append(s.cut, value)
	}
	return out
}

func (s *stripper) exprs(list []ast.Expr) []ast.Expr {
	out := make([]ast.Expr, len(list))
	for i, e := range list {
		out[i] = s.expr(e)
	}
	return out
}

// expr gives an expression of the same type.
func (s *stripper) expr(expr ast.Expr) ast.Expr {
	switch e := expr.(type) {
	case *ast.FuncLit:
		s.cut = append(s.cut, e.Body)
		return &ast.FuncLit{Type: e.Type, Body: &ast.BlockStmt{Lbrace: e.Body.Lbrace, Rbrace: e.Body.Rbrace}}
	case *ast.CompositeLit:
		if array, ok := e.Type.(*ast.ArrayType); ok {
			if _, counted := array.Len.(*ast.Ellipsis); counted {
				return e
			}
		}
		if len(e.Elts) > 0 {
			s.cut = append(s.cut, &ast.BlockStmt{Lbrace: e.Lbrace, Rbrace: e.Rbrace})
		}
		return &ast.CompositeLit{Type: e.Type, Lbrace: e.Lbrace, Rbrace: e.Rbrace}
	case *ast.UnaryExpr:
		return &ast.UnaryExpr{OpPos: e.OpPos, Op: e.Op, X: s.expr(e.X)}
	case *ast.ParenExpr:
		return &ast.ParenExpr{Lparen: e.Lparen, X: s.expr(e.X), Rparen: e.Rparen}
	case *ast.SelectorExpr:
		return &ast.SelectorExpr{X: s.expr(e.X), Sel: e.Sel}
	case *ast.CallExpr:
		return &ast.CallExpr{Fun: s.expr(e.Fun), Lparen: e.Lparen, Args: s.exprs(e.Args), Ellipsis: e.Ellipsis, Rparen: e.Rparen}
	}
	return expr
}

// traits are the reasons why a declaration's body may matter to a check of other declarations.
type traits uint8

const (
	mayWrapPrint traits = 1 << iota // it holds a function with a ...any parameter
	mayNotReturn                    // it is a function that may always panic, exit or loop
	bodiless                        // it is a function with no body
	initializes                     // it is a variable with a value
)

func traitsOf(decl ast.Decl) traits {
	var t traits
	for n := range ast.Preorder(decl) {
		if list, ok := n.(*ast.Ellipsis); ok {
			if _, literal := list.Elt.(*ast.InterfaceType); literal || baseName(list.Elt) == "any" {
				t |= mayWrapPrint
			}
		}
	}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Body == nil {
			return t | bodiless | mayNotReturn
		}
		if returns := countReturns(decl.Body); returns == 0 || returns == 1 && returnsAfterCall(decl.Body.List) {
			t |= mayNotReturn
		}
	case *ast.GenDecl:
		if decl.Tok == token.VAR && slices.ContainsFunc(decl.Specs, func(s ast.Spec) bool { return len(s.(*ast.ValueSpec).Values) > 0 }) {
			t |= initializes
		}
	}
	return t
}

// countReturns counts a function's own return statements.
func countReturns(body *ast.BlockStmt) (count int) {
	ast.Inspect(body, func(n ast.Node) bool {
		if _, ok := n.(*ast.ReturnStmt); ok {
			count++
		}
		_, nested := n.(*ast.FuncLit)
		return !nested
	})
	return count
}

// returnsAfterCall holds for a body that ends like `os.Exit(1); return nil`.
func returnsAfterCall(body []ast.Stmt) bool {
	if len(body) < 2 {
		return false
	}
	_, call := body[len(body)-2].(*ast.ExprStmt)
	_, returns := body[len(body)-1].(*ast.ReturnStmt)
	return call && returns
}
