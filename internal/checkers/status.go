package checkers

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// A Status is a checker as it stands for the files of one language.
type Status struct {
	Language, Checker string
	// Program is what it runs.
	Program string
	// Blocked says why it cannot run, and Gap what it cannot check as things are. Either may be zero.
	Blocked, Gap lint.Missing
	// Example is one of the files.
	Example string
}

// A locator is a checker that runs a program. It gives none, and no error, for a file that it leaves alone.
type locator interface {
	Locate(tree lint.Tree, file string) (program string, gap lint.Missing, err error)
}

// Statuses lists, by language, the checkers that a tree's files call for. It starts no program.
// One file stands for its kind in each folder, since a folder can have tools of its own.
func (s *Set) Statuses(tree lint.Tree) []Status {
	found := map[Status]string{}
	for _, folder := range tree.Folders() {
		seen := map[string]bool{}
		for _, f := range tree.List(folder) {
			kind := path.Ext(f.Path)
			if seen[kind] {
				continue
			}
			seen[kind] = true
			for _, c := range s.checkers {
				if e, ok := statusOf(c, tree, f.Path); ok {
					found[e] = cmp.Or(found[e], f.Path)
				}
			}
		}
	}
	list := slices.Collect(maps.Keys(found))
	for i, e := range list {
		list[i].Example = found[e]
	}
	slices.SortFunc(list, func(a, b Status) int {
		return cmp.Or(cmp.Compare(a.Language, b.Language), cmp.Compare(a.Checker, b.Checker), cmp.Compare(a.Example, b.Example))
	})
	return list
}

func statusOf(c lint.Checker, tree lint.Tree, file string) (e Status, ok bool) {
	kind := path.Ext(file)
	if kind == "" || !c.Concerns(file) {
		return e, false
	}
	e = Status{Language: "*" + kind, Checker: c.Name()}
	if l := lang.Of(file); l.Kind == lang.Code {
		e.Language = l.Name
	}
	var err error
	switch c := c.(type) {
	case locator:
		e.Program, e.Gap, err = c.Locate(tree, file)
	case *golang.Engine:
		if kind != ".go" {
			break
		}
		e.Program, err = c.Command()
		if err != nil {
			err = lint.Missing{Text: err.Error(), Help: builtinTools()[c.Name()].Install}
		}
	case untrusted:
		err = lint.Missing{Text: c.waiting.Name() + " waits for approval", Help: "`squiggle trust` shows its command"}
	case unchecked:
		if lang.Of(file).Kind != lang.Code || rules.Parses(file, nil) || c.isTaken(tree, file) {
			break
		}
		e.Gap = lint.Missing{Text: "there is no checker", Help: "a [[checker]] or [[server]] in .squiggle.toml adds one"}
	}
	if err != nil && !errors.As(err, &e.Blocked) {
		e.Blocked.Text = err.Error()
	}
	return e, e.Program+e.Gap.Text+e.Blocked.Text != ""
}
