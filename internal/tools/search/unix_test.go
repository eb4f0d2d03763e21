//go:build unix

package search

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"squiggle/internal/testenv"
)

func TestLinksAndPipesAreNotOpened(t *testing.T) {
	outside := testenv.Project(t, map[string]string{"b.txt": "needle\n"})
	root := testenv.Project(t, map[string]string{".gitignore": "gen/\n", "a.txt": "needle\n", "gen/c.txt": ""})
	for _, dir := range []string{root, filepath.Join(root, "gen")} {
		if err := errors.Join(
			os.Symlink(filepath.Join(root, "a.txt"), filepath.Join(dir, "link.txt")),
			os.Symlink(outside, filepath.Join(dir, "away")),
			syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644),
		); err != nil {
			t.Fatal(err)
		}
	}
	indexes := []*project{follow(t, root, 0)}
	says(t, ask(t, root, indexes, Query{Pattern: "needle", IncludeIgnored: true}), "1 matching line in 1 file\na.txt:1")
	says(t, ask(t, root, indexes, Query{Glob: "link*"}), "link.txt")
	says(t, ask(t, root, indexes, Query{Pattern: "needle", Path: "pipe"}), "error: pipe is neither a folder nor a regular file")
}

func TestAnUnreadableFileIsAnnounced(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read anything")
	}
	root := testenv.Project(t, map[string]string{"a.txt": "needle\n"})
	if err := os.Chmod(filepath.Join(root, "a.txt"), 0); err != nil {
		t.Fatal(err)
	}
	says(t, ask(t, root, []*project{follow(t, root, 0)}, Query{Pattern: "needle"}), "not searched, being unreadable: a.txt")
}
