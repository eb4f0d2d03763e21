// Package search finds text and file names in a workspace, and words the answer for a model.
//
// A snapshot or a walk lists files, scan counts the matching lines of each in parallel, and only the files
// on the page that was asked for are gone through again to be printed. So memory does not grow with the
// number of matches. An Index spares scan most files and nearly all reading.
//
// No match is an answer and not an error. The text of an error is a whole message for the model.
package search

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/parallel"
	"squiggle/internal/workspace"
)

// A Scope is what one caller may search. Hidden is called from several goroutines.
type Scope struct {
	Snapshot *workspace.Snapshot
	Hidden   func(rel string) bool   // never searched, listed, counted or hinted at
	Show     func(rel string) string // the spelling for the model
}

// Search answers q for the files of s.
func (x *Index) Search(ctx context.Context, s Scope, q Query) (string, error) {
	r, err := compile(q, s.Snapshot.Root())
	if err != nil {
		return "", err
	}
	defer x.startFill()
	return x.searcher(s).answer(ctx, r)
}

// Containing returns the files that hold literal, in path order, whatever their line ends.
// If ctx ends first, it returns those found so far.
func (x *Index) Containing(ctx context.Context, s Scope, literal string) []string {
	return x.Matching(ctx, s, Query{Pattern: literal}, func(string) bool { return true })
}

// Matching is Containing for any query, among some of the files. One that is not valid finds none.
func (x *Index) Matching(ctx context.Context, s Scope, q Query, among func(rel string) bool) (paths []string) {
	from := x.searcher(s)
	r, invalid := compile(q, from.root)
	start, missing := from.locate(r.Path)
	if invalid != nil || missing != nil {
		return nil
	}
	defer x.startFill()
	files, _ := from.gather(ctx, start, from.takesIgnored(r))
	files = slices.DeleteFunc(from.choose(r, files), func(f *file) bool { return !among(f.path) })
	for _, h := range from.scan(ctx, r, files, fullScan).hits {
		paths = append(paths, h.file.path)
	}
	return paths
}

func (x *Index) searcher(s Scope) searcher {
	t, hidden := x.tableOf(s.Snapshot), func(rel string, _ fs.FileMode) bool { return s.Hidden(rel) }
	return searcher{root: s.Snapshot.Root(), listed: t.listed, ignored: t.ignored, gaps: t.gaps, hidden: hidden, show: s.Show}
}

// A Screen says whether to hide a path, given its type bits.
type Screen func(rel string, kind fs.FileMode) bool

// Folder answers q for the files under dir, reading them from disk and keeping nothing.
// q.Path and the arguments of hidden and show are relative to dir.
func Folder(ctx context.Context, dir string, hidden Screen, show func(rel string) string, q Query) (string, error) {
	r, err := compile(q, dir)
	if err != nil {
		return "", err
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	w := walkFolder(ctx, dir, r.Path, hidden)
	s := searcher{root: dir, listed: sortFiles(w.files), hidden: hidden, show: show}
	s.ignored = func(string) []dirEntry { return w.ignored }
	s.gaps = func(string) omissions { return w.omissions }
	return s.answer(ctx, r)
}

// A searcher answers one call, for a folder whose files are either listed or ignored.
// Paths are relative to root, with slashes, and "" is root itself.
type searcher struct {
	root   string
	listed []*file // in path order
	// ignored returns the topmost files and folders under dir that are not listed.
	ignored func(dir string) []dirEntry
	// gaps says what the listing of dir lacks.
	gaps   func(dir string) omissions
	hidden Screen
	show   func(rel string) string
}

func (s searcher) answer(ctx context.Context, r request) (string, error) {
	start, err := s.locate(r.Path)
	if err != nil {
		return "", err
	}
	r.IncludeIgnored = s.takesIgnored(r)
	files, gaps := s.gather(ctx, start, r.IncludeIgnored)
	res := s.scan(ctx, r, s.choose(r, files), fullScan)
	res.add(gaps)
	res.add(s.scanBinaries(ctx, r, res.binaries))
	if err := ctx.Err(); err != nil {
		return "", message.New("the search was stopped before it finished: %w", err).WithHelp("narrow it with path or glob")
	}
	if len(res.hits) == 0 {
		return s.explainMiss(ctx, r, files, res), nil
	}
	return s.print(r, res)
}

// takesIgnored also holds for a path that has only ignored files, since to name it is to ask for them.
func (s searcher) takesIgnored(r request) bool {
	return r.IncludeIgnored || r.Path != "" && len(under(s.listed, r.Path)) == 0
}

// gather returns the files at or under start, in path order.
func (s searcher) gather(ctx context.Context, start dirEntry, withIgnored bool) ([]*file, omissions) {
	files, gaps := under(s.listed, start.path), s.gaps(start.path)
	gaps.nested = slices.DeleteFunc(gaps.nested, func(dir string) bool { return s.hidden(strings.TrimSuffix(dir, "/"), fs.ModeDir) })
	if !withIgnored {
		return files, gaps
	}
	w := walker{root: s.root, named: start.path, hidden: s.hidden, left: maxWalkEntries}
	if len(files) == 0 {
		gaps = omissions{} // this walk meets them again
		w.walk(ctx, start)
	} else {
		w.walk(ctx, s.ignored(start.path)...)
	}
	gaps.add(w.omissions)
	return sortFiles(slices.Concat(files, w.files)), gaps
}

// choose returns those of files that r has to look into. That is most of the work of a selective search.
func (s searcher) choose(r request, files []*file) []*file {
	const partSize = 512
	parts := slices.Collect(slices.Chunk(files, partSize))
	parallel.Each(context.Background(), len(parts), func(i int) {
		var chosen []*file
		for _, f := range parts[i] {
			// The filter goes first: it is the cheapest test, and rules out the most.
			if (r.pattern == nil || !f.link && f.mayMatch(r.pattern)) && r.globs.allow(f.path) && !s.hides(f) {
				chosen = append(chosen, f)
			}
		}
		parts[i] = chosen
	})
	return slices.Concat(parts...)
}

// hides asks only of a listed file, since a walk has left out what is hidden.
func (s searcher) hides(f *file) bool {
	return f.source != nil && s.hidden(f.path, f.source.Mode.Type())
}

func sortFiles(files []*file) []*file {
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return files
}

func onDisk(root, rel string) string { return filepath.Join(root, filepath.FromSlash(rel)) }
