package lsp

import (
	"slices"

	"squiggle/lint"
)

// A memo holds the verdicts on one tree. They stand while no file of concern
// differs, so the present of one step is the earlier version of the next.
type memo struct {
	tree     lint.Tree
	disk     disk
	verdicts map[question]verdict
	// inherited has verdicts on other trees, which differ in the file's project, but in nothing that is known
	// to affect the file. They answer only for a past tree or a step that is waited for, so that they hold no stop.
	inherited map[question]verdict
	// signatures are by file. One is nil if the server cannot tell it.
	signatures map[string]*signature
}

func newMemo(tree lint.Tree, d disk) *memo {
	return &memo{tree, d, map[question]verdict{}, map[question]verdict{}, map[string]*signature{}}
}

// A question is a file, and the server that is asked about it.
type question struct {
	file, root, key, stamp string
	lacking                lint.Missing
}

const maxMemos = 5

// memoFor finds or makes the memo of a tree, and puts it first.
func (c *checker) memoFor(tree lint.Tree, d disk) *memo {
	if c.first.tree == nil {
		c.first = d
	}
	if len(c.memos) > 0 && !c.memos[0].disk.sameOutside(d) {
		c.retire()
	}
	var m *memo
	var changed []string
	for _, other := range c.memos {
		if files := c.lang.differences(other.tree, tree); m == nil || len(files) < len(changed) {
			m, changed = other, files
		}
	}
	if m == nil || len(changed) > 0 {
		from := m
		m = newMemo(tree, d)
		c.inherit(m, from, changed)
	}
	c.memos = slices.DeleteFunc(c.memos, func(other *memo) bool { return other == m })
	c.memos = slices.Insert(c.memos[:min(len(c.memos), maxMemos-1)], 0, m)
	return m
}

// memoOf gives the index of a tree's memo, or -1.
func (c *checker) memoOf(tree lint.Tree) int {
	return slices.IndexFunc(c.memos, func(m *memo) bool { return len(c.lang.differences(m.tree, tree)) == 0 })
}

// keep puts a tree's memo second, if there is one, so that it is not dropped.
func (c *checker) keep(tree lint.Tree) {
	if i := c.memoOf(tree); i > 1 {
		m := c.memos[i]
		c.memos = slices.Insert(slices.Delete(c.memos, i, i+1), 1, m)
	}
}

// inherit gives a new memo those of another's verdicts that the files which differ do not affect.
// They stand in full in a project where nothing differs, whose server therefore need not run.
func (c *checker) inherit(m, from *memo, changed []string) {
	if from == nil || c.lang.keys == nil {
		return
	}
	c.index.move(m.tree)
	affected := c.index.affected(from.tree, changed)
	m.inheritAll(from, func(file string) bool { return !affected[file] })
	for q, v := range from.verdicts {
		if !affected[q.file] && !slices.ContainsFunc(changed, func(file string) bool { return within(q.root, file) }) {
			m.verdicts[q] = v
		}
	}
}

// inheritAll takes what another memo knows of the files that are unaffected.
func (m *memo) inheritAll(from *memo, unaffected func(file string) bool) {
	for _, verdicts := range []map[question]verdict{from.inherited, from.verdicts} {
		for q, v := range verdicts {
			if unaffected(q.file) {
				m.inherited[q] = v
			}
		}
	}
	for file, s := range from.signatures {
		if unaffected(file) {
			m.signatures[file] = s
		}
	}
}

// known gives a verdict that stands in full or is inherited.
func (m *memo) known(q question) (verdict, bool) {
	if v, ok := m.verdicts[q]; ok {
		return v, true
	}
	v, ok := m.inherited[q]
	return v, ok
}

// remembered gives a file's verdict, if no server need be asked.
func (r *run) remembered(file string) (verdict, bool) {
	if r.again != nil {
		return verdict{}, false
	} else if r.past || !r.request.Due.IsZero() && len(r.request.Changed) > 0 {
		return r.memo.known(r.question(file))
	}
	v, ok := r.memo.verdicts[r.question(file)]
	return v, ok
}
