package outline

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lang"
)

// Python outlines a module of Python.
func Python(file string, raw []byte) *File {
	text := string(raw)
	list, ok := lang.PythonSyntax.Tree(text)
	if !ok {
		var keys []string
		for _, b := range pythonImports(file, text) {
			keys = append(keys, b.Key)
		}
		return Opaque(raw, Everything, keys)
	}
	lines := PythonLines(list)
	o := &File{Inferred: inferredAttributes(lines)}
	for _, line := range lines {
		if line.Has("import") {
			last := line[len(line)-1]
			o.Imports = append(o.Imports, pythonImports(file, text[line[0].Offset:last.Offset+len(last.Text)])...)
		}
	}
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && (lines[n][0].Indent > 0 || lines[n-1][0].Text == "@" || lines[n][0].In("else elif except finally")) {
			n++
		}
		if !isImport(lines[0]) {
			o.Decls = append(o.Decls, pythonDecl(lines[:n]))
		}
		lines = lines[n:]
	}
	return o
}

// inferredAttributes reads the lines of the form self.name = value, through the variables and attributes that come before.
// A method that only returns an attribute counts as one.
func inferredAttributes(lines []lang.Tree) map[string][]string {
	members, variables := map[string][]string{}, map[string][]string{}
	var function lang.Tree
	for _, line := range lines {
		switch {
		case line.Has("def"):
			clear(variables)
			function = line[line.Index("def"):]
		case line[0].Text == "return" && len(line) == 4 && line[1].Text == "self" && !function.Has("->"):
			members[function.At(1).Text] = members[line[3].Text]
		case line[0].Text == "self" && line.At(3).Text == "=":
			members[line[2].Text] = addSources(members[line[2].Text], line[4:], members, variables)
		case line.At(1).Text == "=":
			variables[line[0].Text] = addSources(variables[line[0].Text], line[2:], members, variables)
		}
	}
	maps.DeleteFunc(members, func(_ string, sources []string) bool { return len(sources) == 0 })
	return members
}

// addSources adds the members of other objects that a value rests on.
func addSources(list []string, value lang.Tree, members, variables map[string][]string) []string {
	for i, t := range value {
		switch {
		case value.At(i-1).Text != ".":
			list = append(list, variables[t.Text]...)
		case value.At(i-2).Text == "self":
			list = append(list, members[t.Text]...)
		default:
			list = append(list, t.Text)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func isImport(line lang.Tree) bool { return line[0].In("import from") && !line.Has(";") }

// PythonLines joins the lines within brackets, and drops docstrings.
func PythonLines(list lang.Tree) (lines []lang.Tree) {
	for start := 0; start < len(list); {
		end := list.After(start)
		for end < len(list) && list[end].Indent < 0 {
			end = list.After(end)
		}
		if end > start+1 || !list[start].IsString() {
			lines = append(lines, list[start:end])
		}
		start = end
	}
	return lines
}

// pythonDecl outlines a top-level statement with its block.
func pythonDecl(lines []lang.Tree) Decl {
	var text, imports strings.Builder
	for i := 0; i < len(lines); i++ {
		if isImport(lines[i]) {
			imports.WriteString(lines[i].String())
			continue
		}
		text.WriteString(strconv.Itoa(lines[i][0].Indent) + " " + lines[i].String())
		end := i + 1
		for end < len(lines) && lines[end][0].Indent > lines[i][0].Indent {
			end++
		}
		if hidesBody(lines[i], lines[i+1:end]) {
			i = end - 1
		}
	}
	// Imports have bindings of their own, so their words are not uses.
	d := marker(text.String()+imports.String(), "")
	d.Uses = wordsIn(text.String())
	d.Names, d.Edited = pythonNames(lines, d.Uses)
	return d
}

// pythonNames gives a decl's names, and the further ones that an edit of it changes.
func pythonNames(lines []lang.Tree, uses []string) (names, edited []string) {
	head := lines[max(slices.IndexFunc(lines, func(line lang.Tree) bool { return line[0].Text != "@" }), 0)]
	if head[0].Text == "async" && len(head) > 1 {
		head = head[1:]
	}
	switch {
	case head[0].In("def class") && !slices.Contains(uses, "global"):
		names = []string{head.At(1).Text}
	case len(lines) == 1 && head.At(1).Text == ":":
		names = []string{head[0].Text}
	case len(lines) == 1 && lastAssignment(head) > 0:
		names = wordsIn(head[:lastAssignment(head)].String())
	case strings.Contains(head.String(), "__name__ =="):
		names = uses
	default:
		// Any other statement may bind or narrow each name in it, or make the rest unreachable.
		names, edited = uses, []string{Everything}
	}
	if slices.Contains(names, "__getattr__") {
		return []string{Everything}, nil
	}
	if slices.Contains(names, "__all__") {
		edited = []string{Everything}
	}
	return names, edited
}

// hidesBody reports whether a block is the body of a function that its callers
// cannot see into: it states its result, and is neither a stub nor a generator,
// and declares no attribute or global.
func hidesBody(head lang.Tree, body []lang.Tree) bool {
	if !head[0].In("def async") || !head.Has("->") || len(body) == 0 || len(body) == 1 && body[0][0].In(". pass raise") {
		return false
	}
	open := head.Index("(")
	receiver := head.At(open + 1).Text
	isMethod := head[0].Indent > 0
	return !slices.ContainsFunc(body, func(line lang.Tree) bool {
		return line.Has("yield") || line.Has("global") || isMethod && setsAttribute(line, receiver)
	})
}

// setsAttribute reports whether a line may declare an attribute of a method's receiver.
func setsAttribute(line lang.Tree, receiver string) bool {
	end := lastAssignment(line)
	for i, t := range line {
		if t.Text != receiver || line.At(i+1).Text != "." || line.At(i+3).In(". [ (") {
			continue
		}
		if i < end || i == 0 && line.At(3).Text == ":" || line.At(i-1).In("as for") {
			return true
		}
	}
	return false
}

// lastAssignment gives the index of a line's last = outside brackets, or 0.
func lastAssignment(line lang.Tree) (at int) {
	for i := 0; i < len(line); i = line.After(i) {
		if line[i].Text == "=" {
			at = i
		}
	}
	return at
}
