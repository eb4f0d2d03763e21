package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"path"
	"strings"
)

// A mutation makes a random edit of one kind to a file. It returns the new
// texts by path ("" deletes), or nil if the file has no place for it.
type mutation struct {
	name  string
	apply func(*mutator) map[string]string
}

type mutator struct {
	*rand.Rand
	path, text string
	file       *ast.File
	unique     string
}

func (m *mutator) splice(from, to token.Pos, text string) map[string]string {
	return map[string]string{m.path: m.text[:from-1] + text + m.text[to-1:]}
}

func (m *mutator) source(n ast.Node) string { return m.text[n.Pos()-1 : n.End()-1] }

// on makes a mutation of a random node that passes a test.
func on[N ast.Node](name string, fits func(N) bool, edit func(*mutator, N) map[string]string) mutation {
	return mutation{name, func(m *mutator) map[string]string {
		var nodes []N
		ast.Inspect(m.file, func(n ast.Node) bool {
			if n, ok := n.(N); ok && fits(n) {
				nodes = append(nodes, n)
			}
			_, body := n.(*ast.BlockStmt)
			return !body || strings.Contains(name, "statement")
		})
		if len(nodes) == 0 {
			return nil
		}
		return edit(m, nodes[m.IntN(len(nodes))])
	}}
}

func isFunc(f *ast.FuncDecl) bool {
	return f.Recv == nil && f.Name.IsExported() && !strings.HasPrefix(f.Name.Name, "Test")
}
func isMethod(f *ast.FuncDecl) bool { return f.Recv != nil }
func anyFunc(f *ast.FuncDecl) bool  { return isFunc(f) || isMethod(f) }
func hasFields(s *ast.StructType) bool {
	return len(s.Fields.List) > 0
}

func addParameter(m *mutator, f *ast.FuncDecl) map[string]string {
	param := "_ int, "
	if list := f.Type.Params.List; len(list) > 0 && len(list[0].Names) == 0 {
		param = "int, "
	}
	return m.splice(f.Type.Params.Opening+1, f.Type.Params.Opening+1, param)
}

func rename(m *mutator, id *ast.Ident) map[string]string {
	return m.splice(id.End(), id.End(), m.unique)
}

var mutations = []mutation{
	on("add a parameter", isFunc, addParameter),
	on("add a method parameter", isMethod, addParameter),
	on("change the results", func(f *ast.FuncDecl) bool { return anyFunc(f) && f.Type.Results != nil }, func(m *mutator, f *ast.FuncDecl) map[string]string {
		return m.splice(f.Type.Results.Pos(), f.Type.Results.End(), "[]complex64")
	}),
	on("rename a function or method", anyFunc, func(m *mutator, f *ast.FuncDecl) map[string]string { return rename(m, f.Name) }),
	on("delete a function or method", anyFunc, func(m *mutator, f *ast.FuncDecl) map[string]string { return m.splice(f.Pos(), f.End(), "") }),
	on("make a receiver a pointer", func(f *ast.FuncDecl) bool {
		return isMethod(f) && len(f.Recv.List) == 1 && fmt.Sprintf("%T", f.Recv.List[0].Type) == "*ast.Ident"
	}, func(m *mutator, f *ast.FuncDecl) map[string]string {
		return m.splice(f.Recv.List[0].Type.Pos(), f.Recv.List[0].Type.Pos(), "*")
	}),
	on("move a function to a new file", anyFunc, func(m *mutator, f *ast.FuncDecl) map[string]string {
		files := m.splice(f.Pos(), f.End(), "")
		files[m.sibling()] = "package " + m.file.Name.Name + "\n\n" + m.source(f) + "\n"
		return files
	}),
	on("redeclare a function in a new file", isFunc, func(m *mutator, f *ast.FuncDecl) map[string]string {
		return map[string]string{m.sibling(): "package " + m.file.Name.Name + "\n\nfunc " + f.Name.Name + "() {}\n"}
	}),
	on("add a field", hasFields, func(m *mutator, s *ast.StructType) map[string]string {
		return m.splice(s.Fields.Opening+1, s.Fields.Opening+1, m.unique+" []int; ")
	}),
	on("retype a field", hasFields, func(m *mutator, s *ast.StructType) map[string]string {
		field := s.Fields.List[m.IntN(len(s.Fields.List))]
		return m.splice(field.Type.Pos(), field.Type.End(), "complex64")
	}),
	on("delete a field", hasFields, func(m *mutator, s *ast.StructType) map[string]string {
		field := s.Fields.List[m.IntN(len(s.Fields.List))]
		return m.splice(field.Pos(), field.End(), "")
	}),
	on("add an interface method", func(i *ast.InterfaceType) bool { return len(i.Methods.List) > 0 }, func(m *mutator, i *ast.InterfaceType) map[string]string {
		return m.splice(i.Methods.Opening+1, i.Methods.Opening+1, m.unique+"(); ")
	}),
	on("rename a type", func(*ast.TypeSpec) bool { return true }, func(m *mutator, s *ast.TypeSpec) map[string]string { return rename(m, s.Name) }),
	on("rename a constant or variable", func(*ast.ValueSpec) bool { return true }, func(m *mutator, s *ast.ValueSpec) map[string]string { return rename(m, s.Names[0]) }),
	on("change a value", func(s *ast.ValueSpec) bool { return len(s.Values) == 1 }, func(m *mutator, s *ast.ValueSpec) map[string]string {
		return m.splice(s.Values[0].Pos(), s.Values[0].End(), []string{`"text"`, "0", "-1", "1 << 40"}[m.IntN(4)])
	}),
	on("shift a constant group", func(g *ast.GenDecl) bool { return g.Tok == token.CONST && len(g.Specs) > 1 }, func(m *mutator, g *ast.GenDecl) map[string]string {
		return m.splice(g.Specs[1].Pos(), g.Specs[1].Pos(), m.unique+"\n")
	}),
	on("delete an import", func(*ast.ImportSpec) bool { return true }, func(m *mutator, s *ast.ImportSpec) map[string]string { return m.splice(s.Pos(), s.End(), "") }),
	on("repoint an import", func(s *ast.ImportSpec) bool { return s.Name == nil }, func(m *mutator, s *ast.ImportSpec) map[string]string {
		return m.splice(s.Pos(), s.End(), path.Base(strings.Trim(s.Path.Value, `"`))+` "container/ring"`)
	}),
	on("delete a statement", func(*ast.AssignStmt) bool { return true }, func(m *mutator, s *ast.AssignStmt) map[string]string { return m.splice(s.Pos(), s.End(), "") }),
	on("add a clean statement", func(*ast.ReturnStmt) bool { return true }, func(m *mutator, s *ast.ReturnStmt) map[string]string {
		return m.splice(s.Pos(), s.Pos(), "_ = 0\n")
	}),
	{"add an import", func(m *mutator) map[string]string {
		return m.splice(m.file.Name.End(), m.file.Name.End(), "\nimport \""+[]string{"math/big", "container/list", "no/such"}[m.IntN(3)]+"\"")
	}},
	{"delete a file", func(m *mutator) map[string]string { return map[string]string{m.path: ""} }},
}

// sibling names a new file of the same kind in the same folder, before or after the others.
func (m *mutator) sibling() string {
	name := []string{"aa", "zz"}[m.IntN(2)] + m.unique + ".go"
	if strings.HasSuffix(m.path, "_test.go") {
		name = strings.TrimSuffix(name, ".go") + "_test.go"
	}
	return path.Join(path.Dir(m.path), name)
}

func parses(files map[string]string) bool {
	for name, text := range files {
		if _, err := parser.ParseFile(token.NewFileSet(), name, text, 0); text != "" && err != nil {
			return false
		}
	}
	return true
}
