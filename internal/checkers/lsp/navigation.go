package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// These bound the files that one question opens, and the mentions that it asks about.
const (
	maxVisited  = 500
	maxMentions = 5000
)

// A navigation is the work on one question about the symbols of one tree.
type navigation struct {
	*checker
	ctx  context.Context
	tree lint.Tree

	texts    map[string]*mapper
	declared map[string][]declaration
	// gaps are the files that could not be examined.
	gaps []lint.Remark
}

func (c *checker) navigate(ctx context.Context, tree lint.Tree) *navigation {
	return &navigation{checker: c, ctx: ctx, tree: tree, texts: map[string]*mapper{}, declared: map[string][]declaration{}}
}

// own reports whether a file is part of the project, as opposed to a dependency or a build's output.
func (n *navigation) own(file string) bool {
	return filepath.IsLocal(file) && !lang.IsInstalled(file) && isProjectFolder(n.tree, path.Dir(file)) && has(n.tree, file)
}

// files lists those of the project that pass a test, less minified ones.
func (n *navigation) files(keep func(file string) bool) (list []string) {
	for _, folder := range n.tree.Folders() {
		for _, f := range n.tree.List(folder) {
			if keep(f.Path) && !lang.IsInstalled(f.Path) && !strings.HasSuffix(f.Path, ".min.js") {
				list = append(list, f.Path)
			}
		}
	}
	return list
}

// mentions lists a word's mentions in the files that pass a test.
func (n *navigation) mentions(word string, keep func(file string) bool) (list []mention) {
	for _, file := range n.files(keep) {
		text, err := n.tree.Read(file)
		if err != nil {
			n.miss(file, "it cannot be read")
		}
		list = append(list, mentionsIn(file, text, word, n.lang.naming.syntax)...)
	}
	return list
}

func (n *navigation) miss(file, why string) {
	n.gaps = append(n.gaps, lint.Remark{At: lint.Place{Path: file}, Text: oneLine(why)})
}

// text gives a file's text, which is empty if it cannot be read.
func (n *navigation) text(file string) *mapper {
	if n.texts[file] == nil {
		var text []byte
		if filepath.IsAbs(file) {
			text, _ = os.ReadFile(file)
		} else {
			text, _ = n.tree.Read(file)
		}
		n.texts[file] = newMapper(text)
	}
	return n.texts[file]
}

func (n *navigation) place(s spot) lint.Place {
	p := lint.Place{Path: s.file}
	if s.at >= 0 {
		p.Line, p.Col = n.text(s.file).lineColAt(s.at)
	}
	return p
}

func (n *navigation) remark(s spot, text string) lint.Remark {
	return lint.Remark{At: n.place(s), Text: text}
}

// spells reports whether a word starts at a spot.
func (n *navigation) spells(s spot, word string) bool {
	if s.at < 0 {
		return false
	}
	text := n.text(s.file).text
	return slices.Contains(wordOffsets(text[s.at:min(s.at+len(word)+4, len(text))], word), 0)
}

// visit runs work on each of some files, with the file open in its server. A file
// that has no server, or on which work fails, is added to the gaps.
func (n *navigation) visit(files []string, work func(s *server, file string) error) {
	batches, recipes, places := map[string][]string{}, map[string]*recipe{}, map[string]place{}
	for i, file := range files {
		at, ok := places[path.Dir(file)]
		if !ok {
			at.recipe, at.err = n.lang.locate(n.pool.site, n.tree, path.Dir(file))
			places[path.Dir(file)] = at
		}
		switch {
		case at.err != nil:
			n.miss(file, at.err.Error())
		case i >= cmp.Or(n.lang.limit, maxVisited):
			n.miss(file, fmt.Sprintf("one call examines at most %d files", cmp.Or(n.lang.limit, maxVisited)))
		default:
			key := at.recipe.key()
			batches[key], recipes[key] = append(batches[key], file), at.recipe
		}
	}
	for _, key := range slices.Sorted(maps.Keys(batches)) {
		left := batches[key]
		err := n.use(n.ctx, recipes[key], view{tree: n.tree, disk: n.survey()}, func(s *server) error {
			for ; len(left) > 0; left = left[1:] {
				err := s.openAfresh(n.ctx, left[0])
				if err == nil {
					err = work(s, left[0])
				}
				if err != nil && !s.alive() {
					return err
				} else if err != nil {
					n.miss(left[0], fmt.Sprintf("%s could not examine it: %v", s.tool, err))
				}
			}
			return nil
		})
		for _, file := range left {
			n.miss(file, err.Error())
		}
	}
}

// visitMentions runs work on each of some mentions.
func (n *navigation) visitMentions(list []mention, work func(s *server, m mention) error) {
	byFile := map[string][]mention{}
	for _, m := range list {
		byFile[m.file] = append(byFile[m.file], m)
	}
	n.visit(slices.Sorted(maps.Keys(byFile)), func(s *server, file string) error {
		for _, m := range byFile[file] {
			if err := work(s, m); err != nil {
				return err
			}
		}
		return nil
	})
}

func compareSpots(a, b spot) int { return cmp.Or(strings.Compare(a.file, b.file), a.at-b.at) }

// filter gives the items that pass a test, and leaves the list as it is.
func filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
