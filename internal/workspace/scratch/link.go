package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"squiggle/internal/access"
	"squiggle/internal/fspath"
)

// hasSymlinks is false where making one needs a privilege. Tests replace it.
var hasSymlinks = runtime.GOOS != "windows"

// maxImitated is the size past which a file that cannot have a symbolic link gets a hard one, and not a copy.
const maxImitated = 1 << 20

// symlink makes an entry lead to a target, which may be relative.
func (c *Copy) symlink(target, file string) error {
	c.made[file] = true
	if !hasSymlinks && !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	if c.Current != nil {
		if old, _ := os.Readlink(file); old == target {
			return nil
		}
		fspath.RemoveAll(file)
	}
	if hasSymlinks {
		return os.Symlink(target, file)
	}
	return c.imitate(target, file)
}

// imitate does without a symbolic link. A secret is left out, since a copy of it would outlast the original.
func (c *Copy) imitate(target, file string) error {
	source := c.Outward(target) // the copy may not have it yet
	info, err := os.Stat(source)
	read := func() ([]byte, error) { return os.ReadFile(source) }
	name, _ := fspath.Rel(c.real, fspath.Real(source))
	switch {
	case err == nil && info.IsDir():
		return linkFolder(target, file)
	case err != nil || !info.Mode().IsRegular() || c.Secrets[name] || access.SecretWith(name, read):
		return nil //nolint:nilerr // a link to it would lead nowhere
	case info.Size() > maxImitated && os.Link(source, file) == nil, info.Size() > maxEachBytes:
		return nil
	}
	text, err := read()
	if err != nil {
		return err
	}
	return errors.Join(c.write(file, text, info.Mode()), os.Chtimes(file, info.ModTime(), info.ModTime()))
}

// worthImitating reports whether a neighbour of the workspace is a folder, or a file that may be a tool's settings.
// Those at and above the home folder are not copied.
func worthImitating(dir string, entry fs.DirEntry, home string) bool {
	const maxSettings = 64 << 10
	info, err := entry.Info()
	return err == nil && (info.IsDir() || info.Size() <= maxSettings && !fspath.Within(home, dir))
}
