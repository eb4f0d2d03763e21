package repomap

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"squiggle/internal/lazy"
	"squiggle/internal/workspace"
)

// modules has the folder of each Go module in the workspace, by its path.
type modules map[string]string

func modulesOf(s Scope) modules {
	found := modules{}
	for _, f := range s.Snapshot.Files() {
		if path.Base(f.Path) != "go.mod" {
			continue
		}
		name, dir := modfile.ModulePath([]byte(s.text(f.Path))), path.Dir(f.Path)
		if other, taken := found[name]; name != "" && (!taken || len(dir) < len(other)) {
			found[name] = dir
		}
	}
	return found
}

// folderOf gives the folder that an import path names, or "" if that is outside the workspace.
func (m modules) folderOf(importPath string) string {
	for prefix := importPath; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if dir, ok := m[prefix]; ok {
			return path.Join(dir, strings.TrimPrefix(importPath, prefix))
		}
	}
	if dir, ok := m["std"]; ok {
		return path.Join(dir, importPath)
	}
	return ""
}

var majorVersion = lazy.Regexp(`[/.]v\d+$`)

// imports gives the mapped folders that a file imports, by the names that it has for them.
func (r reader) imports(file *ast.File) map[string]string {
	folders := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		dir := r.modules.folderOf(importPath)
		switch {
		case dir == "" || dir != r.top && !within(dir, r.top):
		case spec.Name != nil:
			folders[spec.Name.Name] = dir
		default: // by convention, since the package's own clause may not have been read
			folders[path.Base(importPath)] = dir
			name := strings.TrimSuffix(strings.TrimPrefix(path.Base(majorVersion().ReplaceAllString(importPath, "")), "go-"), "-go")
			folders[strings.ReplaceAll(name, "-", "")] = dir
		}
	}
	return folders
}

// readGo takes a name for a use only if the file does not declare it, so a local variable or a field is never one.
func (r reader) readGo(name, text string) facts {
	f := facts{path: name, space: path.Dir(name), mentions: map[reference]bool{}}
	fset := token.NewFileSet()
	head, _ := parser.ParseFile(fset, name, text, parser.ImportsOnly)
	imports := r.imports(head)
	if len(imports) == 0 && !within(name, r.top) || isIgnoredGo(text) {
		return f
	}
	file, _ := parser.ParseFile(fset, name, text, 0) // what comes before a syntax error is still of use
	free := map[*ast.Ident]bool{}
	for _, id := range file.Unresolved { //nolint:staticcheck // it is wrong only for the keys of composite literals, and needs no types
		free[id], f.mentions[reference{f.space, id.Name}] = true, true
		if dir, dotted := imports["."]; dotted {
			f.mentions[reference{dir, id.Name}] = true
		}
	}
	for node := range ast.Preorder(file) {
		if sel, ok := node.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok && free[id] && imports[id.Name] != "" {
				f.mentions[reference{imports[id.Name], sel.Sel.Name}] = true
			}
		}
	}
	for id, obj := range file.Scope.Objects { //nolint:staticcheck // as above
		f.starts = f.starts || id == "main" && file.Name.Name == "main"
		line := fset.PositionFor(obj.Pos(), false).Line
		f.declares = append(f.declares, &symbol{name: id, kind: obj.Kind.String(), file: name, line: line})
	}
	return f
}

func isIgnoredGo(text string) bool {
	head, _, _ := strings.Cut(text, "\npackage ")
	return strings.Contains(head, "//go:build ignore")
}

// unreadPackages gives what a sample left out of the Go packages that it uses most, where their declarations may be.
func unreadPackages(files, read []*workspace.File, uses map[reference]int) []*workspace.File {
	most, done := map[string]int{}, map[*workspace.File]bool{}
	for ref, n := range uses {
		if token.IsExported(ref.name) {
			most[ref.space] = max(most[ref.space], n)
		}
	}
	for _, f := range read {
		done[f] = true
	}
	folders := slices.SortedFunc(maps.Keys(most), func(a, b string) int { return cmp.Or(most[b]-most[a], strings.Compare(a, b)) })
	folders = folders[:min(len(folders), 20)]
	return slices.DeleteFunc(slices.Clone(files), func(f *workspace.File) bool {
		return done[f] || path.Ext(f.Path) != ".go" || !slices.Contains(folders, path.Dir(f.Path))
	})
}

// packageComment gives a Go file's package comment, without the words that name the package.
func packageComment(text string) string {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.PackageClauseOnly|parser.ParseComments)
	if file.Doc == nil || isIgnoredGo(text) {
		return ""
	}
	comment := file.Doc.Text()
	if rest, ok := strings.CutPrefix(comment, "Package "+file.Name.Name+" "); ok {
		return strings.TrimPrefix(rest, "is ")
	} else if file.Name.Name == "main" || strings.HasPrefix(comment, "The "+file.Name.Name) || strings.HasPrefix(comment, "Package ") {
		return comment
	}
	return "" // a licence, or a word on this file alone
}
