package checkers

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// A Status is a checker as it stands for some files.
type Status struct {
	// Language names their languages, with commas between.
	Language, Checker string
	// Program is what it runs.
	Program string
	// Blocked says why it cannot run, and Gap what it cannot check as things are. Either may be zero.
	Blocked, Gap lint.Missing
	// Optional is set if nothing goes unchecked, or is said, for want of it.
	Optional bool
	// Installable is its declaration, if its program is missing and there are packages of that.
	Installable *declared.Tool
	// Example is one of the files, of the commonest language.
	Example string
}

// A locator is a checker that runs a program. It gives none, and no error, for a file that it leaves alone.
type locator interface {
	Locate(tree lint.Tree, file string) (program string, gap lint.Missing, err error)
}

// Statuses lists the checkers that a tree's files call for, each once for each way in which it stands. It starts no program.
// One file stands for its kind in each folder, since a folder can have tools of its own.
func (s *Set) Statuses(tree lint.Tree) (list []Status) {
	tools := toolsOf(config.Builtin())
	maps.Copy(tools, toolsOf(s.settings))
	found := map[Status]map[string][]string{} // files by language
	for _, folder := range tree.Folders() {
		seen := map[string]bool{"": true}
		for _, f := range tree.List(folder) {
			if seen[path.Ext(f.Path)] {
				continue
			}
			seen[path.Ext(f.Path)] = true
			for _, c := range s.checkers {
				e, ok := statusOf(c, tree, f.Path)
				if d := tools[c.Name()]; d != nil {
					e, ok = s.withDeclaration(e, ok, d, tree, f.Path)
				}
				if !ok {
					continue
				}
				if found[e] == nil {
					found[e] = map[string][]string{}
				}
				name := cmp.Or(lang.Of(f.Path).Name, "*"+path.Ext(f.Path))
				found[e][name] = append(found[e][name], f.Path)
			}
		}
	}
	for e, files := range found {
		names := slices.Sorted(maps.Keys(files))
		e.Language = strings.Join(names, ", ")
		e.Example = files[slices.MaxFunc(names, func(a, b string) int { return len(files[a]) - len(files[b]) })][0]
		list = append(list, e)
	}
	slices.SortFunc(list, func(a, b Status) int {
		return cmp.Or(cmp.Compare(a.Language, b.Language), cmp.Compare(a.Checker, b.Checker), cmp.Compare(a.Example, b.Example))
	})
	return list
}

// withDeclaration adds how to install a missing program, and gives a status to the tools that keep quiet about it:
// optional ones, and servers that only find symbols.
func (s *Set) withDeclaration(e Status, ok bool, d *declared.Tool, tree lint.Tree, file string) (Status, bool) {
	quiet := !ok && (d.Optional || d.SymbolsOnly) && d.Checks(file) && !lang.IsInstalled(file)
	if !quiet && e.Blocked.Text == "" {
		return e, ok
	}
	dir, applies := d.Project(tree, file)
	program, installed := s.Site().Find(dir, d.Command[0])
	if quiet {
		e, ok = Status{Checker: d.Name, Program: program, Optional: !installed}, applies
	}
	if quiet && !installed {
		e.Blocked = d.Missing()
	}
	if !installed && len(d.Packages) > 0 {
		e.Installable = d
	}
	return e, ok
}

func statusOf(c lint.Checker, tree lint.Tree, file string) (e Status, ok bool) {
	if !c.Concerns(file) {
		return e, false
	}
	e.Checker = c.Name()
	var err error
	switch c := c.(type) {
	case locator:
		e.Program, e.Gap, err = c.Locate(tree, file)
	case *golang.Engine:
		if !lang.Go.Has(file) {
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
