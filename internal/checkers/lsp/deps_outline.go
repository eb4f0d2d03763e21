package lsp

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An outline is what other files can see of a source file, and what it takes
// from them. It comes from the text alone and errs toward more dependence.
type outline struct {
	decls   []decl
	imports []binding
	// exports has the names that can be imported. If it is nil, all can.
	exports map[string]bool
	// words has, in order, the sums of all that it spells, in a language that goes by name.
	words []uint32
}

// These stand among the names that a change can reach.
const (
	// everything is all of a file's names.
	everything = "*"
	// everywhere is what every file sees without an import.
	everywhere = "**"
	// implicit comes before a name that files can use without importing it.
	implicit = "*:"
)

// A decl is a top-level statement, less the bodies that cannot change its meaning.
type decl struct {
	names []string
	// edited has the further names that change when its own text does.
	edited []string
	// uses has the words in it, in order.
	uses []string
	sum  uint64
}

// A binding is one thing that a file imports.
type binding struct {
	// key identifies the module. It is a path from the workspace's root if it starts
	// with a slash, and else whatever a language's keys function gives.
	key string
	// remote is the imported name. If it is empty the module is imported as a whole.
	remote string
	// local is the name that it gets. If it is empty, each of the module's names keeps its own.
	local string
}

var seed = maphash.MakeSeed()

func newDecl(text string, names ...string) decl {
	return decl{names: names, uses: wordsIn(text), sum: maphash.String(seed, text)}
}

// marker is a declaration that depends on nothing but its own text.
func marker(text, name string) decl {
	return decl{names: []string{name}, sum: maphash.String(seed, text)}
}

// opaque is the outline of a file in which anything may depend on anything.
func opaque(text []byte, reach string, keys []string) *outline {
	o := &outline{decls: []decl{marker(string(text), reach)}}
	for _, key := range keys {
		o.imports = append(o.imports, binding{key: key, local: reach})
	}
	return o
}

func inWord(r rune) bool {
	return r == '_' || r == '$' || r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func wordsIn(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool { return !inWord(r) })
	slices.Sort(list)
	return slices.Clone(slices.Compact(list))
}

// changedNames lists the names whose meaning may differ between two outlines of a file.
func changedNames(old, now *outline) (names []string) {
	sums := map[uint64]int{}
	for _, d := range old.decls {
		sums[d.sum]++
	}
	for _, d := range now.decls {
		sums[d.sum]--
	}
	var kept [2][]uint64
	for i, o := range []*outline{old, now} {
		for _, d := range o.decls {
			if sums[d.sum] != 0 {
				names = append(append(names, d.names...), d.edited...)
			} else {
				kept[i] = append(kept[i], d.sum)
			}
		}
	}
	// Order decides among overloads and among assignments.
	if !slices.Equal(kept[0], kept[1]) {
		names = append(names, now.allNames()...)
	}
	for _, b := range slices.Concat(old.imports, now.imports) {
		if slices.Contains(old.imports, b) == slices.Contains(now.imports, b) {
			continue
		}
		names = append(names, b.local)
		if b.local == "" {
			names = append(names, everything)
		}
	}
	return names
}

// allNames stands for a change to anything in the file.
func (o *outline) allNames() []string {
	if slices.ContainsFunc(o.decls, func(d decl) bool { return slices.Contains(d.names, everywhere) }) {
		return []string{everything, everywhere}
	}
	return []string{everything}
}

// union is the outline with the exports of an earlier one too, so that a withdrawn name still counts.
func (o *outline) union(old *outline) *outline {
	both := &outline{decls: o.decls, imports: o.imports}
	if o.exports != nil && old.exports != nil {
		both.exports = maps.Clone(o.exports)
		maps.Copy(both.exports, old.exports)
	}
	return both
}
