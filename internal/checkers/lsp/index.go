package lsp

import (
	"maps"
	"path"
	"slices"
	"strings"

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

	outlines  map[string]*outline
	importers map[string]fileSet
	// configs has the settings of each file that has any. Those of a malformed one are empty.
	configs map[string]string
	keys    func(file string) []string
	// modules has the names of the source files and folders that are within no Python package, in any tree so far.
	// Each has the folders that hold it, and whether it is a file or a package there, as opposed to a plain folder.
	modules map[string]map[string]bool
}

func newIndex(l *language) *index {
	return &index{lang: l, outlines: map[string]*outline{}, importers: map[string]fileSet{}, configs: map[string]string{}, modules: map[string]map[string]bool{}}
}

// move makes this the index of a tree.
func (x *index) move(tree lint.Tree) {
	var files []string
	if x.tree != nil {
		files = x.lang.differences(x.tree, tree)
	} else {
		for _, folder := range tree.Folders() {
			for _, f := range tree.List(folder) {
				if x.lang.concerns(f.Path) {
					files = append(files, f.Path)
				}
			}
		}
	}
	x.tree = tree
	for _, file := range files {
		if x.lang.isSource(file) {
			x.update(file)
			continue
		}
		x.keys = nil
		delete(x.configs, file)
		if settings, err := x.lang.settingsIn(tree, file); settings != "" || err != nil && has(tree, file) {
			x.configs[file] = settings
		}
	}
}

func (x *index) update(file string) {
	if old := x.outlines[file]; old != nil {
		for _, b := range old.imports {
			delete(x.importers[b.key], file)
		}
		delete(x.outlines, file)
	}
	if !has(x.tree, file) {
		return
	}
	x.outlines[file] = x.outlineIn(x.tree, file)
	for _, b := range x.outlines[file].imports {
		if x.importers[b.key] == nil {
			x.importers[b.key] = fileSet{}
		}
		x.importers[b.key][file] = true
	}
	for _, name := range upward(stem(file)) {
		folder, base := path.Dir(name), path.Base(name)
		if folder != "." && has(x.tree, path.Join(folder, "__init__.py")) {
			continue
		}
		if x.modules[base] == nil {
			x.modules[base] = map[string]bool{}
		}
		x.modules[base][folder] = x.modules[base][folder] || name == stem(file) || has(x.tree, path.Join(name, "__init__.py"))
	}
}

// outlineIn reads a file's outline. What is absent, unreadable or no source has an empty one.
func (x *index) outlineIn(tree lint.Tree, file string) *outline {
	if x.lang.isSource(file) {
		if text, err := tree.Read(file); err == nil {
			return x.lang.outline(file, text)
		}
	}
	return &outline{}
}

func (x *index) outlineOf(file string) *outline {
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
// a project file, or else those of the configurations that extend or refer to it.
func (x *index) governed(config string) (files []string) {
	seen := fileSet{config: true}
	for queue := []string{config}; len(queue) > 0; queue = queue[1:] {
		before := len(files)
		for file := range x.outlines {
			if x.lang.isProject(queue[0]) && within(path.Dir(queue[0]), file) {
				files = append(files, file)
			}
		}
		if len(files) > before {
			continue
		}
		name := path.Base(queue[0])
		for other, settings := range x.configs {
			if !seen[other] && (strings.Contains(settings, name) || strings.Contains(settings, "/"+strings.TrimSuffix(name, path.Ext(name))+`"`)) {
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

// neighbours lists a few of a file's dependents, each from another area, since a configuration
// may include one area and not the next. Those that no configuration is above are of no use.
func (x *index) neighbours(file string) (files []string) {
	own, seen := x.area(file), fileSet{}
	var nearby []string
	for _, other := range x.dependents(file).sorted() {
		area := x.area(other)
		if other == file || area == "" || seen[area] {
			continue
		}
		if seen[area] = true; area == own {
			nearby = []string{other}
		} else if len(files) < 3 {
			files = append(files, other)
		}
	}
	return append(files, nearby...)
}

// area gives the entry that holds a file in the folder of the nearest configuration, or "".
func (x *index) area(file string) string {
	_, entry := configuredEntry(x.tree, file, "tsconfig.json", "jsconfig.json")
	return entry
}
