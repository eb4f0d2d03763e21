package golang

import (
	"bytes"
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"squiggle/lint"
)

// Describe implements lint.Navigator.
func (e *Engine) Describe(ctx context.Context, tree lint.Tree, sym lint.Symbol, references bool) (lint.Description, error) {
	e.checking.RLock()
	defer e.checking.RUnlock()

	n := e.navigate(ctx, tree)
	target, err := n.entityAt(sym)
	if err != nil {
		return lint.Description{}, err
	}
	var d lint.Description
	twins := n.twins(target)
	for _, t := range twins {
		sym, form := n.symbol(t), n.formOf(t)
		sym.Signature, sym.Doc = form.signature, cmp.Or(form.doc.Text(), form.comment.Text(), form.groupDoc.Text())
		d.Definitions = append(d.Definitions, sym)
	}
	if target.kind != "func" && target.kind != "field" {
		for _, b := range n.bind(twins[:1]) {
			d.Definitions[0].Signature += inferred(b.obj)
			d.Implements, d.ImplementedBy = n.implementations(b)
		}
	}
	if references {
		d.References = n.references(twins)
	}
	d.Unchecked = n.gaps
	return d, ctx.Err()
}

// A form is how an entity is written.
type form struct {
	node      ast.Node     // a function, a spec or a field
	siblings  []*ast.Field // of a field, with itself
	signature string
	doc       *ast.CommentGroup
	comment   *ast.CommentGroup // at the end of its line
	groupDoc  *ast.CommentGroup
}

func (n *navigation) formOf(e *entity) form {
	parsed := n.syntax(e.file)
	if parsed.stop != nil {
		return form{}
	}
	path, _ := astutil.PathEnclosingInterval(parsed.file, e.ident.Pos(), e.ident.End())
	for i, node := range path {
		var f form
		switch node := node.(type) {
		case *ast.FuncDecl:
			return form{node: node, signature: parsed.excerpt(node.Pos(), node.Type.End()), doc: node.Doc}
		case *ast.Field:
			return form{
				node: node, siblings: path[i+1].(*ast.FieldList).List,
				signature: parsed.excerpt(node.Pos(), node.End()), doc: node.Doc, comment: node.Comment,
			}
		case *ast.TypeSpec:
			f = form{node: node, signature: parsed.excerpt(node.Pos(), node.End()), doc: node.Doc, comment: node.Comment}
		case *ast.ValueSpec:
			f = form{node: node, signature: parsed.excerpt(node.Pos(), node.End()), doc: node.Doc, comment: node.Comment}
			if first, _, more := strings.Cut(f.signature, "\n"); more {
				f.signature = first + " ..."
			}
		default:
			continue
		}
		group := path[i+1].(*ast.GenDecl)
		f.signature, f.groupDoc = group.Tok.String()+" "+f.signature, group.Doc
		if f.doc == nil && len(group.Specs) == 1 {
			f.doc = group.Doc
		}
		return f
	}
	return form{}
}

// excerpt gives a part of the text, without the indentation of its first line.
func (s *syntax) excerpt(from, to token.Pos) string {
	start := s.tokens.Offset(from)
	line := s.text[bytes.LastIndexByte(s.text[:start], '\n')+1 : start]
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	return strings.NewReplacer("\r", "", "\n"+string(indent), "\n").Replace(string(s.text[start:s.tokens.Offset(to)]))
}

// inferred gives what the text of a constant or variable may leave unsaid.
func inferred(obj types.Object) string {
	typ := types.TypeString(obj.Type(), (*types.Package).Name)
	switch obj := obj.(type) {
	case *types.Const:
		return " // " + typ + " " + obj.Val().String()
	case *types.Var:
		return " // " + typ
	}
	return ""
}
