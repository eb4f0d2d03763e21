package lsp

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// uncertain lists the places that may use the symbol, though no server can tell.
func (u *usage) uncertain() (list []lint.Remark) {
	dependents := u.dependentsOf([]string{u.symbol.file})
	for _, m := range u.mentions {
		meanings, asked := u.meanings[m.spot]
		near := u.symbol.member || dependents[m.file] || u.lang.naming.linked
		switch {
		case u.has(m.spot) || !asked || u.lang.naming.syntax == nil:
		case slices.ContainsFunc(meanings, u.isBuilt):
			list = append(list, u.remark(m.spot, "this leads to a build's output, which may be a copy of it"))
		case len(meanings) > 0, !m.dotted() && u.lang.naming.soft.Has(u.symbol.name) && keywordTail().MatchString(m.after):
		case m.zone == inString && u.namesIt(m, near):
			list = append(list, u.remark(m.spot, "this string may name it at run time"))
		case m.zone == inCode && (near || !m.dotted()) && (u.symbol.member || !m.label()):
			list = append(list, u.remark(m.spot, "the server cannot tell what the name means here"))
		}
	}
	foreign := func(file string) bool { return u.lang.naming.foreign.Has(path.Ext(file)) }
	for _, m := range u.navigation.mentions(u.symbol.name, foreign) {
		if m.zone != inComment {
			list = append(list, lint.Remark{At: lint.Place{Path: m.file}, Text: "it has the name, and no server reads this kind of file"})
		}
	}
	return list
}

var keywordTail = lazy.Regexp(`^\s+[\w$"'{(\[*<]`)

// isBuilt reports whether a spot is in an ignored folder of the workspace that holds no dependencies.
func (u *usage) isBuilt(at spot) bool {
	return !u.own(at.file) && !lang.IsInstalled(at.file) && u.spells(at, u.symbol.name) && lint.Has(u.tree, at.file)
}

var pathTail = lazy.Regexp(`(\w+)[.:]$`)

// namesIt reports whether a string is looked up as a name, or is a path such as "module.name".
func (u *usage) namesIt(m mention, near bool) bool {
	if m.quoted() {
		return near && u.lang.naming.lookup().MatchString(m.before)
	}
	tail := pathTail().FindStringSubmatch(m.before)
	if tail == nil || strings.IndexAny(m.after, `"'.`) != 0 || strings.Contains(m.before[strings.LastIndexAny(m.before, `"'`)+1:], " ") {
		return false
	}
	return slices.Contains(u.symbol.owners, tail[1]) || !u.symbol.member && slices.Contains(u.modules(), tail[1])
}

// modules names the modules in which the symbol is known.
func (u *usage) modules() (names []string) {
	for at := range u.found {
		if parts := modulePath(at.file); len(parts) > 0 {
			names = append(names, parts[len(parts)-1])
		}
	}
	return names
}

// dependentsOf gives some files, and all that can depend on them.
func (n *navigation) dependentsOf(files []string) fileSet {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.index.move(n.tree)
	return n.index.reachedFrom(files...)
}

var classBody = lazy.Regexp(`\{|:\s*(#.*)?\n|:\s`)

// unknownBases lists the bases that no server can find, of the classes in which a member is renamed.
// Such a base may call the member by its name, as a framework that is not installed does.
func (u *usage) unknownBases() (list []lint.Remark) {
	if !u.symbol.member || u.lang.naming.base == nil {
		return nil
	}
	var queue []declaration
	for _, at := range filter(u.spots(), func(at spot) bool { return u.own(at.file) && slices.Contains(u.meanings[at], at) }) {
		u.load([]string{at.file})
		if d, ok := u.declarationAt(at); ok {
			queue = append(queue, filter(u.declared[at.file], func(c declaration) bool {
				return c.kind == "class" && c.at < d.at && d.at < c.end
			})...)
		}
	}
	for seen := map[spot]bool{}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0].spot] {
			continue
		}
		seen[queue[0].spot] = true
		bases, unknown := u.basesOf(queue[0])
		queue, list = append(queue, bases...), append(list, unknown...)
	}
	return list
}

// basesOf gives a class's bases that are classes of the project, and those that lead nowhere.
func (n *navigation) basesOf(class declaration) (own []declaration, unknown []lint.Remark) {
	head := n.text(class.file).text[class.at:max(class.at, class.end)]
	if body := classBody().FindIndex(head); body != nil {
		head = head[:body[0]]
	}
	for _, m := range n.lang.naming.base().FindAllSubmatchIndex(head, -1) {
		at, word := spot{class.file, class.at + m[2]}, string(head[m[2]:m[3]])
		var meanings []spot
		n.visit([]string{class.file}, func(s *server, _ string) (err error) {
			meanings, err = n.definitions(s, at, word)
			return err
		})
		known := false
		for _, meaning := range meanings {
			// An import that fails is its own definition, and no declaration.
			d, declared := n.declarationOf(meaning, word)
			isParameter := meaning.file == class.file && class.at < meaning.at && meaning.at < at.at
			known = known || declared || isParameter
			if d.kind == "class" {
				own = append(own, d)
			}
		}
		if !known {
			unknown = append(unknown, n.remark(at, "the server cannot find this base"))
		}
	}
	return own, unknown
}
