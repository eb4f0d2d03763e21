package golang

import (
	"bytes"
	"go/scanner"
	"go/token"
	"path/filepath"
	"slices"
	"unicode"
	"unicode/utf8"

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

// audience gives the files that may refer to the entities, which share a name.
// A member can be reached without importing its package, so it takes wide to find all of its uses.
func (n *navigation) audience(entities []*entity, wide bool) []*source {
	files := map[*source]bool{}
	for _, f := range n.goFolders() {
		m := n.moduleOf(f.dir)
		for _, e := range entities {
			if !token.IsExported(e.name()) || m != nil && m.vendored(f.dir) {
				break
			}
			all := wide && n.inProject(f)
			for i := 0; i < len(f.gos) && (all || n.importsOf(f)[e.path]); i++ {
				if s := f.gos[i]; all || n.imports(s, e.path) {
					files[s] = true
				}
			}
		}
	}
	for _, e := range entities {
		for i := 0; !n.foreign(e.home.dir) && i < len(n.folder(e.home.dir).gos); i++ {
			files[n.folder(e.home.dir).gos[i]] = true
		}
	}
	return sortedSources(files)
}

// spelling gives the files whose text holds a word, and those that cannot be read.
func (n *navigation) spelling(files []*source, word string) (kept []*source) {
	has := make([]bool, len(files))
	each(files, func(i int, s *source) {
		text, err := n.read(s)
		has[i] = err != nil || len(wordOffsets(text, word)) > 0
	})
	for i, s := range files {
		if has[i] {
			kept = append(kept, s)
		}
	}
	return kept
}

// wordOffsets finds a word wherever it is not part of a longer one.
func wordOffsets(text []byte, word string) (offsets []int) {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; ; at += len(word) {
		i := bytes.Index(text[at:], []byte(word))
		if i < 0 {
			return offsets
		}
		if at += i; !inWord(utf8.DecodeLastRune(text[:at])) && !inWord(utf8.DecodeRune(text[at+len(word):])) {
			offsets = append(offsets, at)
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
		rt := n.rootAt(filepath.Dir(s.name))
		if s.path == "" || rt == nil || rt.stop != nil {
			continue
		}
		usual := rt.toolchain.platform()
		if usual.builds(s.name, n.header(s)) {
			continue
		}
		if other, ok := usual.nearest(s.name, n.header(s)); ok && !other.needsIgnore() && !slices.Contains(labels, other.label(usual)) {
			labels = append(labels, other.label(usual))
		}
	}
	return labels
}

// remark says that an obstacle keeps a file from being examined.
func (o *obstacle) remark(s *source) lint.Remark {
	r := lint.Remark{At: lint.Place{Path: s.shown()}, Text: o.reason}
	if f := o.fault; f != nil {
		r.Text, r.See = "it is behind the error", lint.Place{Path: f.Path, Line: f.Line, Col: f.Col}
		if f.Path == s.path {
			r = lint.Remark{At: r.See, Text: "syntax error: " + f.Message}
		}
	}
	return r
}
