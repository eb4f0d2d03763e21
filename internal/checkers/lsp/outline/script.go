package outline

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"path"
	"strconv"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

var (
	anySpecifier = lazy.Regexp("(?:from|import|require|module)\\s*\\(?\\s*[\"'`]([^\"'`\\n]+)[\"'`]")
	tripleSlash  = lazy.Regexp(`///\s*<reference\s[^>]*>`)
	ambient      = lazy.Regexp(`declare\s+(?:global|module\s*["'])|export\s+as\s+namespace`)
	moduleSyntax = lazy.Regexp(`(?m)^\s*(?:import|export)\b`)
)

// Script outlines TypeScript, JavaScript or a component.
func Script(file string, text []byte) (o *File) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	switch {
	case IsComponent(file):
		o = outlineComponent(file, text)
	case HasAutoImports(file):
		o = outlineAutoImports(file, text)
	default:
		o = outlineModule(file, text)
	}
	o.Imports = append(o.Imports, routeImports(file, o.Imports)...)
	return o
}

// importedKeys gives the keys of the specifiers that a pattern finds in a text.
func importedKeys(file string, pattern lazy.Pattern, text []byte) (keys []string) {
	for _, m := range pattern().FindAllSubmatch(text, -1) {
		keys = append(keys, specifierKeys(file, string(m[1]))...)
	}
	return keys
}

// outlineModule outlines TypeScript. JavaScript has its types in comments and
// assignments anywhere, so like TypeScript that cannot be read, it is opaque.
func outlineModule(file string, text []byte) *File {
	typed := strings.Contains(path.Ext(file), "ts")
	if typed {
		if list, ok := lang.ScriptSyntax.Tree(string(text)); ok {
			return outlineTypeScript(file, text, list)
		}
	}
	keys := importedKeys(file, anySpecifier, text)
	if typed && (ambient().Match(text) || !moduleSyntax().Match(text)) {
		return Opaque(text, Everywhere, keys)
	}
	return Opaque(text, Everything, keys)
}

// A script is a TypeScript file whose outline is being made.
type script struct {
	File
	file     string
	isModule bool
	// relays is set if the file exports all of another's names.
	relays bool
}

func outlineTypeScript(file string, text []byte, list lang.Tree) *File {
	s := &script{File: File{Exports: map[string]bool{}}, file: file}
	for _, statement := range statements(list) {
		s.add(statement)
		if statement[0].Text == "import" && statement.At(1).Text == "*" {
			s.addMembers(statement.At(3).Text, text)
		}
	}
	if !s.isModule && len(s.Decls) > 0 {
		s.Decls = append(s.Decls, marker("global", Everywhere)) // One import makes its declarations private.
		s.alsoDeclare(Everywhere)
	}
	// Whether it is a module matters to its importers, even if it declares nothing.
	s.Decls = append(s.Decls, marker(strconv.FormatBool(s.isModule), Everything))
	for _, directive := range tripleSlash().FindAll(text, -1) {
		s.Decls = append(s.Decls, s.programChange(string(directive), bytes.Contains(directive, []byte("path"))))
	}
	// A declaration file exports even what is not marked, and may be imported whole as a default.
	declares := strings.Contains(path.Base(file), ".d.")
	if declares {
		s.alsoDeclare("default")
	}
	if s.relays || declares {
		s.Exports = nil
	}
	return &s.File
}

// addMembers records the members that a text takes from a name, unless it has any other use for that.
// It goes by the text, since a string may be markup or hold code.
func (s *script) addMembers(name string, text []byte) {
	members := []string{"JSX", "createElement", "Fragment"} // Markup takes these without a word.
	for _, at := range WordOffsets(text, name) {
		after, qualifies := bytes.CutPrefix(text[at+len(name):], []byte("."))
		member := string(after[:len(after)-len(bytes.TrimLeftFunc(after, inWord))])
		if qualifies && member != "" {
			members = append(members, member)
		} else if !bytes.HasSuffix(text[:at], []byte("* as ")) && !bytes.HasSuffix(text[:at], []byte("/")) { // the import, and a path
			return
		}
	}
	if s.Members == nil {
		s.Members = map[string][]string{}
	}
	s.Members[name] = members
}

// programChange is a statement that may bring global declarations into the program.
// A relative one means something else in each folder.
func (s *script) programChange(text string, relative bool) Decl {
	if relative {
		text += path.Dir(s.file)
	}
	return Decl{Edited: []string{Everywhere}, Sum: maphash.String(seed, text)}
}

// alsoDeclare makes a name depend on each declaration so far.
func (s *script) alsoDeclare(name string) {
	for i := range s.Decls {
		s.Decls[i].Names = append(s.Decls[i].Names, name)
	}
}

func (s *script) add(st lang.Tree) {
	first, second := st[0].Text, st.At(1).Text
	linking := first == "export" || first == "import" && second != "(" && second != "."
	s.isModule = s.isModule || linking
	if linking && s.addClause(st) {
		return
	}
	s.addMentions(st)
	d := newDecl(withoutBodies(st).String(), declaredNames(st)...)
	switch {
	case first == "declare" && (second == "global" || st.At(2).IsString()), first == "export" && second == "as":
		d.Names = append(d.Names, Everywhere)
	case first == "export" && second == "=":
		d.Names = append(d.Names, Everything)
	case first == "export" && second == "default", first == "@" && st.Has("default"):
		d.Names = append(d.Names, "default")
	}
	if first == "export" || first == "@" && st.Has("export") {
		for _, name := range d.Names {
			s.Exports[name] = true
		}
	}
	s.Decls = append(s.Decls, d)
}

// addMentions binds the modules that a statement names within itself, as in
// import("m"). Each goes by the keyword before it, which the statement then uses.
func (s *script) addMentions(st lang.Tree) {
	for i, t := range st {
		if !t.IsString() {
			continue
		}
		if st.At(i-1).Text == "module" {
			s.bind(t, "", "module")
		} else if st.At(i-1).Text == "(" && st.At(i-2).In("import require") {
			s.bind(t, "", st[i-2].Text)
		}
	}
}

// addClause takes in an import, or an export that declares nothing, and reports whether it was one.
func (s *script) addClause(st lang.Tree) bool {
	exported, i := st[0].Text == "export", 1
	if st.At(1).Text == "type" && !st.At(2).In("from , =") {
		i++
	}
	if exported && !st.At(i).In("{ *") || st.At(i+1).Text == "=" {
		return false
	}
	end := i
	for end < len(st) && !st[end].IsString() {
		end = st.After(end)
	}
	from := st.At(end)
	// Even an import of nothing has to resolve.
	s.bind(from, "import", "import")
	if end == i && !strings.HasSuffix(strings.Trim(from.Text, `"'`), "css") {
		// A module that is imported for its effects may declare globals.
		s.Decls = append(s.Decls, s.programChange(from.Text, strings.HasPrefix(strings.Trim(from.Text, `"'`), ".")))
	}
	for _, item := range clauseItems(st[i:min(end, len(st))]) {
		if exported {
			s.Exports[item.local], s.relays = true, s.relays || item.local == ""
		}
		s.bind(from, item.remote, item.local)
		// The declaration records whether the name is exported, and whether as a type only.
		d := marker(st[:i].String()+item.text, cmp.Or(item.local, Everything))
		if from.Text == "" {
			d.Uses = []string{item.remote}
		}
		s.Decls = append(s.Decls, d)
	}
	return true
}

func (s *script) bind(specifier lang.Node, remote, local string) {
	if specifier.IsString() {
		for _, key := range specifierKeys(s.file, specifier.Text[1:len(specifier.Text)-1]) {
			s.Imports = append(s.Imports, Binding{key, remote, local})
		}
	}
}

// A clauseItem is one of the names in an import or export, with remote and local as in a binding.
type clauseItem struct{ text, remote, local string }

// clauseItems reads a clause such as `a, * as b` or `{ type c as d } from`.
func clauseItems(clause lang.Tree) (items []clauseItem) {
	if n := len(clause) - 1; clause.At(n).Text == "from" {
		clause = clause[:n]
	}
	braced, start := false, 0
	for i := 0; i <= len(clause); i++ {
		if i < len(clause) && !clause[i].In("{ } , ;") {
			continue
		}
		if part := clause[start:i]; len(part) > 0 {
			local := strings.Trim(part[len(part)-1].Text, `"'*`)
			item := clauseItem{part.String(), local, local}
			switch {
			case part[0].Text == "*":
				item.remote = ""
			case !braced:
				item.remote = "default"
			case len(part) > 2:
				item.remote = strings.Trim(part[len(part)-3].Text, `"'`)
			}
			items = append(items, item)
		}
		braced, start = braced || clause.At(i).Text == "{", i+1
	}
	return items
}
