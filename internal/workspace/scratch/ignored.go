package scratch

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/access"
)

// An ignored file or folder within these bounds is copied, so that a build can
// replace it. Any other is a link, through which the sandbox lets nothing be written.
const (
	maxIgnored     = 256 << 20
	maxEachBytes   = 64 << 20
	maxEachEntries = 2000
)

// surroundings brings in all that is on disk and no part of the project.
func (c *Copy) surroundings(ctx context.Context) error {
	for _, dir := range c.present.Folders() {
		if err := ctx.Err(); err != nil {
			return err
		}
		entries, _ := os.ReadDir(c.from(dir))
		if !hasFolder(c.tree.Folders(), dir) || len(entries) > 0 && c.onlyNew(dir, entries) {
			continue
		}
		if err := os.MkdirAll(c.to(dir), 0o755); err != nil {
			return err
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if !c.inProject(name) && c.from(name) != c.home {
				if err := c.bring(name, entry); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
	}
	return nil
}

func hasFolder(folders []string, dir string) bool {
	_, found := slices.BinarySearch(folders, dir)
	return found
}

// onlyNew reports whether a folder holds nothing but files of the project, which bring it with them if the tree has any.
func (c *Copy) onlyNew(dir string, entries []fs.DirEntry) bool {
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !c.inProject(path.Join(dir, e.Name())) })
}

func (c *Copy) inProject(name string) bool {
	now, then := c.present.File(name), c.tree.File(name)
	return now != nil && !now.Ignored || then != nil && !then.Ignored || hasFolder(c.present.Folders(), name) || hasFolder(c.tree.Folders(), name)
}

func (c *Copy) bring(name string, entry fs.DirEntry) error {
	has := func(rel string) bool { _, err := os.Lstat(c.from(path.Join(name, rel))); return err == nil }
	switch base := entry.Name(); {
	case name == ".git":
		return c.git()
	case base == "target" && has("../Cargo.toml"):
		return c.cargoTarget(name)
	case !entry.IsDir():
	case base == "node_modules":
		return c.packages(name)
	case has("pyvenv.cfg") || has("conda-meta"):
		return c.link(name)
	case base == "__pycache__" || has("CACHEDIR.TAG"),
		base == "target" && has("../pom.xml"),
		(base == "build" || base == ".gradle") && (has("../build.gradle") || has("../build.gradle.kts")):
		return nil // made from the present sources, and made again when missing
	}
	if !c.affords(name) {
		return c.link(name)
	}
	return filepath.WalkDir(c.from(name), func(file string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = c.duplicate(filepath.ToSlash(file[len(c.real)+1:]), entry)
		}
		return err
	})
}

func (c *Copy) link(name string) error { return os.Symlink(c.from(name), c.to(name)) }

// affords reports whether something is small enough to copy, and if so counts it.
func (c *Copy) affords(name string) bool {
	var size, count int64
	err := filepath.WalkDir(c.from(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		count++
		if count > maxEachEntries || size > min(maxEachBytes, c.spare) || file == c.home {
			return errors.ErrUnsupported
		}
		return nil
	})
	if err == nil {
		c.spare -= size
	}
	return err == nil
}

// duplicate copies one entry, without what is in it.
func (c *Copy) duplicate(name string, entry fs.DirEntry) error {
	if entry.IsDir() {
		return os.Mkdir(c.to(name), 0o755)
	}
	if target, err := c.target(name); err == nil {
		return os.Symlink(target, c.to(name))
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	read := func() ([]byte, error) { return os.ReadFile(c.from(name)) }
	if !access.SecretWith(name, read) && !c.secrets[name] {
		if text, err := read(); err == nil {
			return errors.Join(os.WriteFile(c.to(name), text, info.Mode().Perm()|0o600), os.Chtimes(c.to(name), info.ModTime(), info.ModTime()))
		}
	}
	return c.link(name)
}

// packages makes a node_modules of links. Those to a workspace's own packages then
// lead into the copy, and tools can write their caches beside them.
func (c *Copy) packages(dir string) error {
	entries, err := os.ReadDir(c.from(dir))
	if err = errors.Join(err, os.Mkdir(c.to(dir), 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		switch base, name := entry.Name(), path.Join(dir, entry.Name()); {
		case !entry.IsDir():
			err = c.duplicate(name, entry)
		case base == ".bin" || strings.HasPrefix(base, "@"):
			err = c.packages(name)
		case base != ".cache" && base != ".tmp" && !strings.HasPrefix(base, ".vite"):
			err = c.link(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cargoTarget keeps compiled dependencies from one copy to the next.
func (c *Copy) cargoTarget(name string) error {
	kept := filepath.Join(c.home, "cargo", url.PathEscape(name))
	c.Writable = append(c.Writable, kept)
	return errors.Join(os.MkdirAll(kept, 0o700), os.Symlink(kept, c.to(name)))
}

// git gives the copy its own HEAD, index and settings, and links to the history.
func (c *Copy) git() error {
	dir := c.from(".git")
	resolve := func(base, target string) string {
		target = strings.TrimSpace(target)
		if filepath.IsAbs(target) {
			return target
		}
		return filepath.Join(base, target)
	}
	if text, err := os.ReadFile(dir); err == nil { // a linked worktree, or a submodule
		dir = resolve(c.real, strings.TrimPrefix(string(text), "gitdir:"))
	}
	entries, err := os.ReadDir(dir)
	if err = errors.Join(err, os.Mkdir(c.to(".git"), 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(dir, entry.Name()), c.to(".git/"+entry.Name())
		switch text, _ := readRegular(from, entry); {
		case strings.HasSuffix(from, ".lock"):
		case text == nil:
			err = os.Symlink(from, to)
		case entry.Name() == "commondir":
			err = os.WriteFile(to, []byte(resolve(dir, string(text))+"\n"), 0o600)
		case entry.Name() == "config": // a submodule's names the real worktree
			err = os.WriteFile(to, []byte(strings.ReplaceAll(string(text), "\tworktree = ", "\t; ")), 0o600)
		default:
			err = os.WriteFile(to, text, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readRegular(file string, entry fs.DirEntry) ([]byte, error) {
	if !entry.Type().IsRegular() {
		return nil, nil
	}
	return os.ReadFile(file)
}
