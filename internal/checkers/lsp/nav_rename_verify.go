package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/lint"
)

const otherName = "choose another name"

// verify refuses a rename that changes what any name means, or brings an error. Servers refuse neither.
func (u *usage) verify(after patched) (notes []lint.Remark, err error) {
	files := slices.Sorted(maps.Keys(after.files))
	if err := refuseIf("that name is taken", otherName, u.clashes(files)); err != nil {
		return nil, err
	}
	for _, to := range after.moves {
		if lint.Has(u.tree, to) {
			return nil, refuseIf("that name is taken", otherName, []lint.Remark{{At: lint.Place{Path: to}, Text: "this file exists"}})
		}
	}
	renamed := map[spot]spot{} // from the new tree to the old
	for at := range u.found {
		renamed[after.forward(at)] = at
	}
	inReach := u.dependentsOf(files)
	mentions := after.mentions(u.newName, func(file string) bool {
		return u.lang.navigates(file) && (inReach[file] || u.lang.naming.linked)
	})
	mentions = filter(mentions, func(m mention) bool { return m.zone != inComment })
	if len(mentions) > 2*maxMentions {
		return nil, &lint.Refusal{
			Reason: fmt.Sprintf("the new name would be spelled in %d places, too many to verify", len(mentions)), Help: otherName,
		}
	}
	meanings := map[spot][]spot{}
	after.visitMentions(mentions, func(s *server, m mention) (err error) {
		meanings[m.spot], err = after.definitions(s, m.spot, u.newName)
		return err
	})
	if err := cmp.Or(
		refuseIf("the renamed code could not be examined", byHand, slices.Concat(u.gaps, after.gaps)),
		refuseIf("a name would change its meaning", otherName, u.captures(after, renamed, mentions, meanings)),
	); err != nil {
		return nil, err
	}
	if err := u.newOverrides(after, renamed); err != nil {
		return nil, err
	}
	return u.newErrors(after)
}

// clashes lists the declarations that a renamed one would stand beside. In some
// languages the later one silently wins, and in others the two merge.
func (u *usage) clashes(files []string) (list []lint.Remark) {
	u.load(filter(files, func(file string) bool { return len(outline.WordOffsets(u.text(file).text, u.newName)) > 0 }))
	for _, file := range files {
		for _, d := range u.declared[file] {
			beside := func(other declaration) bool { return u.is(other.spot) && slices.Equal(other.owners, d.owners) }
			if d.name == u.newName && slices.ContainsFunc(u.declared[file], beside) {
				list = append(list, u.remark(d.spot, "the "+d.kind+" "+d.qualified()+" is declared here"))
			}
		}
	}
	return list
}

// captures lists the uses that would mean something else, and the other mentions that would mean the symbol.
func (u *usage) captures(after patched, renamed map[spot]spot, mentions []mention, meanings map[spot][]spot) (list []lint.Remark) {
	known, links := map[spot]bool{}, map[spot]bool{}
	for now, was := range renamed {
		for _, at := range u.meanings[was] {
			known[after.forward(at)] = true
		}
		for _, at := range meanings[now] {
			links[at] = links[at] || strings.HasPrefix(at.file, linkName) && slices.Contains(u.meanings[was], was)
		}
	}
	isOurs := func(at spot) bool { _, ok := renamed[at]; return ok || links[at] }
	for _, m := range mentions {
		was, ours := renamed[m.spot]
		other := slices.IndexFunc(meanings[m.spot], func(at spot) bool { return !isOurs(at) && !known[at] && after.spells(at, u.newName) })
		means := slices.ContainsFunc(meanings[m.spot], isOurs)
		switch {
		case !ours && means:
			list = append(list, u.remark(after.back(m.spot), "this "+u.newName+" would come to mean the renamed symbol"))
		case ours && other >= 0:
			list = append(list, lint.Remark{
				At: u.place(was), Text: "this would mean the other " + u.newName, See: u.place(after.back(meanings[m.spot][other])),
			})
		case ours && !means && u.found[was] == wrapping{} && slices.ContainsFunc(u.meanings[was], u.is):
			list = append(list, u.remark(was, "this would no longer mean the renamed symbol"))
		}
	}
	return list
}

// newOverrides refuses a rename by which a member would override another, or be overridden.
// A call would then run other code, though it is declared where it was.
func (u *usage) newOverrides(after patched, renamed map[spot]spot) error {
	if !u.symbol.member {
		return nil
	}
	var others []spot
	if overriding := u.lang.naming.overriding; overriding != nil {
		overrides, err := overriding(after.navigation, u.newName)
		if err != nil {
			return err
		}
		for _, o := range overrides {
			_, member := renamed[o.member]
			if _, base := renamed[o.base]; member && !base {
				others = append(others, o.base)
			} else if base && !member {
				others = append(others, o.member)
			}
		}
	} else {
		others = u.tiedTo(after, renamed)
	}
	var evidence []lint.Remark
	for _, at := range others {
		evidence = append(evidence, u.remark(after.back(at), "the other "+u.newName+" is here"))
	}
	return cmp.Or(refuseIf("the renamed code could not be examined", byHand, after.gaps),
		refuseIf("it would override another member, or be overridden", otherName, evidence))
}

// tiedTo lists what the server counts as the renamed members' own, though it was not renamed.
func (u *usage) tiedTo(after patched, renamed map[spot]spot) (others []spot) {
	var declarations []mention
	for now, was := range renamed {
		if slices.Contains(u.meanings[was], was) && u.found[was] == (wrapping{}) {
			declarations = append(declarations, mention{spot: now})
		}
	}
	after.visitMentions(declarations, func(s *server, m mention) error {
		list, err := after.related(s, "references", m.spot, u.newName)
		others = append(others, filter(list, func(at spot) bool {
			_, ours := renamed[at]
			return !ours && after.spells(at, u.newName) && (at.file == m.file || !s.spec.staleIndex)
		})...)
		return err
	})
	slices.SortFunc(others, compareSpots)
	return slices.Compact(others)
}

// newErrors checks both trees. A rename moves no line, so errors are matched by line and code.
func (u *usage) newErrors(after patched) (notes []lint.Remark, err error) {
	now, err := u.Check(u.ctx, lint.Request{Tree: after.tree, Base: u.tree, Changed: slices.Sorted(maps.Keys(after.files))})
	if err != nil {
		return nil, err
	}
	earlier := lint.Request{Tree: u.tree}
	for _, d := range now.Diagnostics {
		earlier.Targets = append(earlier.Targets, lint.Target{Path: d.Path, Line: d.Line})
	}
	was, err := u.Check(u.ctx, earlier)
	if err != nil {
		return nil, err
	}
	key := func(d lint.Diagnostic) lint.Diagnostic {
		return lint.Diagnostic{Path: d.Path, Line: d.Line, Code: d.Code}
	}
	old := map[lint.Diagnostic]int{}
	for _, d := range was.Diagnostics {
		old[key(d)]++
	}
	var introduced, hidden []lint.Remark
	for _, d := range now.Diagnostics {
		old[key(d)]--
		if old[key(d)] < 0 && (after.moves[d.Path] == "" || d.Code != misnamedFile) {
			introduced = append(introduced, lint.Remark{At: lint.Place{Path: d.Path, Line: d.Line, Col: d.Col}, Text: d.Message})
		}
	}
	for _, skip := range now.Skipped {
		remark := lint.Remark{At: lint.Place{Path: skip.Path}, Text: "it cannot be type-checked"}
		switch {
		case skip.Partial && !skip.General: // Its inactive code had its mentions examined like any other.
		case after.files[skip.Path] == nil:
			notes = append(notes, remark)
		case skip.Behind != "":
			hidden = append(hidden, lint.Remark{At: lint.Place{Path: skip.Behind}, Text: "it has a syntax error"})
		default:
			hidden = append(hidden, remark)
		}
	}
	return notes, cmp.Or(
		refuseIf("that would bring new errors", "change those places first, or keep the name", introduced),
		refuseIf("a file that would change cannot be checked", "fix it first; run_checks with its path says what is wrong", hidden),
	)
}
