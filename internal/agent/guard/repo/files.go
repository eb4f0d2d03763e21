package repo

import (
	"os"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
)

// An Entry is a path that differs from the last commit. A deletion is no work, and is not listed.
type Entry struct {
	Path      string // absolute
	Staged    bool   // the index has content that the commit lacks
	Unstaged  bool   // the file has content that the index lacks
	New       bool   // no commit has the file
	Unmerged  bool   // it has a conflict that is not marked as resolved
	Untracked bool
	Ignored   bool
	Folder    bool // an ignored folder or another repository, whose files are not listed
	Popped    bool // the work is not there yet, and comes from a stash that then goes
}

// Status lists what is not committed at or under an absolute path.
func (r *Repo) Status(under string) (entries []Entry) {
	rel, err := filepath.Rel(r.Root, under)
	if err != nil || !filepath.IsLocal(rel) {
		rel = "."
	}
	out := r.git(r.noFilters(), "status", "--porcelain=v1", "-z", "--untracked-files=all", "--ignored=matching",
		"--no-renames", "--ignore-submodules=all", "--", filepath.ToSlash(rel))
	for _, record := range records(out) {
		if len(record) < 4 {
			continue
		}
		x, y := rune(record[0]), rune(record[1])
		e := Entry{Path: r.abs(record[3:]), New: x == '?' || x == 'A' ||
			y == 'A', Untracked: x == '?', Ignored: x == '!', Folder: strings.HasSuffix(record, "/"),
			Staged: strings.ContainsRune("MAT", x), Unstaged: strings.ContainsRune("MAT", y)}
		if conflict := x == 'U' || y == 'U' || x == 'A' && y == 'A'; conflict {
			// Both sides are in commits. Only a resolution is new.
			e.Unmerged, e.Staged, e.Unstaged = true, false, x == y && r.isResolved(e.Path)
		}
		if e.Staged || e.Unstaged || e.Untracked || e.Ignored {
			entries = append(entries, e)
		}
	}
	return entries
}

// smallText is empty for a file that is large or cannot be read, which then counts as work.
func smallText(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<20 {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// Files lists the files of a commit, or of the index if rev is "".
func (r *Repo) Files(rev string) (paths []string) {
	args := []string{"ls-files", "-z"}
	if rev != "" {
		args = []string{"ls-tree", "-r", "-z", "--name-only", rev}
	}
	for _, rel := range records(r.git(nil, args...)) {
		paths = append(paths, r.abs(rel))
	}
	return paths
}

// Ignored keeps those of some absolute paths that an ignore rule covers, tracked or not.
func (r *Repo) Ignored(paths []string) []string {
	out, _ := r.run(strings.Join(paths, "\x00"), nil, // where git fails, nothing counts as ignored
		[]string{"--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z"})
	return records(out)
}

// Submodules lists the folders of those that are checked out.
func (r *Repo) Submodules() (dirs []string) {
	if !fspath.IsFile(r.abs(".gitmodules")) {
		return nil
	}
	for _, record := range records(r.git(nil, "config", "-z", "-f", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)) {
		_, rel, _ := strings.Cut(record, "\n")
		if fspath.Exists(r.abs(rel+"/.git")) && filepath.IsLocal(rel) && r.abs(rel) != r.Root {
			dirs = append(dirs, r.abs(rel))
		}
	}
	return dirs
}

// Tracks reports whether a folder is the root, or has files in the index.
func (r *Repo) Tracks(dir string) bool {
	return dir == r.Root || r.git(nil, "ls-files", "-z", "--", dir) != ""
}
