package outline

import (
	"hash/maphash"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// Java and C# need no import to use a type, so a change reaches the files that spell one of the changed names.
//
// A change to a type's declarations changes its name. That changes each type that extends it, and each member whose
// signature has it, since code can get a value of the type there without naming it. A member's name changes nothing further.
const (
	// MemberMark starts a member's name, which is thus among no declaration's uses.
	MemberMark = "."
	// PackageMark starts the last name of a package or namespace. That counts as changed once no file declares it.
	PackageMark = "package "
)

// TypeDeclaration matches the keyword and the name of a type.
const TypeDeclaration = `\b(class|interface|enum|struct|record(?: +(?:class|struct))?) +([\pL_$][\pL\d_$]*)`

var typeDeclaration = lazy.Regexp(TypeDeclaration)

// Spells reports whether a file of Java or C# may have a word.
func (o *File) Spells(word string) bool {
	_, ok := slices.BinarySearch(o.words, wordSum(word))
	return ok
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
	File
	types   []string
	imports []lang.Tree
}

// Classes outlines Java or C#.
func Classes(file string, raw []byte) *File {
	text, syntax := string(raw), lang.Of(file).Syntax
	var c classes
	for _, word := range wordsIn(strings.TrimPrefix(text, "\uFEFF")) {
		c.words = append(c.words, wordSum(word))
		if source := generatedFrom(word); source != word {
			c.words = append(c.words, wordSum(source))
		}
	}
	if list, ok := syntax.Tree(text); ok {
		c.addBlock(list, nil)
	} else {
		for _, m := range typeDeclaration().FindAllStringSubmatch(text, -1) {
			c.types = append(c.types, m[2])
		}
		c.Decls = []Decl{newDecl(text, c.types...)}
	}
	// An import that only bodies need is not seen from outside.
	for _, st := range c.imports {
		last := st[len(st)-1]
		if !last.IsWord() || slices.ContainsFunc(c.Decls, func(d Decl) bool { return slices.Contains(d.Uses, last.Text) }) {
			c.Decls = append(c.Decls, marker(st.String(), ""))
		}
	}
	for i := range c.Decls {
		c.Decls[i].Edited = append(c.Decls[i].Edited, c.types...)
	}
	slices.Sort(c.words)
	return &c.File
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
		c.Decls = append(c.Decls, marker(head.String(), Everywhere))
	}
	switch name := typeName(head); {
	case head[0].Text == "import":
		c.imports = append(c.imports, head)
	case head[0].In("using global"):
		c.Decls = append(c.Decls, newDecl(head.String(), wordsIn(head[max(lastAssignment(head)-1, 0):lastAssignment(head)].String())...))
	case owner == nil && (head.Has("package") || head.Has("namespace")):
		name = PackageMark + head[len(head)-1].Text
		c.Decls, c.words = append(c.Decls, marker(head.String(), name)), append(c.words, wordSum(name))
		c.addBlock(body, nil)
	case name != "":
		c.Decls, c.types = append(c.Decls, newDecl(head.String(), name)), append(c.types, name)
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
		d.Names = append(d.Names, MemberMark+name)
		if bare := strings.TrimLeft(name, "_"); !method && bare != "" { // Accessors may be generated for it.
			title := strings.ToUpper(bare[:1]) + bare[1:]
			d.Names = append(d.Names, MemberMark+title, MemberMark+"get"+title, MemberMark+"set"+title)
		}
	}
	if head.Has("delegate") {
		d.Names = names
	} else if owner.Has("interface") || head.Has(implicitMembers) {
		d.Names = append(d.Names, typeName(owner))
	}
	c.Decls = append(c.Decls, d)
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
