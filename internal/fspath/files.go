package fspath

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// RemoveAll removes a folder in which programs have worked, even if they made parts of it read-only.
// What still cannot be removed is left.
func RemoveAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// Exists reports whether anything has a name, a broken link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether a path leads to a regular file. Opening anything else, such as a pipe, may block.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// ErrTooLarge is the error of ReadSmall for a file over its limit.
var ErrTooLarge = errors.New("the file is too large")

// ReadSmall reads a regular file of at most limit bytes, without its BOM.
func ReadSmall(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fs.ErrInvalid
	case info.Size() > limit:
		return nil, ErrTooLarge
	}
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

// IsAbsent reports whether an error says that a path names nothing: it is missing, lies under a file, or cannot be a name here.
func IsAbsent(err error) bool {
	const invalidName = syscall.Errno(123) // as one with "*" is
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || runtime.GOOS == "windows" && errors.Is(err, invalidName)
}
