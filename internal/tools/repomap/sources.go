package repomap

import (
	"cmp"
	"context"
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"squiggle/internal/generated"
	"squiggle/internal/lang"
	"squiggle/internal/parallel"
	"squiggle/internal/workspace"
)

// Limits on the source that is read for one map. Past them, a fixed sample is read.
const (
	maxSourceBytes = 16 << 20
	maxSourceFiles = 5000
)

// A symbol is a declaration at the top of a file.
type symbol struct {
	name, kind, file string
	line             int
	uses             int // other files that mention it
}

func mostUsedFirst(a, b *symbol) int {
	return cmp.Or(b.uses-a.uses, strings.Compare(a.file, b.file), a.line-b.line, strings.Compare(a.name, b.name))
}

// A reference is a name in a space: a Go package's folder, or else a family of languages.
type reference struct{ space, name string }

// facts are what one source file says.
type facts struct {
	path     string
	space    string // of what it declares
	declares []*symbol
	mentions map[reference]bool
	starts   bool // a program starts in it
}

// sources is what the source files say about the mapped folder.
type sources struct {
	ranked    []*symbol // those that are used
	byFile    map[string][]*symbol
	starts    []string
	read, all int // files
}

func (s *sources) uses(file string) (n int) {
	for _, sym := range s.byFile[file] {
		n += sym.uses
	}
	return n
}

func (s *sources) declaredIn(file string) (names []string) {
	seen := map[string]bool{}
	for _, sym := range s.byFile[file] {
		if !seen[sym.name] {
			seen[sym.name], names = true, append(names, sym.name)
		}
	}
	return names
}

// readSources counts the uses, anywhere in the workspace, of what is declared under a folder. The folders gain weight by them.
func readSources(ctx context.Context, s Scope, top *folder) *sources {
	inside, outside := sourceFiles(s, top)
	read := sample(maxSourceBytes, inside, outside)
	r := reader{s, top.path, modulesOf(s)}
	all := r.readAll(ctx, read)
	uses := map[reference]int{}
	for _, f := range all {
		for ref := range f.mentions {
			uses[ref]++
		}
	}
	all = append(all, r.readAll(ctx, sample(maxSourceBytes/4, unreadPackages(inside, read, uses)))...)

	found := &sources{byFile: map[string][]*symbol{}, read: len(read), all: len(inside) + len(outside)}
	found.tally(top.path, all, uses)
	top.walk(func(f *folder) {
		for _, file := range f.files {
			f.gain(found.uses(file.Path) / 4)
		}
	})
	return found
}

// sourceFiles gives the project's own code under a folder, and that elsewhere which could use it.
func sourceFiles(s Scope, top *folder) (inside, outside []*workspace.File) {
	families := map[lang.Family]bool{}
	top.walk(func(in *folder) {
		for _, f := range in.files {
			if !in.aside && isReadable(f) {
				inside, families[lang.Of(f.Path).Family] = append(inside, f), true
			}
		}
	})
	for _, f := range s.Snapshot.Files() {
		if len(inside) > 0 && !within(f.Path, top.path) && isReadable(f) && families[lang.Of(f.Path).Family] &&
			!slices.ContainsFunc(strings.Split(f.Path, "/"), isAside) && !s.Hidden(f.Path) {
			outside = append(outside, f)
		}
	}
	return inside, outside
}

// isReadable reports whether declarations and uses can be taken from a file.
func isReadable(f *workspace.File) bool {
	return isSource(f.Path) && f.Size <= maxFile && (lang.Go.Has(f.Path) || lang.Of(f.Path).Outline != nil)
}

// sample takes files from each list in turn until a limit is met, scattered over the folders by a hash of their paths.
func sample(bytes int64, lists ...[]*workspace.File) (chosen []*workspace.File) {
	for _, list := range lists {
		hashes := make(map[*workspace.File]uint32, len(list))
		for _, f := range list {
			hashes[f] = crc32.ChecksumIEEE([]byte(f.Path))
		}
		byHash := func(a, b *workspace.File) int { return cmp.Compare(hashes[a], hashes[b]) }
		for _, f := range slices.SortedStableFunc(slices.Values(list), byHash) {
			bytes -= f.Size
			if bytes < 0 || len(chosen) == maxSourceFiles {
				return chosen
			}
			chosen = append(chosen, f)
		}
	}
	return chosen
}

// A reader takes the facts from files, for the map of one folder.
type reader struct {
	Scope
	top     string
	modules modules
}

func (r reader) readAll(ctx context.Context, files []*workspace.File) []facts {
	all := make([]facts, len(files))
	parallel.Each(ctx, len(files), func(i int) {
		name := files[i].Path
		switch text := r.text(name); {
		case generated.Marked([]byte(text[:min(len(text), 2<<10)])):
		case path.Ext(name) == ".go":
			all[i] = r.readGo(name, text)
		default:
			all[i] = scan(name, text)
		}
	})
	return all
}

// tally gives each symbol its uses. Outside Go, a name that several files declare could be any of them, and counts for none.
func (s *sources) tally(top string, all []facts, uses map[reference]int) {
	slices.SortFunc(all, func(a, b facts) int { return strings.Compare(a.path, b.path) })
	owners, shared := map[reference]*symbol{}, map[reference]bool{}
	for _, f := range all {
		for _, sym := range f.declares {
			if ref := (reference{f.space, sym.name}); owners[ref] == nil {
				owners[ref] = sym
			} else if owners[ref].file != f.path && path.Ext(f.path) != ".go" { // where it is the same thing for another platform
				shared[ref] = true
			}
		}
		if f.path != "" && within(f.path, top) {
			s.byFile[f.path] = f.declares
			if f.starts {
				s.starts = append(s.starts, f.path)
			}
		}
	}
	for ref, sym := range owners {
		if uses[ref] > 0 && !shared[ref] && within(sym.file, top) {
			sym.uses, s.ranked = uses[ref], append(s.ranked, sym)
		}
	}
	slices.SortFunc(s.ranked, mostUsedFirst)
	for _, list := range s.byFile {
		slices.SortFunc(list, mostUsedFirst)
	}
}
