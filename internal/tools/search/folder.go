package search

import (
	"context"
	"os"
	"path"

	"github.com/git-pkgs/gitignore"
)

// A folder is a tree that was walked for one search, and knows nothing outside that search's path.
type folder struct{ walked walker }

func walkFolder(ctx context.Context, root, named string, hidden Screen) *folder {
	w := walker{root: root, hidden: hidden, named: named, rules: gitignore.New(""), left: maxWalkEntries}
	// Repositories inside a plain folder are what it holds. Inside a repository they are someone else's.
	_, err := os.Lstat(onDisk(root, ".git"))
	w.enter = err != nil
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
	sortFiles(w.files)
	return &folder{w}
}

func (f *folder) files(path string) []*file { return under(f.walked.files, path) }

func (f *folder) ignored(string) []dirEntry { return f.walked.ignored }

func (f *folder) gaps(string) omissions { return f.walked.omissions }
