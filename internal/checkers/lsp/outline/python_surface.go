package outline

import (
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lang"
)

// A surfaceLine is a statement outside a module's functions, or one within that declares an attribute or a global.
type surfaceLine struct {
	// class is the outermost one around it, and name is what it declares. With no name it may alter anything.
	class, name, text string
	kind              surfaceKind
}

type surfaceKind int

const (
	statementLine surfaceKind = iota
	importLine
	classLine
	functionLine
	variableLine
	fieldLine // a variable with a stated type, which a dataclass makes a parameter
)

// PythonSurfaceChange gives the names whose uses can fail in a later version of a module, bodies aside, and the classes that can
// fail to be made. If the change may break others too, ok is false.
func PythonSurfaceChange(old, now []byte) (names, classes []string, ok bool) {
	before, okBefore := pythonSurface(old)
	after, okAfter := pythonSurface(now)
	counts, had, kept := map[surfaceLine]int{}, map[[2]string]bool{}, map[[2]string]bool{}
	for _, line := range before {
		counts[line]++
		had[[2]string{line.class, line.name}] = true
	}
	for _, line := range after {
		counts[line]--
		kept[[2]string{line.class, line.name}] = true
	}
	differs := func(line surfaceLine) bool { return counts[line] != 0 }
	ok = okBefore && okAfter && slices.Equal(slices.DeleteFunc(before, differs), slices.DeleteFunc(after, differs))
	for line, lost := range counts {
		isNew := lost < 0 && (line.name == "" || !had[[2]string{line.class, line.name}])
		if lost == 0 || isNew && (line.kind == importLine || line.kind == classLine && line.class == "") {
			continue
		}
		// A class with other bases has other members.
		ok = ok && line.name != "" && line.kind != classLine && !lang.List("__all__ __call__ __getattr__ __getattribute__").Has(line.name)
		if lost > 0 || line.kind == functionLine || line.class == "" {
			names = append(names, line.name)
		}
		// A method that is gone may have stood in for an abstract one.
		isGone := line.kind == functionLine && !kept[[2]string{line.class, line.name}]
		if line.class != "" && (line.kind == fieldLine || isGone || strings.HasPrefix(line.name, "__") || strings.Contains(line.text, "abstract")) {
			classes = append(classes, line.class)
		}
	}
	return names, classes, ok
}

func pythonSurface(text []byte) (surface []surfaceLine, ok bool) {
	list, ok := lang.PythonSyntax.Tree(string(text))
	var function, class lang.Tree
	var decorators string
	for _, line := range PythonLines(list) {
		if line[0].Indent <= class.At(0).Indent {
			class = nil
		}
		if line[0].Indent <= function.At(0).Indent {
			function = nil
		}
		entry := surfaceLine{class: class.At(1).Text, text: strconv.Itoa(line[0].Indent) + decorators + line.String()}
		switch {
		case function != nil && line[0].Text != "global":
			if !setsAttribute(line, "self") {
				continue
			}
			entry.text = line[:lastAssignment(line)].String()
			if line[0].Text == "self" && (line.At(3).Text == ":" || lastAssignment(line) == 3) {
				entry.name, entry.kind = line[2].Text, variableLine
			}
		case line[0].Text == "@":
			decorators = entry.text
			continue
		case line.Has("def"):
			entry.name, entry.kind, function = line.At(line.Index("def")+1).Text, functionLine, line
		case line[0].Text == "class":
			entry.name, entry.kind = line.At(1).Text, classLine
			if class == nil {
				class = line
			}
		case line[0].Text == "from" && isImport(line) && !line.Has("*"):
			at := line.Index("import")
			for i, t := range line {
				if i <= at || !t.IsWord() || t.Text == "as" || line.At(i+1).Text == "as" {
					continue
				}
				remote := t
				if line[i-1].Text == "as" {
					remote = line[i-2]
				}
				surface = append(surface, surfaceLine{name: t.Text, text: line[:at].String() + remote.Text, kind: importLine})
			}
			continue
		case line[0].Text == "import":
			entry.kind = importLine
		case line.Has(";"):
		case lastAssignment(line) == 1:
			entry.name, entry.kind = line[0].Text, variableLine
		case line.At(1).Text == ":" && !line[0].In("else try finally except"):
			entry.name, entry.kind = line[0].Text, fieldLine
		}
		surface, decorators = append(surface, entry), ""
	}
	return surface, ok
}
