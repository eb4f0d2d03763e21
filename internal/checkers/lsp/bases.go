package lsp

import (
	"regexp"
	"slices"

	"squiggle/lint"
)

var classBody = regexp.MustCompile(`\{|:\s*(#.*)?\n|:\s`)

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
	if body := classBody.FindIndex(head); body != nil {
		head = head[:body[0]]
	}
	for _, m := range n.lang.naming.base.FindAllSubmatchIndex(head, -1) {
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
			if known = known || declared || isParameter; d.kind == "class" {
				own = append(own, d)
			}
		}
		if !known {
			unknown = append(unknown, n.remark(at, "the server cannot find this base"))
		}
	}
	return own, unknown
}
