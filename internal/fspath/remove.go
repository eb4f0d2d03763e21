package fspath

import (
	"io/fs"
	"os"
	"path/filepath"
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
