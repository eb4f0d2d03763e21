package checkers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"squiggle/internal/checkers/golang"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// Equipment is a checker as it stands for the files of one language.
type Equipment struct {
	Language, Checker string
	// Program is what it runs, and Misses what it cannot check as things are, with the remedy.
	Program, Misses string
	// Lack, if not empty, says why it cannot run, with the remedy.
	Lack string
	// Example is one of the files.
	Example string
}

// A locator is a checker that runs a program. It gives none, and no error, for a file that it leaves alone.
type locator interface {
	Locate(tree lint.Tree, file string) (program, misses string, err error)
}

// Equipment lists, by language, the checkers that a tree's files call for. It starts no program.
// One file stands for its kind in each folder, since a folder can have tools of its own.
func (s *Set) Equipment(tree lint.Tree) []Equipment {
	found := map[Equipment]string{}
	for _, folder := range tree.Folders() {
		seen := map[string]bool{}
		for _, f := range tree.List(folder) {
			kind := path.Ext(f.Path)
			if seen[kind] {
				continue
			}
			seen[kind] = true
			for _, c := range s.checkers {
				if e, ok := equipment(c, tree, f.Path); ok {
					found[e] = cmp.Or(found[e], f.Path)
				}
			}
		}
	}
	list := slices.Collect(maps.Keys(found))
	for i, e := range list {
		list[i].Example = found[e]
	}
	slices.SortFunc(list, func(a, b Equipment) int {
		return cmp.Or(cmp.Compare(a.Language, b.Language), cmp.Compare(a.Checker, b.Checker), cmp.Compare(a.Example, b.Example))
	})
	return list
}

func equipment(c lint.Checker, tree lint.Tree, file string) (e Equipment, ok bool) {
	kind := path.Ext(file)
	if kind == "" || !c.Concerns(file) {
		return e, false
	}
	e = Equipment{Language: "*" + kind, Checker: c.Name()}
	if l := lang.Of(file); l.Kind == lang.Code {
		e.Language = l.Name
	}
	var err error
	switch c := c.(type) {
	case locator:
		e.Program, e.Misses, err = c.Locate(tree, file)
	case *golang.Engine:
		if kind != ".go" {
			break
		}
		e.Program, err = c.Command()
		if err != nil {
			err = fmt.Errorf("%w; https://go.dev/dl has it", err)
		}
	case untrusted:
		err = errors.New(c.waiting.Name() + " waits for approval; `squiggle trust` shows its command")
	case unchecked:
		e.Misses = "there is no checker; a [[checker]] or [[server]] in .squiggle.toml adds one"
	}
	if err != nil {
		e.Lack = err.Error()
	}
	return e, e.Program+e.Misses+e.Lack != ""
}
