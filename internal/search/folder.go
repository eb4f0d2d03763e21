package search

import (
	"context"
	"os"

	"github.com/git-pkgs/gitignore"
)

const maxIgnoreFileSize = 1 << 20

// A folder is a tree that was walked for one search, and knows nothing outside that search's path.
type folder struct{ walked walker }

func walkFolder(ctx context.Context, root, path string, hidden func(string) bool) *folder {
	w := walker{root: root, hidden: hidden, named: path, rules: gitignore.New(""), left: maxWalkEntries}
	// Repositories inside a plain folder are what it holds. Inside a repository they are someone else's.
	_, err := os.Lstat(onDisk(root, ".git"))
	w.enter = err != nil
	l := loader{root: root}
	if text, _, err := l.read(".git/info/exclude", maxIgnoreFileSize, nil); err == nil {
		w.rules.AddPatterns(text, "")
	}
	for i, c := range path {
		if i == 0 || c == '/' {
			w.loadRules(path[:i])
		}
	}
	if start, err := lstat(root, path); err == nil {
		w.walk(ctx, start)
	}
	sortFiles(w.files)
	return &folder{w}
}

func (f *folder) files(path string) []*file { return under(f.walked.files, path) }

func (f *folder) ignored(context.Context, string) []dirEntry { return f.walked.ignored }

func (f *folder) gaps() omissions { return f.walked.omissions }
