//go:build unix

package fspath

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

// Native gives a path as this system writes it. Only Windows has other ways.
func Native(path string) string { return path }

// StoredName is Stored for the last name of a path alone. The folder is read only if it may list the name otherwise.
func StoredName(dir, name string) string {
	path := filepath.Join(dir, name)
	if !mayFold(dir, name) || knownToBeStored(path) {
		return name
	}
	info, err := os.Lstat(path)
	if err != nil {
		return name
	}
	names := list(dir)
	if slices.Contains(names, name) {
		return name
	}
	for _, listed := range names {
		if !strings.EqualFold(listed, name) && isASCII(listed) {
			continue
		}
		if other, err := os.Lstat(filepath.Join(dir, listed)); err == nil && os.SameFile(info, other) {
			return listed
		}
	}
	return name
}

// mayFold tries a name in the opposite case. That says nothing of a name with no such letters,
// or of Unicode forms on macOS, which ignores them even where it heeds case.
func mayFold(dir, name string) bool {
	swapped := []byte(name)
	for i, c := range swapped {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' {
			swapped[i] ^= 0x20
		}
	}
	if cased := string(swapped) != name; !cased || runtime.GOOS == "darwin" && !isASCII(name) {
		return !isASCII(name)
	}
	return Exists(filepath.Join(dir, string(swapped)))
}

func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
}

func list(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1)
	return names
}

// runtimePath is short, because a socket's whole path must fit in about 100 bytes.
func runtimePath() string { return "/tmp/squiggle-" + strconv.Itoa(os.Getuid()) }

func makePrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
			return err
		}
		if info, err = os.Lstat(dir); err != nil {
			return err
		}
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder private to this user", dir)
	}
	return nil
}
