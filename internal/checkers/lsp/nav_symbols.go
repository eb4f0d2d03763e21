package lsp

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// Symbols implements lint.Navigator. It starts no server unless a file seems to declare the name.
func (c *checker) Symbols(ctx context.Context, tree lint.Tree, name, where string) ([]lint.Symbol, []lint.Remark, error) {
	n := c.navigate(ctx, tree)
	inScope := func(file string) bool {
		if where == "" {
			return c.lang.navigates(file) && !vendored().MatchString(file)
		}
		return c.lang.navigates(file) && (file == where || within(where, file))
	}
	parts := nameParts(name)
	if len(parts) == 0 {
		return n.topLevel(name, inScope), nil, ctx.Err()
	}
	qualifiers, word := parts[:len(parts)-1], parts[len(parts)-1]
	mentions := n.mentions(word, inScope)
	found := qualifiedBy(n.declaredAmong(mentions, qualifiers, word), qualifiers)
	if len(found) == 0 && where != "" && where != "." && len(n.gaps) == 0 {
		// A use may be written as it was asked for, whatever its declaration is called.
		prefix := strings.Join(qualifiers, ".") + "."
		found = n.usedAmong(filter(mentions, func(m mention) bool { return strings.HasSuffix(m.before, prefix) && prefix != "." }), word)
		if len(found) == 0 {
			found = qualifiedBy(n.usedAmong(mentions, word), qualifiers)
		}
	}
	var symbols []lint.Symbol
	for _, group := range n.group(found) {
		symbols = append(symbols, n.symbol(group[0]))
	}
	return symbols, n.gaps, ctx.Err()
}

// vendored matches the files whose symbols are found only when they are asked for by path.
var vendored = lazy.Regexp(`(^|/)(vendor|third_party|testdata)/`)

// nameParts splits a name such as a/b.C.d, C::d or C#d.
func nameParts(name string) []string {
	return strings.FieldsFunc(strings.TrimSuffix(name, "()"), func(r rune) bool { return strings.ContainsRune("./:#", r) })
}

// modulePath gives the names by which a file can qualify its symbols.
func modulePath(file string) []string {
	parts := nameParts(outline.Stem(filepath.ToSlash(file)))
	if last := len(parts) - 1; last > 0 && (parts[last] == "index" || parts[last] == "__init__") {
		return parts[:last]
	}
	return parts
}

// qualifiedBy picks the declarations whose path ends with some qualifiers, or else has them in order.
func qualifiedBy(list []declaration, qualifiers []string) []declaration {
	pathOf := func(d declaration) []string { return slices.Concat(modulePath(d.file), d.owners) }
	exact := filter(list, func(d declaration) bool {
		p := pathOf(d)
		return slices.Equal(p[max(len(p)-len(qualifiers), 0):], qualifiers)
	})
	if len(exact) > 0 {
		return exact
	}
	return filter(list, func(d declaration) bool {
		left := qualifiers
		for _, part := range pathOf(d) {
			if len(left) > 0 && left[0] == part {
				left = left[1:]
			}
		}
		return len(left) == 0
	})
}

// declaredAmong finds the declarations among a word's mentions, in the files that could have some qualifiers.
func (n *navigation) declaredAmong(mentions []mention, qualifiers []string, word string) (list []declaration) {
	declares := n.lang.naming.declares
	mentions = filter(mentions, func(m mention) bool {
		return m.zone == inCode && (declares == nil || declares(m.before, m.after)) &&
			!slices.ContainsFunc(qualifiers, func(q string) bool {
				return !strings.Contains(m.file, q) && !bytes.Contains(n.text(m.file).text, []byte(q))
			})
	})
	n.visitMentions(mentions, func(s *server, m mention) error {
		if _, err := n.declarations(s, m.file); err != nil {
			return err
		}
		if d, ok := n.declarationAt(m.spot); ok {
			list = append(list, d)
		} else if d, ok := n.unlisted(m, word); ok {
			meanings, err := n.definitions(s, m.spot, word)
			if slices.Contains(meanings, m.spot) {
				list = append(list, d)
			}
			return err
		}
		return nil
	})
	// A class's constructors go by its name.
	return filter(list, func(d declaration) bool {
		return len(d.owners) == 0 || d.owners[len(d.owners)-1] != word || !d.callable()
	})
}

// unlisted takes a mention for a member of a type alias, or an attribute that a method sets, which servers may leave out of outlines.
func (n *navigation) unlisted(m mention, word string) (declaration, bool) {
	for _, owner := range slices.Backward(n.declared[m.file]) {
		holds := owner.kind == "type" && m.bracket == '{' ||
			owner.kind == "class" && bytes.HasSuffix(n.text(m.file).text[:m.at], []byte("self."))
		if holds && owner.at < m.at && m.at < owner.end {
			owners := append(slices.Clip(owner.owners), owner.name)
			return declaration{
				spot: m.spot, owners: owners, name: word, kind: "property", start: m.at, end: m.at + len(word), member: true,
			}, true
		}
	}
	return declaration{}, false
}

// usedAmong finds the declarations that a word's mentions refer to.
func (n *navigation) usedAmong(mentions []mention, word string) (list []declaration) {
	var targets []spot
	mentions = filter(mentions, func(m mention) bool { return m.zone == inCode })
	n.visitMentions(mentions[:min(len(mentions), maxMentions)], func(s *server, m mention) error {
		meanings, err := n.definitions(s, m.spot, word)
		// A use's further meanings are overloads, or parts of one merged declaration.
		if i := slices.IndexFunc(meanings, func(at spot) bool { return n.spells(at, word) }); i >= 0 {
			targets = append(targets, meanings[i])
		}
		return err
	})
	slices.SortFunc(targets, compareSpots)
	for _, at := range slices.Compact(targets) {
		if d, ok := n.declarationOf(at, word); ok {
			list = append(list, d)
		}
	}
	return list
}

// declarationOf finds the declaration of a word at a spot, unless that is a local. A dependency's is known by its line alone.
func (n *navigation) declarationOf(at spot, word string) (declaration, bool) {
	if !n.own(at.file) {
		return declaration{spot: at, name: word, kind: "dependency's symbol", start: at.at, end: at.at + len(word)}, true
	}
	n.load([]string{at.file})
	if d, ok := n.declarationAt(at); ok {
		return d, true
	}
	return n.unlisted(mention{spot: at, bracket: '{'}, word)
}

// group puts together the declarations of each symbol, such as overloads, or a stub and its source.
func (n *navigation) group(list []declaration) (groups [][]declaration) {
	index := map[[2]string]int{}
	for _, d := range list {
		key := [2]string{d.file, d.qualified()}
		if home := n.lang.naming.home; home != nil {
			key[0] = home(d.file, string(lineBefore(n.text(d.file).text, d.at)))
		}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], d)
	}
	return groups
}

func (n *navigation) symbol(d declaration) lint.Symbol {
	name := d.qualified()
	if module := modulePath(d.file); len(module) > 0 && !n.lang.naming.linked && !strings.HasPrefix(name, module[len(module)-1]+".") {
		name = module[len(module)-1] + "." + name
	}
	return lint.Symbol{Name: name, Kind: d.kind, Package: path.Dir(d.file), At: n.place(d.spot)}
}

// topLevel lists, for an empty name, the declarations that the text alone shows.
func (n *navigation) topLevel(name string, inScope func(string) bool) (list []lint.Symbol) {
	pattern := n.lang.naming.topLevel
	if name != "" || pattern == nil {
		return nil
	}
	for _, file := range n.files(inScope) {
		text, _ := n.tree.Read(file) // An unreadable file suggests nothing.
		if len(text) > lang.MaxTree {
			continue
		}
		line, from, seen := 1, 0, map[string]bool{}
		for _, m := range pattern().FindAllSubmatchIndex(text, -1) {
			line, from = line+bytes.Count(text[from:m[4]], []byte{'\n'}), m[4]
			kind := cmp.Or(string(text[max(m[2], 0):max(m[3], 0)]), "function")
			if name := string(text[m[4]:m[5]]); !seen[name] && !required().Match(text[m[4]:min(m[4]+maxContext, len(text))]) {
				seen[name] = true
				list = append(list, lint.Symbol{
					Name: name, Kind: kind, At: lint.Place{Path: file, Line: line, Col: len(lineBefore(text, from)) + 1},
				})
			}
		}
	}
	return list
}
