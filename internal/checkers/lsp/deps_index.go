package lsp

import (
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"

	"squiggle/lint"
)

type fileSet map[string]bool

func setOf(files []string) fileSet {
	set := fileSet{}
	for _, file := range files {
		set[file] = true
	}
	return set
}

func (s fileSet) has(file string) bool { return s[file] }

func (s fileSet) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// An index knows who imports what in one tree, and moves from tree to tree at the cost of their difference.
type index struct {
	lang *language
	tree lint.Tree

	outlines  map[string]*outline.File
	importers map[string]fileSet
	// configs has the settings of each file that has any. Those of a malformed one are empty.
	configs map[string]string
	keys    func(file string) []string
	// included has the ignored files that are indexed too, and edited all that changed since the first tree.
	included fileSet
	edited   fileSet
	// searched has the generated files among which the imported ones were last sought. It is nil once there is a new import.
	searched map[string]stamp
	// These are for TypeScript; see compareWithBuild, noteMoves and reviewSchemas.
	settled, schemas fileSet
	moves            map[string]move
	// modules is for Python; see indexModule.
	modules map[string]map[string]bool
}

func newIndex(l *language) *index {
	return &index{
		lang: l, outlines: map[string]*outline.File{}, importers: map[string]fileSet{},
		configs: map[string]string{}, modules: map[string]map[string]bool{}, edited: fileSet{}, settled: fileSet{},
		included: fileSet{}, schemas: fileSet{}, moves: map[string]move{},
	}
}

// move makes this the index of a tree.
func (x *index) move(tree lint.Tree) {
	var files []string
	if x.tree != nil {
		files = x.lang.differences(x.tree, tree)
		own := func(file string) bool {
			return lint.HasFolder(tree, path.Dir(file)) || lint.HasFolder(x.tree, path.Dir(file))
		}
		grow(x.edited, filter(filter(files, x.lang.isSource), own))
	} else {
		files = lint.Matching(tree, tree.Folders(), x.lang.concerns)
	}
	x.tree = tree
	for _, file := range files {
		if x.included[file] || lint.HasFolder(tree, path.Dir(file)) || !lint.Has(tree, file) {
			x.update(file)
		}
	}
}

func (x *index) update(file string) {
	switch {
	case !x.lang.isSource(file):
		x.keys = nil
		delete(x.configs, file)
		if settings, err := x.lang.settingsIn(x.tree, file); settings != "" || err != nil && lint.Has(x.tree, file) {
			x.configs[file] = settings
		}
	case !lint.Has(x.tree, file):
		x.put(file, nil)
	default:
		x.put(file, x.outlineIn(x.tree, file))
		if x.lang.indexed != nil {
			x.lang.indexed(x, file)
		}
	}
}

// put replaces a file's outline, or with nil removes it.
func (x *index) put(file string, o *outline.File) {
	if old := x.outlines[file]; old != nil {
		for _, b := range old.Imports {
			delete(x.importers[b.Key], file)
		}
		delete(x.outlines, file)
	}
	if o == nil {
		return
	}
	x.outlines[file] = o
	for _, b := range o.Imports {
		if x.importers[b.Key] == nil {
			x.importers[b.Key], x.searched = fileSet{}, nil
		}
		x.importers[b.Key][file] = true
	}
}

// outlineIn reads a file's outline. What is absent, unreadable or no source has an empty one.
func (x *index) outlineIn(tree lint.Tree, file string) *outline.File {
	if x.lang.isSource(file) {
		if text, err := tree.Read(file); err == nil {
			return x.lang.outline(file, text)
		}
	}
	return &outline.File{}
}

func (x *index) outlineOf(file string) *outline.File {
	if o := x.outlines[file]; o != nil {
		return o
	}
	return x.outlineIn(x.tree, file)
}

func (x *index) keysOf(file string) []string {
	if x.lang.keys == nil {
		return nil
	}
	if x.keys == nil {
		x.keys = x.lang.keys(x.tree, slices.Sorted(maps.Keys(x.configs)))
	}
	return x.keys(file)
}

// governed lists the source files that a configuration applies to: those under
// a project file, or else those of the configurations that extend or refer to it. A build tool's inputs may apply to any.
func (x *index) governed(config string) (files []string) {
	seen := fileSet{config: true}
	for queue := []string{config}; len(queue) > 0; queue = queue[1:] {
		before := len(files)
		for file := range x.outlines {
			if x.lang.isProject(queue[0]) && within(path.Dir(queue[0]), file) || x.lang.byName && !x.lang.isProject(config) {
				files = append(files, file)
			}
		}
		if len(files) > before {
			continue
		}
		name := path.Base(queue[0])
		for other, settings := range x.configs {
			if !seen[other] && (strings.Contains(settings, name) ||
				strings.Contains(settings, "/"+strings.TrimSuffix(name, path.Ext(name))+`"`)) {
				seen[other], queue = true, append(queue, other)
			}
		}
	}
	return files
}

// project gives the project file that is nearest to a file, or "".
func (x *index) project(file string) string {
	f, _ := lint.Nearest(x.tree, path.Dir(file), x.lang.projects...)
	return f.Path
}
