package golang

import (
	"go/scanner"
	"go/token"
	"iter"
	"path/filepath"
	"slices"

	"squiggle/internal/words"
	"squiggle/lint"
)

// ownFiles gives the workspace's Go files, less vendored code and what ./... leaves out.
func (n *navigation) ownFiles() (files []*source) {
	for _, f := range n.goFolders() {
		if n.inProject(f) || n.moduleOf(f.dir) == nil {
			files = append(files, f.gos...)
		}
	}
	return files
}

// possibleUsers gives the files that may refer to the entities, which share a name.
// A member can be reached without importing its package, so it takes wide to find all of its uses.
func (n *navigation) possibleUsers(entities []*entity, wide bool) []*source {
	files := map[*source]bool{}
	add := func(list []*source) {
		for _, s := range list {
			files[s] = true
		}
	}
	for _, e := range entities {
		if !n.foreign(e.home.dir) {
			add(n.folder(e.home.dir).gos)
		}
	}
	for _, f := range n.goFolders() {
		switch {
		case !token.IsExported(entities[0].name()) || n.foreign(f.dir):
		case wide && n.inProject(f):
			add(f.gos)
		default:
			for _, e := range filter(entities, func(e *entity) bool { return n.importsOf(f)[e.path] }) {
				add(filter(f.gos, func(s *source) bool { return n.imports(s, e.path) }))
			}
		}
	}
	return sortedSources(files)
}

// filesWith gives the files whose text holds a word, and those that cannot be read.
func (n *navigation) filesWith(files []*source, word string) (kept []*source) {
	has := make([]bool, len(files))
	parallel(files, func(i int, s *source) {
		text, err := n.read(s)
		has[i] = err != nil || len(words.Offsets(string(text), word)) > 0
	})
	for i, s := range files {
		if has[i] {
			kept = append(kept, s)
		}
	}
	return kept
}

// outlinesOf yields the files that parse. The others become gaps.
func (n *navigation) outlinesOf(files []*source) iter.Seq2[*source, *outline] {
	n.readOutlines(files)
	return func(yield func(*source, *outline) bool) {
		for _, s := range files {
			if o := n.outline(s); o.stop != nil {
				n.gaps = append(n.gaps, o.stop.remark(lint.Place{Path: s.shown()}))
			} else if !yield(s, o) {
				return
			}
		}
	}
}

// identOffsets finds the identifiers of a file that have one of the names. Those of C are not Go's.
func (n *navigation) identOffsets(s *source, names ...string) (offsets []int) {
	text, _ := n.read(s) // the outline has the error
	file := token.NewFileSet().AddFile("", -1, len(text))
	var scan scanner.Scanner
	scan.Init(file, text, nil, 0)
	cgo, afterC, inC := n.header(s).cgo, false, false
	for pos, tok, lit := scan.Scan(); tok != token.EOF; pos, tok, lit = scan.Scan() {
		if tok == token.IDENT && !inC && slices.Contains(names, lit) {
			offsets = append(offsets, file.Offset(pos))
		}
		afterC, inC = cgo && tok == token.IDENT && lit == "C", afterC && tok == token.PERIOD
	}
	return offsets
}

func (n *navigation) placeAt(s *source, offset int) lint.Place {
	return n.placeOf(s, n.outline(s).tokens.Pos(offset))
}

// buildsOf gives the labels of the builds, other than the default, that the files call for.
func (n *navigation) buildsOf(files []*source) (labels []string) {
	for _, s := range files {
		v := n.defaultView(filepath.Dir(s.name))
		if s.path == "" || v == nil || v.platform.builds(s.name, n.header(s)) {
			continue
		}
		usual := v.platform
		if other, ok := usual.nearest(s.name, n.header(s)); ok && !other.needsIgnore() && !slices.Contains(labels, other.label(usual)) {
			labels = append(labels, other.label(usual))
		}
	}
	return labels
}

// remark says that an obstacle keeps a place from being examined.
func (o *obstacle) remark(at lint.Place) lint.Remark {
	r := lint.Remark{At: at, Text: o.reason}
	if f := o.fault; f != nil {
		r.Text, r.See = "it is behind the error", lint.Place{Path: f.Path, Line: f.Line, Col: f.Col}
		if f.Path == at.Path {
			r = lint.Remark{At: r.See, Text: "syntax error: " + f.Message}
		}
	}
	return r
}
