package golang

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// buildErrors finds what the go command or the compiler would reject, and go/types accepts.
// They depend on more than the assembly's digest, so they are never cached.
func (a *assembly) buildErrors() (list []finding) {
	add := func(pos token.Pos, code, message string) { list = a.report(list, pos, typeError(code, message)) }
	for _, part := range a.parts {
		if part.want == nil || part.generated != nil {
			continue
		}
		for _, imp := range part.imports {
			if to := a.imports[imp.path].to; to != nil && a.pkg.forbidden(imp.importSpec, to) != "" {
				add(imp.spec.Path.Pos(), "BrokenImport", a.pkg.forbidden(imp.importSpec, to))
			}
		}
		lacksBody := func(d declaration) bool { return d.traits&bodiless != 0 && part.want.has(&d) }
		if !part.want.whole && !slices.ContainsFunc(part.outline.decls, lacksBody) {
			continue
		}
		if parsed := a.view.syntax(part.source); parsed.file != nil {
			a.checkBodies(parsed, add)
			a.checkEmbeds(parsed, add)
			if part.isTest() {
				checkTests(parsed.file, add)
				a.checkTestMain(part, add)
			}
		}
	}
	return list
}

func (a *assembly) checkBodies(parsed *syntax, add func(token.Pos, string, string)) {
	for _, decl := range parsed.file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body != nil || f.Type.TypeParams != nil {
			continue
		}
		foreign := slices.ContainsFunc(a.view.folder(a.pkg.dir).others, func(s *source) bool { return isCFile(s.name) })
		linked := bytes.Contains(parsed.text, []byte("//go:linkname")) || bytes.Contains(parsed.text, []byte("//go:wasmimport"))
		if !foreign && !a.pkg.cgo && !linked {
			add(f.Name.Pos(), "MissingBody", "missing function body")
		}
	}
}

// testKinds has, for each result of testRoleOf that go test passes an argument to, the type of that.
var testKinds = map[string]string{"Test": "T", "Benchmark": "B", "Fuzz": "F", "TestMain": "M"}

// testRoleOf gives the prefix by which go test knows a function, if it does.
func testRoleOf(name string) string {
	if name == "TestMain" {
		return name
	}
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if first, _ := utf8.DecodeRuneInString(rest); !unicode.IsLower(first) {
				return prefix
			}
		}
	}
	return ""
}

func checkTests(file *ast.File, add func(token.Pos, string, string)) {
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Recv != nil {
			continue
		}
		kind := testKinds[testRoleOf(f.Name.Name)]
		if kind != "" && !takesOnly(f.Type, kind) && (kind != "M" || !takesOnly(f.Type, "T")) { // TestMain may be an ordinary test
			signature := fmt.Sprintf("func %s(%s *testing.%s)", f.Name.Name, strings.ToLower(kind), kind)
			add(f.Name.Pos(), "TestSignature", "go test needs the signature "+signature)
		}
	}
}

// checkTestMain finds a TestMain that the tests inside a package and those outside it both have.
func (a *assembly) checkTestMain(p *part, add func(token.Pos, string, string)) {
	own := p.outline.testMain()
	if own == nil {
		return
	}
	others := a.pkg.xtests
	if slices.Contains(others, p.source) {
		others = a.pkg.tests
	}
	if i := slices.IndexFunc(others, func(s *source) bool { return a.view.outline(s).testMain() != nil }); i >= 0 {
		add(own.Name.Pos(), "DuplicateDecl", "multiple definitions of TestMain; the other is in "+others[i].shown())
	}
}

// testMain gives the function by which a file takes over the running of tests, or nil.
func (o *outline) testMain() *ast.FuncDecl {
	for _, d := range o.decls {
		if f, ok := d.stripped.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name == "TestMain" && takesOnly(f.Type, "M") {
			return f
		}
	}
	return nil
}

// takesOnly holds for a plain function of one pointer to a type of this name, from any package.
func takesOnly(f *ast.FuncType, name string) bool {
	if f.TypeParams.NumFields() > 0 || f.Results.NumFields() > 0 || f.Params.NumFields() != 1 {
		return false
	}
	written := types.ExprString(f.Params.List[0].Type)
	return written == "*"+name || strings.HasPrefix(written, "*") && strings.HasSuffix(written, "."+name)
}
