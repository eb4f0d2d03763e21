package lsp

import (
	"slices"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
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
type question struct{ file, root, key, stamp string }

const maxMemos = 4

// memoFor finds or makes the memo of a tree, and puts it first.
func (c *checker) memoFor(tree lint.Tree, d disk) *memo {
	if len(c.memos) > 0 && !c.memos[0].disk.sameOutside(d) {
		c.former, c.memos = c.memos, nil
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

// reportedOnce matches the errors that a server gives only to the first file for which it works out a type.
var reportedOnce = lazy.Regexp(`(?i)circular|excessive|too (complex|large)|directly or indirectly|recursive|imported helper`)

// remember records a verdict. Those on other trees may lack some of its errors, or have them elsewhere, only because another file
// was checked first. They are then dropped, so that an old error is not taken for new.
func (r *run) remember(q question, v verdict) {
	count := func(v verdict) (n int) {
		for _, d := range v.errors {
			if reportedOnce().MatchString(d.Message) {
				n++
			}
		}
		return n
	}
	r.memo.verdicts[q] = v
	if len(v.errors) == 0 || r.past {
		return
	}
	// An error that was reported must not become old by moving.
	reported := slices.ContainsFunc(r.request.Targets, func(t lint.Target) bool { return t.Path == q.file && t.Code != "" })
	for _, m := range r.memos {
		if other, _ := m.known(q); count(other) < count(v) || !reported && m.loses(q, r.memo) && r.memo.loses(q, m) {
			delete(m.verdicts, q)
			delete(m.inherited, q)
		}
	}
}

// loses reports whether another memo lacks one of a file's errors, although its tree has the same line.
func (m *memo) loses(q question, other *memo) bool {
	own, _ := m.known(q)
	theirs, _ := other.known(q)
	if m == other || len(own.errors) == 0 {
		return false
	}
	a, _ := m.tree.Read(q.file)
	b, _ := other.tree.Read(q.file)
	ownLines, theirLines := linemap.Split(a), linemap.Split(b)
	return slices.ContainsFunc(own.errors, func(d lint.Diagnostic) bool {
		line := linemap.At(ownLines, d.Line)
		same := func(e lint.Diagnostic) bool {
			return e.Col == d.Col && e.Code == d.Code && linemap.At(theirLines, e.Line) == line
		}
		return !slices.ContainsFunc(theirs.errors, same) && slices.Contains(theirLines, line)
	})
}

// remembered gives a file's verdict, if no server need be asked.
func (r *run) remembered(file string) (verdict, bool) {
	if r.past || !r.request.Due.IsZero() && len(r.request.Changed) > 0 {
		return r.memo.known(r.question(file))
	}
	v, ok := r.memo.verdicts[r.question(file)]
	return v, ok
}
