package undo

import "io/fs"

// A transition takes one file across all that some steps did to it, forwards or backwards.
type transition struct {
	path     name
	from, to string       // sums, with "" for no file
	fromMode *fs.FileMode // nil if it is unknown
	toMode   fs.FileMode
	folders  int  // of those above it, how many go with it
	lost     bool // the content to go to is unknown
	// interrupted is set if someone else changed the file between two of the steps.
	interrupted bool
	parts       []*change
	begun       bool // extend has been called
}

// changesMode reports whether the file is there at both ends, with another mode.
func (t *transition) changesMode() bool {
	return t.to != "" && t.fromMode != nil && *t.fromMode != t.toMode
}

// A selection is some of the changes of some steps, oldest first.
type selection struct {
	steps []*step
	picks func(*change) bool
}

func (s selection) changes() (list []*change) {
	for _, step := range s.steps {
		for _, c := range step.Changes {
			if s.picks(c) {
				list = append(list, c)
			}
		}
	}
	return list
}

// transitions gives one for each file but links, in the order in which they were first changed.
func (s selection) transitions(redo bool) (list []*transition) {
	byPath := map[name]*transition{}
	for _, step := range s.steps {
		whole := map[name]bool{}
		for _, c := range step.Changes {
			whole[c.Path] = whole[c.Path] || c.Whole
		}
		for _, c := range step.Changes {
			if c.Link || !s.picks(c) {
				continue
			}
			t := byPath[c.Path]
			if t == nil {
				t = &transition{path: c.Path}
				byPath[c.Path], list = t, append(list, t)
			}
			if c.Whole || !whole[c.Path] {
				t.extend(c)
			}
			t.parts = append(t.parts, c)
		}
	}
	if redo {
		for _, t := range list {
			t.reverse()
		}
	}
	return list
}

// extend makes a backward transition start after a later change.
func (t *transition) extend(c *change) {
	// The same change told twice hides nobody's work.
	repeated := c.Before == t.to && c.After == t.from && c.Before != c.After
	switch {
	case !t.begun:
		t.to, t.toMode, t.lost, t.begun = c.Before, c.Mode, c.Lost, true
	case repeated:
	case c.Before != t.from || c.Lost:
		t.interrupted = true
	case t.fromMode != nil && *t.fromMode != c.Mode:
		t.toMode = c.Mode // someone else set it between the steps, so it stays
	}
	t.from, t.fromMode, t.folders = c.After, c.AfterMode, max(t.folders, c.Folders)
}

func (t *transition) reverse() {
	before := t.toMode
	if t.fromMode != nil {
		t.toMode = *t.fromMode
	}
	t.from, t.to, t.fromMode = t.to, t.from, &before
	if t.lost {
		t.from = unknownSum
	}
	if t.from == "" {
		t.fromMode = nil
	}
	t.lost, t.interrupted = t.to == unknownSum, false // what came between was undone with them, and stays in its step
}
