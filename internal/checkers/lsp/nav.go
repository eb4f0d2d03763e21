package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// These bound the files that one question opens, and the mentions that it asks about.
const (
	maxVisited  = 500
	maxMentions = 5000
)

// A navigation is the work on one question about the symbols of one tree.
type navigation struct {
	*task
	texts    map[string]*mapper
	declared map[string][]declaration
	// gaps are the files that could not be examined.
	gaps []lint.Remark
}

func (c *checker) navigate(ctx context.Context, tree lint.Tree) *navigation {
	return &navigation{task: c.newTask(ctx, tree), texts: map[string]*mapper{}, declared: map[string][]declaration{}}
}

// A naming is what navigation knows of a language. Its zero value leaves everything to the server.
type naming struct {
	// syntax tells code from comments and strings.
	syntax *lang.Syntax
	// declares, if set, reports whether a mention in code can be a declaration, given the rest of its line.
	// It spares servers the files that only use a name.
	declares func(before, after string) bool
	// topLevel matches the declarations that need no server, with a keyword and a name. They serve as suggestions.
	topLevel lazy.Pattern
	// amend, if set, corrects the declarations that a server lists.
	amend func(n *navigation, file string, listed []declaration) []declaration
	// home, if set, gives what the declarations of one symbol have in common, besides their name. By default that is their file.
	home func(file, line string) string

	// reserved are the words that name nothing but members, or with strict, nothing at all.
	reserved lang.List
	strict   bool
	// soft are the words that are keywords where another word or a string follows, and names elsewhere.
	soft lang.List
	// plain is set if a rename only ever puts one word for another.
	plain bool
	// linked is set if files that do not depend on each other share their names.
	linked bool
	// foreign are the extensions of files that can use a symbol, but that no server reads.
	foreign lang.List
	// lookup matches what comes before a string that is used as a name.
	lookup lazy.Pattern
	// base matches the name of a base in the head of a class.
	base lazy.Pattern
	// fixed, if set, says why a declaration has to keep its name.
	fixed func(d declaration, header, newName string) string
	// overriding, if set, finds the overriding members that the server does not rename together.
	overriding func(n *navigation, name string) ([]override, error)
	// extending, if set, does the same for types and their bases.
	extending func(n *navigation, name string) ([]override, error)
	// renamedFile, if set, gives the path that a declaration's file must take with a new name, or "".
	renamedFile func(d declaration, newName string) string
}

// own reports whether a file is part of the project, as opposed to a dependency or a build's output.
func (n *navigation) own(file string) bool {
	return filepath.IsLocal(file) && !lang.IsInstalled(file) && lint.HasFolder(n.tree, path.Dir(file)) && lint.Has(n.tree, file)
}

// files lists those of the project that pass a test, less minified ones.
func (n *navigation) files(keep func(file string) bool) []string {
	return lint.Matching(n.tree, n.tree.Folders(), func(file string) bool {
		return keep(file) && !lang.IsInstalled(file) && !strings.HasSuffix(file, ".min.js")
	})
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

// firstGap says why a file could not be examined, if there is one.
func (n *navigation) firstGap() error {
	if len(n.gaps) == 0 {
		return nil
	}
	return errors.New(n.gaps[0].Text)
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
	return slices.Contains(outline.WordOffsets(text[s.at:min(s.at+len(word)+4, len(text))], word), 0)
}

// visit runs work on each of some files, with the file open in its server. A file
// that has no server, or on which work fails, is added to the gaps.
func (n *navigation) visit(files []string, work func(s *server, file string) error) {
	var open []string
	limit := cmp.Or(n.lang.limit, maxVisited)
	for i, file := range files {
		if _, err := n.locate(file); err != nil {
			n.miss(file, err.Error())
		} else if i >= limit {
			n.miss(file, fmt.Sprintf("one call examines at most %d files", limit))
		} else {
			open = append(open, file)
		}
	}
	n.byServer(open, func(r *spec, left []string) {
		err := n.use(n.ctx, r, view{tree: n.tree, disk: n.scan()}, func(s *server) error {
			if err := s.expect(n.ctx, left); err != nil {
				return err
			}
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
	})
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
