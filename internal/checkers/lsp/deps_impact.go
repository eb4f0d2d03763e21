package lsp

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

// affected gives the files whose diagnostics may differ between base and the indexed tree.
func (x *index) affected(base lint.Tree, changed []string) fileSet {
	s := x.impactOf(base, changed)
	s.markAll(filter(changed, x.included.has)...) // Their changes may have been narrowed to what they break, and not what they mend.
	return s.finish()
}

// impactOf starts to follow the change of some files from base to the indexed tree.
func (x *index) impactOf(base lint.Tree, changed []string) *impact {
	s := x.newImpact()
	for _, file := range changed {
		if x.lang.narrowed != nil {
			if words, ok := x.lang.narrowed(x, base, file); ok {
				s.markUsers(words...)
				continue
			}
		}
		old, now := x.outlineIn(base, file), x.outlineOf(file)
		now = x.withoutKnownGlobals(file, old, now, changed)
		if x.lang.reaches != nil {
			s.markAll(x.lang.reaches(x, base, file, old)...)
		}
		switch {
		case x.lang.reconfigures(base, x.tree, file):
			s.reconfigure(file)
		case !x.lang.isSource(file) || lint.Has(base, file) != lint.Has(x.tree, file):
			s.mark(file, append(outline.ChangedNames(old, now), outline.Everything))
		default:
			s.edited[file] = now.Union(old)
			s.markEdited(file, outline.ChangedNames(old, now))
		}
	}
	return s
}

// withoutKnownGlobals leaves out of a file's outline the new statements that bring in globals
// which an unchanged file of its project brings in already, as each new test's imports do.
func (x *index) withoutKnownGlobals(file string, old, now *outline.File, changed []string) *outline.File {
	familiar := func(d outline.Decl) bool {
		same := func(other outline.Decl) bool { return other.Sum == d.Sum }
		if !slices.Contains(d.Edited, outline.Everywhere) || slices.ContainsFunc(old.Decls, same) {
			return false
		}
		for other, o := range x.outlines {
			if slices.ContainsFunc(o.Decls, same) && !slices.Contains(changed, other) && x.project(other) == x.project(file) {
				return true
			}
		}
		return false
	}
	rest := *now
	rest.Decls = slices.DeleteFunc(slices.Clone(now.Decls), familiar)
	return &rest
}

// dependents gives a file and all that can depend on it.
func (x *index) dependents(file string) fileSet {
	s := x.newImpact()
	if x.lang.isSource(file) {
		s.markAll(file)
	} else if _, err := x.lang.settingsIn(x.tree, file); err != nil {
		s.reconfigure(file)
	}
	return s.finish()
}

// reachedFrom gives some source files, and all that can depend on them.
func (x *index) reachedFrom(files ...string) fileSet {
	s := x.newImpact()
	s.markAll(files...)
	return s.finish()
}

// needsCopy gives the files that would get wrong results if the indexed tree were
// shown as documents over what is on disk. Documents do not configure a
// server, and do not change where an import leads.
func (x *index) needsCopy(onDisk lint.Tree) fileSet {
	s := x.newImpact()
	for _, file := range x.lang.differences(onDisk, x.tree) {
		switch {
		case x.lang.reconfigures(onDisk, x.tree, file):
			s.reconfigure(file)
		case !x.lang.isSource(file), !lint.Has(x.tree, file) && !x.lang.hidesEmpty, !lint.Has(onDisk, file) && !x.lang.findsUnsaved:
			s.markAll(file)
			if x.lang.reaches != nil && x.lang.isSource(file) {
				s.markAll(x.lang.reaches(x, onDisk, file, x.outlineOf(file))...)
			}
		}
	}
	return s.finish()
}

// An impact follows changed names through declarations and imports. A file can
// be affected only if it imports a name that changed, or whose declaration
// mentions one that did.
type impact struct {
	*index
	// edited has outlines to use in place of the index's.
	edited map[string]*outline.File
	// names has the changed names of each file that was reached.
	names map[string]map[string]bool
	// imported has those of them that came from outside the file's own text.
	imported map[string]map[string]bool
	queue    []string
	// spread has the names whose users were marked by their spelling.
	spread map[string]bool
	// narrowing, if set, checks files as they are reached, and knows their signatures.
	narrowing *narrowing
}

func (x *index) newImpact() *impact {
	return &impact{
		index: x, edited: map[string]*outline.File{}, spread: map[string]bool{},
		names: map[string]map[string]bool{}, imported: map[string]map[string]bool{},
	}
}

func (s *impact) markAll(files ...string) {
	for _, file := range files {
		s.mark(file, s.outlineOf(file).AllNames())
	}
}

// reconfigure reaches the files that a configuration governs, and those that import its project.
func (s *impact) reconfigure(config string) {
	s.markAll(s.governed(config)...)
	if s.lang.front != "" && s.lang.isProject(config) {
		s.pass(path.Join(path.Dir(config), s.lang.front), map[string]bool{outline.Everything: true})
	}
}

// mark records that a file is reached, and that some of its names changed.
func (s *impact) mark(file string, names []string) {
	s.markEdited(file, names)
	if grow(s.imported[file], names) {
		s.queue = append(s.queue, file)
	}
}

// markEdited is mark for names that changed in the file's own text.
func (s *impact) markEdited(file string, names []string) {
	if s.names[file] == nil {
		s.names[file], s.imported[file] = map[string]bool{}, map[string]bool{}
	}
	if grow(s.names[file], names) {
		s.queue = append(s.queue, file)
	}
}

func grow(set map[string]bool, names []string) bool {
	before := len(set)
	for _, name := range names {
		set[name] = true
	}
	return len(set) > before
}

// finish follows the change, one distance from it at a time, to its end or until it reaches every file.
// In that case the queue has what is left to follow.
func (s *impact) finish() fileSet {
	for len(s.queue) > 0 {
		files := setOf(s.queue).sorted()
		s.queue = nil
		if s.narrowing != nil {
			s.narrowing.prepare(files)
		}
		for i, file := range files {
			visible := s.visible(file)
			everywhere := visible[outline.Everywhere]
			s.passOn(file, s.narrowed(file, visible))
			if everywhere {
				s.queue = append(s.queue, files[i+1:]...)
				return setOf(slices.AppendSeq(slices.Collect(maps.Keys(s.outlines)), maps.Keys(s.names)))
			}
		}
	}
	return setOf(slices.Collect(maps.Keys(s.names)))
}

// narrowed keeps those of a file's visible names that its signature does not show to be unchanged.
func (s *impact) narrowed(file string, visible map[string]bool) map[string]bool {
	if s.narrowing == nil {
		return visible
	}
	changed := s.narrowing.changed(file, s.imported[file])
	switch {
	case changed == nil || changed[outline.Everything] || changed[outline.Everywhere]:
		return visible
	case visible[outline.Everything]:
		return changed
	}
	maps.DeleteFunc(visible, func(name string, _ bool) bool { return !changed[name] })
	return visible
}

// passOn carries a file's visible names to all that can use them.
func (s *impact) passOn(file string, visible map[string]bool) {
	if s.lang.byName {
		s.passNames(visible)
	} else if len(visible) > 0 {
		s.pass(file, visible)
	}
	for name := range visible {
		if word, ok := strings.CutPrefix(name, outline.Implicit); ok && grow(s.spread, []string{word}) {
			s.markUsers(word)
		}
	}
}

var wordStart = lazy.Regexp(`\B[A-Z]`)

// markUsers reaches the files that spell one of some names, or the tag that markup has for it.
func (s *impact) markUsers(names ...string) {
	for _, name := range names {
		tag := "<" + strings.ToLower(wordStart().ReplaceAllString(name, "-$0"))
		for file, o := range s.outlines {
			if s.included[file] || outline.HasAutoImports(file) {
				continue
			}
			text, _ := s.tree.Read(file)
			if len(outline.WordOffsets(text, name)) == 0 && !bytes.Contains(text, []byte(tag)) {
				continue
			}
			s.mark(file, []string{name})
			if o.Exports == nil {
				s.mark(file, []string{outline.Everything})
			}
		}
	}
}

// visible spreads a file's changed names within it, and gives those that others can see.
func (s *impact) visible(file string) map[string]bool {
	if o := s.edited[file]; o != nil {
		return visibleIn(o, s.names[file])
	}
	return visibleIn(s.outlineOf(file), s.names[file])
}

func visibleIn(o *outline.File, names map[string]bool) map[string]bool {
	for grew := true; grew; {
		grew = false
		for _, d := range o.Decls {
			if names[outline.Everything] || slices.ContainsFunc(d.Uses, func(word string) bool { return names[word] }) {
				grew = grow(names, d.Names) || grew
			}
		}
	}
	visible := maps.Clone(names)
	maps.DeleteFunc(visible, func(name string, _ bool) bool {
		return o.Exports != nil && !o.Exports[name] && name != outline.Everything && name != outline.Everywhere
	})
	return visible
}

// pass carries a file's changed names to its importers.
func (s *impact) pass(file string, names map[string]bool) {
	for _, key := range s.keysOf(file) {
		for importer := range s.importers[key] {
			for _, b := range s.outlines[importer].Imports {
				members, listed := s.outlines[importer].Members[b.Local]
				switch {
				case b.Key != key || importer == file:
				case s.lang.shadows != nil && s.lang.shadows(s.index, importer, file, key):
				case b.Local == "":
					s.mark(importer, slices.Collect(maps.Keys(names)))
				case listed && !names[outline.Everything] && !slices.ContainsFunc(members, func(name string) bool { return names[name] }):
				case b.Remote == "" || names[b.Remote] || names[outline.Everything]:
					s.mark(importer, []string{b.Local})
				}
			}
		}
	}
}
