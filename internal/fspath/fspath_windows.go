package fspath

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Native gives a path as this system writes it: with a capital drive letter, and without the prefix for long
// paths. Git Bash and Cygwin have their own names for drives and for the temporary folder. The path is not cleaned.
func Native(path string) string {
	if rest, ok := strings.CutPrefix(path, `\\?\UNC\`); ok {
		return `\\` + rest
	}
	if rest, ok := strings.CutPrefix(path, `\\?\`); ok && hasDrive(rest) {
		path = rest
	}
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(path, "/cygdrive"), "/"); ok {
		if first, below, _ := strings.Cut(rest, "/"); first == "tmp" {
			path = os.TempDir() + `\` + filepath.FromSlash(below)
		} else if len(first) == 1 && hasDrive(first+":") {
			path = first + `:\` + filepath.FromSlash(below)
		}
	}
	if hasDrive(path) {
		return strings.ToUpper(path[:1]) + path[1:]
	}
	return path
}

func hasDrive(path string) bool {
	return len(path) > 1 && path[1] == ':' && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z'
}

// StoredName is Stored for the last name of a path alone.
func StoredName(dir, name string) string {
	if file, stream, _ := strings.Cut(name, "::"); strings.EqualFold(stream, "$DATA") { // which is the file itself
		name = file
	}
	pattern, err := syscall.UTF16PtrFromString(filepath.Join(dir, name))
	if err != nil || strings.ContainsAny(name, `*?<>"`) || name == "." || name == ".." {
		return name
	}
	var found syscall.Win32finddata
	search, err := syscall.FindFirstFile(pattern, &found)
	if err != nil {
		return name
	}
	_ = syscall.FindClose(search)
	return syscall.UTF16ToString(found.FileName[:])
}

// runtimePath is in the user's profile, which Windows keeps private.
func runtimePath() string {
	home, err := os.UserHomeDir()
	if err != nil {
		home = os.TempDir()
	}
	return filepath.Join(home, "AppData", "Local", "squiggle", "run")
}

func makePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }
