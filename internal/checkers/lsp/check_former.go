package lsp

import (
	"maps"
	"slices"

	"squiggle/internal/buildtool"
	"squiggle/lint"
)

// A server sees what is installed now, whichever tree it is shown. So after an upgrade an earlier version cannot be checked again,
// and only the verdicts from before the install tell its errors.

const maxFormer = 12

// retire keeps the memos of a setup that is gone. Past the limit, those that know least are dropped.
func (c *checker) retire() {
	c.former, c.memos = append(c.memos, c.former...), nil
	for len(c.former) > maxFormer {
		least := slices.MinFunc(c.former[maxMemos:], func(a, b *memo) int { return a.size() - b.size() })
		c.former = slices.DeleteFunc(c.former, func(m *memo) bool { return m == least })
	}
}

func (m *memo) size() int { return len(m.verdicts) + len(m.inherited) }

func (r *run) upgrades(before, after lint.Tree) []buildtool.Upgrade {
	if r.lang.ecosystem == nil || before == nil {
		return nil
	}
	return r.lang.ecosystem.Upgrades(r.pool.site, before, after)
}

func (r *run) regeneratedSince(earlier lint.Tree) fileSet {
	if r.lang.regenerated == nil {
		return fileSet{}
	}
	return setOf(r.lang.regenerated(r, earlier))
}

// upgraded lists all the code of a project that has another version of a package, since its types can come by way of any other.
func (r *run) upgraded() []string {
	folders := r.regeneratedSince(r.request.Base)
	for _, u := range r.upgrades(r.request.Base, r.tree) {
		if u.Pending {
			r.skips[u.File] = u.Skip()
		} else {
			folders[u.Folder] = true
		}
	}
	if len(folders) == 0 {
		return nil
	}
	return filter(slices.Collect(maps.Keys(r.index.outlines)), folders.holds)
}

// holds reports whether a file is under one of a set of folders.
func (s fileSet) holds(file string) bool { return slices.ContainsFunc(lint.Parents(file), s.has) }

// useFormerVerdicts answers for the files of an earlier version whose packages have been replaced.
func (r *run) useFormerVerdicts() {
	replaced := func(file string) bool { return r.lang.replaced != nil && r.lang.replaced(r.tree, r.disk.tree, file) }
	folders := r.regeneratedSince(r.tree)
	if slices.ContainsFunc(r.lang.differences(r.tree, r.disk.tree), replaced) {
		folders["."] = true
	}
	done := filter(r.upgrades(r.tree, r.disk.tree), func(u buildtool.Upgrade) bool { return !u.Pending })
	precedes := func(m *memo) bool { return m.disk.versions.Precede(done) }
	if len(done) > 0 && !r.first.versions.Precede(done) && !slices.ContainsFunc(r.former, precedes) && len(r.upgrades(r.first.tree, r.disk.tree)) > 0 {
		done = nil // The manifest has only caught up with what was installed all along.
	}
	for _, u := range done {
		folders[u.Folder] = true
	}
	open := filter(r.asked.sorted(), func(file string) bool {
		if !folders.holds(file) || !r.lang.isSource(file) || !lint.Has(r.tree, file) {
			return false
		}
		_, err := r.locate(file)
		return err == nil
	})
	for _, m := range r.former {
		if len(open) == 0 || m.disk.sameOutside(r.disk) || len(done) > 0 && !precedes(m) {
			continue
		}
		affected := r.index.impactOf(m.tree, slices.DeleteFunc(r.lang.differences(m.tree, r.tree), replaced)).finish()
		open = slices.DeleteFunc(open, func(file string) bool {
			v, known := m.known(r.question(file))
			if known = known && !affected[file]; known {
				r.verdicts[file] = v
			}
			return known
		})
	}
	for _, file := range open {
		r.skips[file] = lint.Skip{Reason: "the packages that it had are no longer installed"}
	}
}
