package repomap

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/workspace"
)

// A folder is part of the tree that is mapped.
type folder struct {
	path   string
	parent *folder
	subs   []*folder
	files  []*workspace.File
	// aside is set for what is beside the point of the mapped folder, as tests and examples are.
	aside bool
	total int // files in it and below
	// weight says how much of the project's own code is in it and below, and how much that is used.
	weight int
}

// buildTree arranges the files under a folder.
func buildTree(s Scope, rel string) *folder {
	top := &folder{path: rel}
	folders := map[string]*folder{rel: top}
	var at func(dir string) *folder
	at = func(dir string) *folder {
		if folders[dir] == nil {
			parent := at(path.Dir(dir))
			folders[dir] = &folder{path: dir, parent: parent, aside: parent.aside || isAside(path.Base(dir))}
			parent.subs = append(parent.subs, folders[dir])
		}
		return folders[dir]
	}
	for _, f := range s.Snapshot.Files() {
		if !within(f.Path, rel) || s.Hidden(f.Path) {
			continue
		}
		in := at(path.Dir(f.Path))
		in.files = append(in.files, f)
		for up := in; up != nil; up = up.parent {
			up.total++
		}
		if !in.aside && isSource(f.Path) {
			in.gain(2)
		}
	}
	return top
}

func within(name, dir string) bool {
	return dir == "." || len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir)
}

func (f *folder) gain(weight int) {
	for ; f != nil; f = f.parent {
		f.weight += weight
	}
}

// walk visits a folder and all below it.
func (f *folder) walk(visit func(*folder)) {
	visit(f)
	for _, sub := range f.subs {
		sub.walk(visit)
	}
}

// end passes over folders that hold nothing but one folder.
func (f *folder) end() *folder {
	for len(f.files) == 0 && len(f.subs) == 1 {
		f = f.subs[0]
	}
	return f
}

func heavierFirst(a, b *folder) int {
	return cmp.Or(b.weight-a.weight, b.total-a.total, strings.Compare(a.path, b.path))
}

// languages names those that have a tenth of the folder's own source files, the commonest first.
func (f *folder) languages() []string {
	counts, all := map[string]int{}, 0
	f.walk(func(in *folder) {
		for _, file := range in.files {
			if l := lang.Of(file.Path); l.Kind == lang.Code && !l.IsHeader(file.Path) && !in.aside {
				counts[l.Name]++
				all++
			}
		}
	})
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n*10 < all })
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

var asideNames = strings.Fields(`test tests testdata spec specs e2e fixtures mocks snapshots bench benches benchmark benchmarks
	benchsuite fuzz example examples sample samples docs www website vendor third_party third-party node_modules dist generated`)

func isAside(name string) bool {
	return name[0] == '.' || slices.Contains(asideNames, strings.ToLower(strings.Trim(name, "_"))) || strings.HasSuffix(name, ".Tests")
}

var asideMarks = strings.Fields("Benchmark. .min. .pb. _pb2. .gen. .config.")

// isSource reports whether a file is code, and by its name not a test or a program's output.
func isSource(name string) bool {
	base, l := path.Base(name), lang.Of(name)
	return l.Kind == lang.Code && !l.IsTest(base) &&
		!slices.ContainsFunc(asideMarks, func(mark string) bool { return strings.Contains(base, mark) })
}
