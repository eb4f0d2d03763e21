package lsp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"squiggle/lint"
)

// A usage is the outcome of gathering a symbol's uses.
//
// A server's own list covers only the projects that it has loaded. So every other
// mention of the name is asked what it means, and one that means the symbol is
// asked for its list in turn.
type usage struct {
	*navigation
	symbol declaration
	// newName is empty unless the uses are for a rename.
	newName  string
	mentions []mention

	found map[spot]wrapping
	// confirmed are the spots known to be the symbol's, and links its names in the linker.
	confirmed, links map[spot]bool
	meanings         map[spot][]spot
	// joined has the mentions that were asked for their list, and lists the answers that do not yet tie in.
	joined map[spot]bool
	lists  map[spot]map[spot]wrapping
	// unrenamable are the uses that the server will not rename.
	unrenamable []lint.Remark
}

func (n *navigation) gather(group []declaration, newName string) *usage {
	u := &usage{
		navigation: n, symbol: group[0], newName: newName, mentions: n.mentions(group[0].name, n.lang.navigates),
		found: map[spot]wrapping{}, confirmed: map[spot]bool{}, links: map[spot]bool{},
		meanings: map[spot][]spot{}, joined: map[spot]bool{}, lists: map[spot]map[spot]wrapping{},
	}
	for _, d := range group {
		u.confirmed[d.spot] = true
	}
	n.visitMentions(filter(u.mentions, func(m mention) bool { return u.confirmed[m.spot] }), u.consider)
	if len(u.mentions) > maxMentions {
		n.miss("", fmt.Sprintf("the name is spelled in %d places, and one call examines at most %d", len(u.mentions), maxMentions))
		return u
	}
	u.expand()
	return u
}

// expand considers mentions until none is left that could tell more.
func (u *usage) expand() {
	for {
		missed := fileSet{}
		for _, gap := range u.gaps {
			missed[gap.At.Path] = true
		}
		open := filter(u.mentions, func(m mention) bool {
			_, known := u.meanings[m.spot]
			return m.zone != inComment && !missed[m.file] && (!known && (u.newName != "" || !u.has(m.spot)) || u.belongs(m))
		})
		if len(open) == 0 || u.ctx.Err() != nil {
			return
		}
		u.visitMentions(open, u.consider)
	}
}

func (u *usage) has(at spot) bool {
	_, ok := u.found[at]
	return ok
}

// is reports whether a spot declares the symbol. A shorthand that keeps the old name also declares another.
func (u *usage) is(at spot) bool {
	w, ok := u.found[at]
	return ok && w == wrapping{} || u.confirmed[at] || u.links[at]
}

// belongs reports whether a mention is the symbol's, and has yet to be added.
func (u *usage) belongs(m mention) bool {
	if u.has(m.spot) || u.joined[m.spot] {
		return false
	}
	if list := u.lists[m.spot]; len(list) > 0 {
		return u.confirmed[m.spot] || u.overlaps(list)
	}
	return u.confirmed[m.spot] || slices.ContainsFunc(u.meanings[m.spot], u.is)
}

func (u *usage) overlaps(list map[spot]wrapping) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(list)), u.is)
}

// contradicts reports whether a list renames the other half of a shorthand.
func (u *usage) contradicts(list map[spot]wrapping) bool {
	for at, w := range list {
		if old, ok := u.found[at]; ok && old != w {
			return true
		}
	}
	return false
}

func (u *usage) consider(s *server, m mention) (err error) {
	if _, known := u.meanings[m.spot]; !known {
		if u.meanings[m.spot], err = u.definitions(s, m.spot, u.symbol.name); err != nil {
			return err
		}
		// A member that implements or overrides the symbol means only itself.
		mayOverride := u.newName != "" && u.symbol.member && u.lang.naming.overriding == nil
		if mayOverride && !u.has(m.spot) && !u.belongs(m) && slices.Contains(u.meanings[m.spot], m.spot) {
			u.lists[m.spot], _ = u.edits(s, m.spot, u.symbol.name, u.newName) // What cannot be renamed is not the symbol.
		}
	}
	if u.belongs(m) {
		err = u.join(s, m)
	}
	if w, ok := u.found[m.spot]; ok && (w == wrapping{}) {
		for _, at := range u.meanings[m.spot] {
			u.links[at] = strings.HasPrefix(at.file, linkName)
			// One use can mean the members of several types, which then have to change together.
			u.confirmed[at] = u.confirmed[at] || u.newName != "" && u.spells(at, u.symbol.name)
		}
	}
	return err
}

// join adds a mention, and all that its server lists with it.
func (u *usage) join(s *server, m mention) (err error) {
	u.joined[m.spot] = true
	word, plain := u.symbol.name, u.newName == "" || u.lang.naming.plain
	list := map[spot]wrapping{}
	if u.newName != "" {
		list, err = u.edits(s, m.spot, word, u.newName)
	} else {
		var spots []spot
		spots, err = u.related(s, "references", m.spot, word)
		for _, at := range spots {
			list[at] = wrapping{}
		}
	}
	reason, refused := declined(err)
	if err != nil && !refused {
		return err
	}
	// With o = {f}, the definition of o.f is f, though the key has a name of its own.
	if !plain && len(list) > 0 && !u.confirmed[m.spot] {
		if u.contradicts(list) {
			return nil
		} else if m.dotted() && !u.overlaps(list) {
			u.lists[m.spot], u.joined[m.spot] = list, false
			return nil
		}
	}
	for at, w := range list {
		if !s.spec.staleIndex || at.file == m.file {
			u.found[at] = w
		}
	}
	switch {
	case u.has(m.spot):
	case plain && (!refused || u.newName == "" || !u.symbol.member || m.spot != u.symbol.spot), m.dotted() && !refused:
		u.found[m.spot] = wrapping{}
	default:
		u.unrenamable = append(u.unrenamable, u.remark(m.spot, strings.TrimSuffix(s.tool+" will not rename it here: "+reason, ": ")))
	}
	return nil
}

func (u *usage) spots() []spot { return slices.SortedFunc(maps.Keys(u.found), compareSpots) }
