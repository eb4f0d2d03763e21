package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// This file has all that writes in a copy. Folders are made from the top down, and an entry is
// never opened if it exists, so nothing is written through a link that a program left in a lasting copy.

// copyFile writes one of the tree's files.
func (c *Copy) copyFile(name string) error {
	if c.Secrets[name] {
		return c.link(name)
	}
	if c.lasts(name, 0) && c.Current(c.to(name), name) {
		c.made[c.to(name)] = true
		return nil
	}
	var mode fs.FileMode
	then, now := version(c.Tree, name), version(c.present, name)
	unchanged := then != nil && now != nil && then.Version == now.Version
	if then != nil {
		mode = then.Mode
	}
	if c.ForTests && hasSymlinks && (mode&fs.ModeSymlink != 0 || unchanged && now.Mode&fs.ModeSymlink != 0) {
		if target, err := c.target(name); err == nil {
			return c.symlink(target, c.to(name))
		}
	}
	if now != nil {
		mode |= now.Mode // an earlier text may have been kept without its mode
	}
	text, err := c.Tree.Read(name)
	if errors.Is(err, lint.ErrTooLarge) && c.ForTests && then != nil {
		text, err = then.Text()
	}
	switch {
	case err == nil:
	case c.ForTests && unchanged, !c.ForTests && Opaque(c.from(name)): // too large, or a test has since rewritten it
		return c.link(name)
	case !hasSymlinks && !c.copied[name]: // it only stood in for a link
		return c.link(name)
	default:
		return fmt.Errorf("%w: %w", ErrChanged, err)
	}
	var date time.Time
	if c.Date != nil {
		date = c.Date(text)
	} else if strings.HasPrefix(path.Base(name), "pubspec") { // Dart goes to the network if these are newer than .dart_tool
		if info, err := os.Stat(c.from(name)); err == nil {
			date = info.ModTime()
		}
	}
	if err := c.write(c.to(name), text, mode); err != nil || date.IsZero() {
		return err
	}
	return os.Chtimes(c.to(name), time.Time{}, date)
}

// Opaque reports whether a file on disk is of a kind whose text a tree may never have had.
func Opaque(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && (!info.Mode().IsRegular() || info.Size() > lint.MaxSize || info.Mode()&0o400 == 0)
}

// lasts reports whether a lasting copy already has an entry of some type.
func (c *Copy) lasts(name string, kind fs.FileMode) bool {
	found, ok := c.found[c.to(name)]
	return ok && found == kind
}

// link makes an entry lead to the workspace's own.
func (c *Copy) link(name string) error { return c.symlink(c.from(name), c.to(name)) }

// relink is link, but if the workspace's entry is itself a link into the workspace, the copy's leads into the copy.
func (c *Copy) relink(name string) error {
	if target, err := c.target(name); err == nil && !c.Secrets[name] {
		return c.symlink(target, c.to(name))
	}
	return c.link(name)
}

// target gives where the copy of a link should lead.
func (c *Copy) target(name string) (string, error) {
	target, err := os.Readlink(c.from(name))
	if err != nil {
		return "", err
	}
	if filepath.IsAbs(target) {
		if inside, ok := fspath.Rel(c.real, fspath.Real(target)); ok {
			return c.to(inside), nil
		}
	} else if full := filepath.Join(c.from(path.Dir(name)), target); !fspath.Within(full, c.real) {
		return full, nil
	}
	return target, nil
}

func (c *Copy) mkdir(dir string) error {
	c.made[dir] = true
	// It is looked at again, since a link whose name differs only in case may have just taken its place.
	if c.Current != nil && isFolder(dir) {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			c.found[dir+string(filepath.Separator)+entry.Name()] = entry.Type()
		}
		if err == nil {
			return nil
		}
	}
	if c.Current != nil {
		fspath.RemoveAll(dir)
	}
	return os.Mkdir(dir, 0o755)
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

func (c *Copy) write(file string, text []byte, mode fs.FileMode) error {
	c.made[file] = true
	if c.Current != nil {
		fspath.RemoveAll(file)
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Close())
}

// prune removes what a lasting copy has left from its earlier uses.
// It lists their folders again, since a new entry may have taken the place of one whose name differs only in case.
func (c *Copy) prune() (err error) {
	untidy := map[string]bool{}
	for file := range c.found {
		if !c.made[file] {
			untidy[filepath.Dir(file)] = true
		}
	}
	for dir := range untidy {
		if !isFolder(dir) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			file := filepath.Join(dir, entry.Name())
			if !c.made[file] {
				err = errors.Join(err, os.RemoveAll(file))
			}
		}
	}
	return err
}
