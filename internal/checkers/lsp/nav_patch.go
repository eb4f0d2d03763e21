package lsp

import (
	"maps"
	"slices"

	"squiggle/lint"
)

// A patch is a set of replacements in a tree's files, by the spot at which each starts.
type patch map[spot]replacement

type replacement struct {
	size int
	text string
	// focus is the offset in text that stands for the replacement's start.
	focus int
}

// A patched is a tree with a patch applied.
type patched struct {
	*navigation
	files map[string][]byte
	// moves has the paths that some of the files are to take. The tree has them at their old ones.
	moves map[string]string
	patch patch
	// starts has the patch's offsets in each file, in order.
	starts map[string][]int
}

func (n *navigation) apply(p patch) patched {
	out := patched{files: map[string][]byte{}, patch: p, starts: map[string][]int{}}
	for _, at := range slices.SortedFunc(maps.Keys(p), compareSpots) {
		out.starts[at.file] = append(out.starts[at.file], at.at)
	}
	for file, starts := range out.starts {
		old, text, from := n.text(file).text, []byte(nil), 0
		for _, at := range starts {
			r := p[spot{file, at}]
			text, from = append(append(text, old[from:at]...), r.text...), at+r.size
		}
		out.files[file] = append(text, old[from:]...)
	}
	out.navigation = n.navigate(n.ctx, lint.Rewritten(n.tree, out.files))
	return out
}

// forward gives the spot of the patched tree that one of the original has become.
func (p patched) forward(s spot) spot {
	moved := s
	for _, at := range p.starts[s.file] {
		r := p.patch[spot{s.file, at}]
		if at < s.at {
			moved.at += len(r.text) - r.size
		} else if at == s.at {
			moved.at += r.focus
		}
	}
	return moved
}

// back gives the spot of the original tree that one outside the replacements came from.
func (p patched) back(s spot) spot {
	for _, at := range p.starts[s.file] {
		if at < s.at {
			r := p.patch[spot{s.file, at}]
			s.at -= len(r.text) - r.size
		}
	}
	return s
}
