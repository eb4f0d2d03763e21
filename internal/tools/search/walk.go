package search

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"squiggle/internal/fspath"
	"squiggle/internal/parallel"
)

const (
	maxWalkEntries    = 500_000 // files and folders that one search looks at on disk
	walkBatch         = 64      // folders that are read side by side
	maxIgnoreFileSize = 1 << 20
)

// A dirEntry is a file or folder on disk.
type dirEntry struct {
	path string
	kind fs.FileMode // type bits only
}

// A walker gathers the files under some folders, breadth first, so that a walk that is cut short
// has at least seen the top. It follows no links and never enters .git.
type walker struct {
	root   string
	hidden Screen
	named  string             // was asked for by name, and is entered even if it is a repository
	enter  bool               // whether to enter other repositories too
	rules  *gitignore.Matcher // nil to ignore nothing
	left   int                // entries that may still be read

	files   []*file
	ignored []dirEntry
	omissions
}

func (w *walker) walk(ctx context.Context, tops ...dirEntry) {
	for queue := w.take(tops); len(queue) > 0; {
		batch := queue[:min(len(queue), walkBatch)]
		queue = queue[len(batch):]
		entries, errs := make([][]dirEntry, len(batch)), make([]error, len(batch))
		if w.left > 0 {
			parallel.Each(ctx, len(batch), func(i int) { entries[i], errs[i] = readDir(w.root, batch[i], w.left+1) })
		}
		for i, dir := range batch {
			if w.left <= 0 || ctx.Err() != nil {
				w.partial = true
				return
			}
			queue = append(queue, w.take(w.open(dir, entries[i], errs[i]))...)
		}
	}
}

// take sorts entries into files and what is ignored, and returns the folders to enter.
func (w *walker) take(entries []dirEntry) (dirs []string) {
	for _, e := range entries {
		switch {
		case e.path != "" && w.hidden(e.path, e.kind):
		case w.rules != nil && e.path != w.named && w.rules.MatchPath(e.path, e.kind.IsDir()):
			w.ignored = append(w.ignored, e)
		case e.kind.IsRegular() || e.kind == fs.ModeSymlink:
			w.files = append(w.files, &file{path: e.path, link: e.kind == fs.ModeSymlink})
		case e.kind.IsDir():
			dirs = append(dirs, e.path)
		}
	}
	return dirs
}

// open returns what there is to walk in dir, given what readDir did.
func (w *walker) open(dir string, entries []dirEntry, err error) []dirEntry {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.unreadable = append(w.unreadable, dir+"/")
	}
	w.partial = w.partial || len(entries) > w.left
	w.left -= len(entries)
	if slices.ContainsFunc(entries, isGit) && dir != w.named && !w.enter {
		w.nested = append(w.nested, dir+"/")
		return nil
	}
	if w.rules != nil && slices.ContainsFunc(entries, isIgnoreFile) {
		w.loadRules(path.Join(dir, ".gitignore"), dir)
	}
	return slices.DeleteFunc(entries, isGit)
}

// loadRules adds the rules in the file name, if there is one, for what lies under dir.
func (w *walker) loadRules(name, dir string) {
	l := loader{root: w.root, limit: maxIgnoreFileSize}
	defer l.close()
	if r, err := l.read(name, nil); err == nil {
		w.rules.AddPatterns(r.raw, dir)
	}
}

func isGit(e dirEntry) bool { return strings.EqualFold(path.Base(e.path), ".git") }

func isIgnoreFile(e dirEntry) bool { return strings.EqualFold(path.Base(e.path), ".gitignore") }

// readDir returns up to most entries of dir, in order.
func readDir(root, dir string, most int) (entries []dirEntry, err error) {
	f, err := os.OpenFile(onDisk(root, dir), openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	found, err := f.ReadDir(most)
	for _, e := range found {
		entries = append(entries, dirEntry{path.Join(dir, e.Name()), e.Type()})
	}
	slices.SortFunc(entries, func(a, b dirEntry) int { return strings.Compare(a.path, b.path) })
	if errors.Is(err, io.EOF) {
		return entries, nil
	}
	return entries, err
}

// walkFolder walks the named path of a folder that no snapshot lists, under its ignore rules.
func walkFolder(ctx context.Context, root, named string, hidden Screen) *walker {
	w := &walker{root: root, hidden: hidden, named: named, rules: gitignore.New(""), left: maxWalkEntries}
	// Repositories inside a plain folder are what it holds. Inside a repository they are someone else's.
	w.enter = !fspath.Exists(onDisk(root, ".git"))
	w.loadRules(".git/info/exclude", "")
	start, err := lstat(root, named)
	if err != nil { // then walk only for a path to suggest
		start, w.named, w.left = dirEntry{kind: os.ModeDir}, "", hintEntries
	}
	for i, c := range start.path {
		if i == 0 || c == '/' {
			w.loadRules(path.Join(named[:i], ".gitignore"), named[:i])
		}
	}
	w.walk(ctx, start)
	return w
}
