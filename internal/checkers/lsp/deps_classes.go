package lsp

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// Java and C# need no import to use a type, so a change reaches the files that spell one of the changed names.
//
// A change to a type's declarations changes its name. That changes each type that extends it, and each member whose
// signature has it, since code can get a value of the type there without naming it. A member's name changes nothing further.
const (
	// memberMark starts a member's name, which is thus among no declaration's uses.
	memberMark = "."
	// packageMark starts the last name of a package or namespace. That counts as changed once no file declares it.
	packageMark = "package "
)

var typeDeclaration = regexp.MustCompile(`\b(class|interface|enum|struct|record(?: +(?:class|struct))?) +([\pL_$][\pL\d_$]*)`)

// classLanguage completes the adapter of Java or C#.
func classLanguage(syntax *lang.Syntax, l language) *language {
	l.outline = func(_ string, text []byte) *outline { return outlineClasses(string(text), syntax) }
	l.keys = func(lint.Tree, []string) func(string) []string { return func(string) []string { return nil } }
	l.byName, l.findsUnsaved, l.hidesEmpty, l.copyable, l.limit = true, true, true, true, 2000
	l.naming.syntax, l.naming.strict, l.naming.plain, l.naming.linked = syntax, true, true, true
	l.naming.overriding, l.naming.extending = inheritance(false), inheritance(true)
	l.naming.topLevel = regexp.MustCompile(`(?m)^[ \t]*(?:[a-z]+ )*?` + typeDeclaration.String())
	l.naming.declares = func(before, _ string) bool { return !classUse.MatchString(before) }
	return &l
}

var classUse = regexp.MustCompile(`([=!|+\-/(]|=>|\b(return|new))\s*$|^\s*(import|using) `)

// passNames carries changed names to the files that spell them.
func (s *impact) passNames(names map[string]bool) {
	for name := range names {
		if !grow(s.spread, []string{name}) || strings.HasPrefix(name, packageMark) && len(s.spelling(name)) > 0 {
			continue
		}
		for _, file := range s.spelling(strings.TrimPrefix(strings.TrimPrefix(name, memberMark), packageMark)) {
			s.mark(file, []string{name})
		}
	}
}

func (x *index) spelling(word string) (files []string) {
	sum := wordSum(word)
	for file, o := range x.outlines {
		if _, ok := slices.BinarySearch(o.words, sum); ok {
			files = append(files, file)
		}
	}
	return files
}

func wordSum(word string) uint32 { return uint32(maphash.String(seed, word)) }

// These are what the usual annotation processors put around a type's name, to name the types that they generate from it.
var (
	generatedPrefixes = strings.Fields("AutoValue_ AutoOneOf_ AutoBuilder_ Hilt_ Dagger Immutable Modifiable Q")
	generatedSuffixes = strings.Fields("Builder Impl _Factory Factory _")
)

func generatedFrom(word string) string {
	for _, prefix := range generatedPrefixes {
		word = strings.TrimPrefix(word, prefix)
	}
	for _, suffix := range generatedSuffixes {
		word = strings.TrimSuffix(word, suffix)
	}
	return word
}

// classes is a file whose outline is being made.
type classes struct {
	outline
	types   []string
	imports []lang.Tree
}

func outlineClasses(text string, syntax *lang.Syntax) *outline {
	var c classes
	for _, word := range wordsIn(strings.TrimPrefix(text, string(byteOrderMark))) {
		c.words = append(c.words, wordSum(word))
		if source := generatedFrom(word); source != word {
			c.words = append(c.words, wordSum(source))
		}
	}
	if list, ok := syntax.Tree(text); ok {
		c.addBlock(list, nil)
	} else {
		for _, m := range typeDeclaration.FindAllStringSubmatch(text, -1) {
			c.types = append(c.types, m[2])
		}
		c.decls = []decl{newDecl(text, c.types...)}
	}
	// An import that only bodies need is not seen from outside.
	for _, st := range c.imports {
		last := st[len(st)-1]
		if !last.IsWord() || slices.ContainsFunc(c.decls, func(d decl) bool { return slices.Contains(d.uses, last.Text) }) {
			c.decls = append(c.decls, marker(st.String(), ""))
		}
	}
	for i := range c.decls {
		c.decls[i].edited = append(c.decls[i].edited, c.types...)
	}
	slices.Sort(c.words)
	return &c.outline
}

// addBlock takes in the statements of a file, a namespace or, if its head is given, a type.
func (c *classes) addBlock(list, owner lang.Tree) {
	for start, i := 0, 0; start < len(list); i = list.After(i) {
		if i < len(list) && !list[i].In("; {") {
			continue
		}
		var body lang.Tree
		if list.At(i).Text == "{" {
			body = list[i+1 : i+list[i].Span]
		}
		if i > start {
			c.add(list[start:i], body, owner)
		}
		start = list.After(i)
	}
}

func (c *classes) add(head, body, owner lang.Tree) {
	if head[0].Text == "global" || head[0].Text == "[" && head.At(1).Text == "assembly" {
		c.decls = append(c.decls, marker(head.String(), everywhere))
	}
	switch name := typeName(head); {
	case head[0].Text == "import":
		c.imports = append(c.imports, head)
	case head[0].In("using global"):
		c.decls = append(c.decls, newDecl(head.String(), wordsIn(head[max(lastAssignment(head)-1, 0):lastAssignment(head)].String())...))
	case owner == nil && (head.Has("package") || head.Has("namespace")):
		name = packageMark + head[len(head)-1].Text
		c.decls, c.words = append(c.decls, marker(head.String(), name)), append(c.words, wordSum(name))
		c.addBlock(body, nil)
	case name != "":
		c.decls, c.types = append(c.decls, newDecl(head.String(), name)), append(c.types, name)
		c.addBlock(body, head)
	default:
		c.addMember(head, body, owner)
	}
}

// typeName gives the name of the type that a statement declares, or "".
func typeName(head lang.Tree) string {
	for i := 0; i < len(head); i = head.After(i) {
		next := head.At(i + 1)
		if head[i].In("class interface enum struct record") && !head.At(i-1).In(". : ,") && next.IsWord() && !next.In("class struct") {
			return next.Text
		}
	}
	return ""
}

// implicitMembers are words in the members that code uses without their names.
const implicitMembers lang.List = `abstract operator this iterator
	GetEnumerator GetAsyncEnumerator Current GetAwaiter GetResult Deconstruct Add`

func (c *classes) addMember(head, body, owner lang.Tree) {
	for i := 0; i < len(head); i = head.After(i) {
		if head[i].Text == "=" && head.At(i+1).Text == ">" {
			head = head[:i]
		}
	}
	names, method := memberNames(head)
	if method && head.At(0).Text == "private" && !owner.Has("partial") && !slices.Contains(names, typeName(owner)) {
		return
	}
	text := head.String()
	for i := 0; i < len(body); i = body.After(i) {
		if body[i].In("get set init") && body.At(i+1).In("; { =") && !body.At(i-1).In(". =") {
			text += body.At(i-1).Text + body[i].Text
		}
	}
	d := newDecl(text)
	for _, name := range names {
		d.names = append(d.names, memberMark+name)
		if bare := strings.TrimLeft(name, "_"); !method && bare != "" { // Accessors may be generated for it.
			title := strings.ToUpper(bare[:1]) + bare[1:]
			d.names = append(d.names, memberMark+title, memberMark+"get"+title, memberMark+"set"+title)
		}
	}
	if head.Has("delegate") {
		d.names = names
	} else if owner.Has("interface") || head.Has(implicitMembers) {
		d.names = append(d.names, typeName(owner))
	}
	c.decls = append(c.decls, d)
}

// memberNames lists the names that a statement declares, and reports whether it has parameters.
func memberNames(head lang.Tree) (names []string, method bool) {
	last, angles, inValue := "", 0, false
	for i := 0; i <= len(head); i = head.After(i) {
		switch t, next := head.At(i), head.At(head.After(i)); {
		case inValue:
			inValue = t.Text != ","
		case t.Text == "<":
			angles++
		case t.Text == ">":
			angles--
		case angles > 0:
		case t.IsWord() && head.At(i-1).Text != "@" && !t.In("public private protected internal static"):
			last = t.Text
		case last != "" && t.Text == "(" && (!next.IsWord() || next.In("throws where default")):
			return append(names, last), true
		case last != "" && (t.In("= ,") || i == len(head)):
			names, last, inValue = append(names, last), "", t.Text == "="
		}
	}
	return names, false
}
