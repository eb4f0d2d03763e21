package access

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"squiggle/internal/fspath"
)

// maxLinks is Linux's own limit on the links in one path.
const maxLinks = 40

var errLoop = errors.New("its links form a loop")

// unlink resolves a clean absolute path one link at a time, and returns each
// form that it takes: the given one first and the real one last, each in its stored spelling. What does not
// exist stays as it is, so a dangling link leads to where a write would land.
func unlink(path string) ([]string, error) {
	forms := []string{path}
	for len(forms) <= maxLinks {
		link, err := firstLink(path)
		if link == "" {
			forms[len(forms)-1] = fspath.Stored(path)
			return forms, err
		}
		target, err := os.Readlink(link)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(link) + string(filepath.Separator) + target
		}
		forms[len(forms)-1] = fspath.Stored(link) + path[len(link):]
		path = filepath.Join(climb(target), path[len(link):])
		forms = append(forms, path)
	}
	return nil, errLoop
}

// climb resolves the part of a link's target up to its last "..", which the
// system applies after any links before it and not by dropping a name.
func climb(target string) string {
	const up = string(filepath.Separator) + ".." + string(filepath.Separator)
	target += string(filepath.Separator)
	if i := strings.LastIndex(target, up); i >= 0 {
		if above, err := filepath.EvalSymlinks(target[:i+len(up)]); err == nil {
			return filepath.Join(above, target[i+len(up):])
		}
	}
	return target
}

// firstLink returns the shortest part of a path that is a link, or "".
func firstLink(path string) (string, error) {
	for end := len(filepath.VolumeName(path)) + 2; end <= len(path); end++ {
		if end < len(path) && !os.IsPathSeparator(path[end]) {
			continue
		}
		info, err := os.Lstat(path[:end])
		switch {
		case fspath.IsAbsent(err):
			return "", nil
		case err != nil:
			return "", errors.Unwrap(err)
		case info.Mode()&fs.ModeSymlink != 0:
			return path[:end], nil
		}
	}
	return "", nil
}

// resolved returns a path's real form, or the path itself if it has none.
func resolved(path string) string {
	path = filepath.Clean(path)
	if forms, err := unlink(path); err == nil {
		return forms[len(forms)-1]
	}
	return path
}

// fold gives a path the form in which rules see it: slashes, none at the end,
// and one case and Unicode form, since the host ignores case on every system.
func fold(path string) string {
	return foldText(strings.TrimSuffix(filepath.ToSlash(path), "/"))
}

func foldText(text string) string { return norm.NFC.String(strings.ToLower(text)) }

// bothForms returns the paths as given and as resolved, each once.
func bothForms(paths ...string) []string {
	var forms []string
	for _, path := range paths {
		forms = append(forms, filepath.Clean(path), resolved(path))
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// topOf splits an absolute pattern at the top of its file system. On Windows the host writes C:\x as /c/x.
func topOf(pattern string) (top, rest string) {
	first, below, _ := strings.Cut(pattern[1:], "/")
	if drive := strings.TrimSuffix(first, ":"); runtime.GOOS == "windows" && len(drive) == 1 && drive != "*" {
		return drive + `:\`, "/" + below
	}
	return string(filepath.Separator), pattern
}

// holds reports whether a folded path is dir or lies under it. "" holds every drive.
func holds(dir, folded string) bool { return dir == "" || strings.HasPrefix(folded+"/", dir+"/") }
