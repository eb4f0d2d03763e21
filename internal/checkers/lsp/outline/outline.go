// Package outline reads from the text of a source file what it declares and imports, so that a change can be followed to
// the files that it may affect. It knows no server, and errs toward more dependence.
package outline

import (
	"bytes"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A File is an outline: what other files can see of a source file, and what it takes
// from them.
type File struct {
	Decls   []Decl
	Imports []Binding
	// Exports has the names that can be imported. If it is nil, all can.
	Exports map[string]bool
	// Members has, for a module that is imported whole and used only as in name.member, those members by that name.
	Members map[string][]string
	// Inferred has, for each attribute in Python with no stated type, the members of other objects that its values name.
	Inferred map[string][]string
	// words has, in order, the sums of all that it spells, in a language that goes by name.
	words []uint32
}

// These stand among the names that a change can reach.
const (
	// Everything is all of a file's names.
	Everything = "*"
	// Everywhere is what every file sees without an import.
	Everywhere = "**"
	// Implicit comes before a name that files can use without importing it.
	Implicit = "*:"
)

// A Decl is a top-level statement, less the bodies that cannot change its meaning.
type Decl struct {
	Names []string
	// Edited has the further names that change when its own text does.
	Edited []string
	// Uses has the words in it, in order.
	Uses []string
	Sum  uint64
}

// A Binding is one thing that a file imports.
type Binding struct {
	// Key identifies the module. It is a path from the workspace's root if it starts
	// with a slash, and else whatever a language's keys function gives.
	Key string
	// Remote is the imported name. If it is empty the module is imported as a whole.
	Remote string
	// Local is the name that it gets. If it is empty, each of the module's names keeps its own.
	Local string
}

var seed = maphash.MakeSeed()

func newDecl(text string, names ...string) Decl {
	return Decl{Names: names, Uses: wordsIn(text), Sum: maphash.String(seed, text)}
}

// marker is a declaration that depends on nothing but its own text.
func marker(text, name string) Decl {
	return Decl{Names: []string{name}, Sum: maphash.String(seed, text)}
}

// Opaque is the outline of a file in which anything may depend on anything.
func Opaque(text []byte, reach string, keys []string) *File {
	o := &File{Decls: []Decl{marker(string(text), reach)}}
	for _, key := range keys {
		o.Imports = append(o.Imports, Binding{Key: key, Local: reach})
	}
	return o
}

func inWord(r rune) bool {
	return r == '_' || r == '$' || r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// InName reports whether a character can be part of a name.
func InName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// WordOffsets lists where a text has a word.
func WordOffsets(text []byte, word string) (list []int) {
	for from := 0; word != ""; {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			break
		}
		at := from + i
		from = at + len(word)
		left, _ := utf8.DecodeLastRune(text[:at])
		if right, _ := utf8.DecodeRune(text[from:]); !InName(left) && !InName(right) {
			list = append(list, at)
		}
	}
	return list
}

func wordsIn(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool { return !inWord(r) })
	slices.Sort(list)
	return slices.Clone(slices.Compact(list))
}

// ChangedNames lists the names whose meaning may differ between two outlines of a file.
func ChangedNames(old, now *File) (names []string) {
	sums := map[uint64]int{}
	for _, d := range old.Decls {
		sums[d.Sum]++
	}
	for _, d := range now.Decls {
		sums[d.Sum]--
	}
	var kept [2][]uint64
	for i, o := range []*File{old, now} {
		for _, d := range o.Decls {
			if sums[d.Sum] != 0 {
				names = append(append(names, d.Names...), d.Edited...)
			} else {
				kept[i] = append(kept[i], d.Sum)
			}
		}
	}
	// Order decides among overloads and among assignments.
	if !slices.Equal(kept[0], kept[1]) {
		names = append(names, now.AllNames()...)
	}
	for _, b := range slices.Concat(old.Imports, now.Imports) {
		if slices.Contains(old.Imports, b) == slices.Contains(now.Imports, b) {
			continue
		}
		names = append(names, b.Local)
		if b.Local == "" {
			names = append(names, Everything)
		}
	}
	return names
}

// AllNames stands for a change to anything in the file.
func (o *File) AllNames() []string {
	if slices.ContainsFunc(o.Decls, func(d Decl) bool { return slices.Contains(d.Names, Everywhere) }) {
		return []string{Everything, Everywhere}
	}
	return []string{Everything}
}

// Union is the outline with the exports of an earlier one too, so that a withdrawn name still counts.
func (o *File) Union(old *File) *File {
	both := &File{Decls: o.Decls, Imports: o.Imports}
	if o.Exports != nil && old.Exports != nil {
		both.Exports = maps.Clone(o.Exports)
		maps.Copy(both.Exports, old.Exports)
	}
	return both
}
