package lsp

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/checkers/lsp/outline"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// A pythonDeclaration is a function, a class, or a variable of a module, a class or an instance.
type pythonDeclaration struct {
	name lang.Node
	head lang.Tree
	body []lang.Tree
	// wrapped is set if a decorator may change what it takes or has.
	wrapped bool
	// scopes are the heads of the classes and functions around it, and value is the rest of a variable's statement.
	scopes []lang.Tree
	value  lang.Tree
}

const (
	transparentDecorators lang.List = `staticmethod classmethod abstractmethod override final cache lru_cache
		contextmanager asynccontextmanager dataclass total_ordering`
	// plainBases give a class nothing that a checker cannot see.
	plainBases lang.List = "object ABC abc Exception NamedTuple typing"
	// suppliedMembers are those that Django gives a model which does not declare them.
	suppliedMembers lang.List = "objects id"
)

func pythonDeclarations(text []byte) (list []pythonDeclaration) {
	all, _ := lang.PythonSyntax.Tree(string(text))
	lines := outline.PythonLines(all)
	var scopes []lang.Tree
	var wrapped bool
	for i, line := range lines {
		scopes = slices.DeleteFunc(slices.Clone(scopes), func(head lang.Tree) bool { return head[0].Indent >= line[0].Indent })
		inFunction := len(scopes) > 0 && scopes[len(scopes)-1][0].Text != "class"
		switch at := line.Index("def class"); {
		case line[0].Text == "@":
			name, _, _ := strings.Cut(line.String(), "(")
			wrapped = wrapped || !transparentDecorators.Has(strings.TrimSpace(name[strings.LastIndexAny(name, "@.")+1:]))
		case at >= 0:
			end := i + 1
			for end < len(lines) && lines[end][0].Indent > line[0].Indent {
				end++
			}
			list = append(list, pythonDeclaration{name: line.At(at + 1), head: line, body: lines[i+1 : end], wrapped: wrapped, scopes: scopes})
			scopes, wrapped = append(scopes, line), false
		case !inFunction && line.At(1).In(": ="):
			list = append(list, pythonDeclaration{name: line[0], head: line[:1], scopes: scopes, value: line[1:]})
		case line[0].Text == "self" && line.At(3).In(": ="):
			list = append(list, pythonDeclaration{name: line[2], head: line[2:3], scopes: scopes})
		}
	}
	return list
}

func (d pythonDeclaration) isClass() bool { return d.head[0].Text == "class" }

// showsParameters reports whether a call is sure to get the parameters that are written in the declaration.
func (d pythonDeclaration) showsParameters() bool {
	initializes := slices.ContainsFunc(d.body, func(line lang.Tree) bool { return line.At(1).Text == "__init__" })
	abstract := d.head[0].Indent > 0 && len(d.body) == 1 && d.body[0][0].Text == "raise" // its overrides may differ
	return !d.wrapped && !abstract && (d.head.Has("def") || initializes && !d.head.Has("metaclass"))
}

// pythonFacts is what a run has worked out for confirms.
type pythonFacts struct {
	lost, plain map[string]bool
	// lenient gives Pydantic's models, which pass over a keyword that they do not know.
	lenient func() fileSet
}

// confirms reports whether a diagnostic that rests on the declarations of some names is a failure: the change
// took one of them away, or they are of a class that is wholly in sight.
func (r *run) confirms(d lint.Diagnostic, subject string) bool {
	if r.python.lost == nil {
		lenient := sync.OnceValue(func() fileSet { return r.index.withHeirs([]string{"BaseModel", "SQLModel"}) })
		r.python = pythonFacts{lostDeclarations(r.request), map[string]bool{}, lenient}
	}
	owner, member, _ := strings.Cut(subject, ".")
	isOpen := slices.ContainsFunc(r.request.Targets, func(t lint.Target) bool { return t.Code == d.Code && t.Path == d.Path })
	if member != "" && unknownKeyword().MatchString(d.Message) && r.python.lenient()[owner] {
		return false
	}
	if r.request.Earlier || isOpen || r.python.lost[owner] || r.python.lost[member] && !suppliedMembers.Has(member) {
		return true
	}
	return r.isPlain(owner) && (!lackingAttr().MatchString(d.Message) || r.countDeclarations(member) == 0)
}

// lostDeclarations gives the names of the classes and variables that a change removed, and of the functions whose signatures are gone.
func lostDeclarations(request lint.Request) map[string]bool {
	type signature struct{ name, text string }
	counts, lost := map[signature]int{}, map[string]bool{}
	count := func(tree lint.Tree, file string, step int) {
		text, _ := tree.Read(file)
		for _, d := range pythonDeclarations(text) {
			if d.isClass() {
				d.head = nil
			}
			counts[signature{d.name.Text, d.head.String()}] += step
		}
	}
	for _, file := range filter(request.Changed, lang.Python.Has) {
		count(request.Base, file, 1)
		count(request.Tree, file, -1)
	}
	for s, n := range counts {
		if n > 0 {
			lost[s.name] = true
		}
	}
	return lost
}

// isPlain reports whether a name is only that of classes of the project, which get nothing from a library or at run time.
func (r *run) isPlain(class string) bool {
	if plain, known := r.python.plain[class]; known {
		return plain
	}
	r.python.plain[class] = false // for a class that is named as its base is
	var found bool
	for file, o := range r.index.outlines {
		if !slices.ContainsFunc(o.Decls, func(d outline.Decl) bool { return slices.Contains(d.Names, class) }) {
			continue
		}
		text, _ := r.tree.Read(file)
		for _, d := range filter(pythonDeclarations(text), func(d pythonDeclaration) bool { return d.name.Text == class }) {
			foreign := func(t lang.Node) bool { return t.IsWord() && !t.In(plainBases) && !r.isPlain(t.Text) }
			dynamic := func(line lang.Tree) bool { return dynamicNames().MatchString(line.String()) }
			if !d.isClass() || d.wrapped || slices.ContainsFunc(d.head[2:], foreign) || slices.ContainsFunc(d.body, dynamic) {
				return false
			}
			found = true
		}
	}
	r.python.plain[class] = found
	return found
}

// countDeclarations counts the places in the project, such as a subclass or a patch, that may give an object an attribute.
// It stops once there are several.
func (r *run) countDeclarations(name string) (count int) {
	const forms = `(?m)(?:def|class) NAME\b|\bNAME\s*(?:,[\w., ]*)?=[^=]|^\s*[\w.]*\bNAME\s*:|["']NAME["']`
	declares := regexp.MustCompile(strings.ReplaceAll(forms, "NAME", name))
	for file := range r.index.outlines {
		if text, _ := r.tree.Read(file); len(outline.WordOffsets(text, name)) > 0 {
			if count += len(declares.FindAllIndex(text, 2)); count > 1 {
				break
			}
		}
	}
	return count
}

// reachedNotebooks names the notebooks that import a changed module and use what it has lost, since no server is shown their cells.
func reachedNotebooks(r *run) (skips []lint.Skip) {
	lost := slices.Collect(maps.Keys(lostDeclarations(r.request)))
	if len(lost) == 0 {
		return nil
	}
	for _, name := range lint.Matching(r.tree, r.tree.Folders(), func(name string) bool { return path.Ext(name) == ".ipynb" }) {
		text, _ := r.tree.Read(name)
		text = bytes.ReplaceAll(text, []byte(`\n`), []byte("\n"))
		has := func(word string) bool { return len(outline.WordOffsets(text, word)) > 0 }
		imports := func(file string) bool { return has(path.Base(outline.Stem(file))) || has(path.Base(path.Dir(file))) }
		if slices.ContainsFunc(lost, has) && slices.ContainsFunc(r.request.Changed, imports) {
			skips = append(skips, lint.Skip{Path: name, Reason: "it may use what has changed, and a notebook's calls are not checked"})
		}
	}
	return skips
}
