package scratch

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/access"
	"squiggle/internal/fspath"
	"squiggle/lint"
)

// For tests, an ignored file or folder within these bounds is copied, so that a build can
// replace it. Any other is a link, through which the sandbox lets nothing be written.
const (
	maxIgnored     = 256 << 20
	maxEachBytes   = 64 << 20
	maxEachEntries = 2000
)

// ignoredEntries names something in each folder that tests need even if the tree has no file there:
// one that is empty, or that holds what is no part of the project.
func (c *Copy) ignoredEntries() (names []string) {
	ignored := func(name string) bool { return !c.isProjectFile(name) && !lint.HasFolder(c.present, name) }
	for _, dir := range c.present.Folders() {
		entries, _ := os.ReadDir(c.from(dir))
		if len(entries) == 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return ignored(path.Join(dir, e.Name())) }) {
			names = append(names, path.Join(dir, "_"))
		}
	}
	return names
}

// addIgnored brings in an entry of the disk that is no part of the project.
func (c *Copy) addIgnored(name string, entry fs.DirEntry) error {
	has := func(rel string) bool { return fspath.Exists(c.from(path.Join(name, rel))) }
	switch base := entry.Name(); {
	case c.Packages && entry.IsDir() && base == "node_modules":
		return c.packages(name)
	case !c.ForTests:
		return c.relink(name)
	case name == ".git":
		return c.git()
	case base == "target" && has("../Cargo.toml"):
		return c.cargoTarget(name)
	case !entry.IsDir():
	case has("pyvenv.cfg") || has("conda-meta"):
		return c.link(name)
	case base == "__pycache__" || has("CACHEDIR.TAG"),
		base == "target" && has("../pom.xml"),
		base == "obj" && has("project.assets.json"), base == "bin" && has("../obj/project.assets.json"),
		(base == "build" || base == ".gradle") && (has("../build.gradle") || has("../build.gradle.kts")):
		return nil // made from the present sources, and made again when missing
	case base == ".dart_tool": // tests write in some of its folders, and others can be large
		entries, _ := os.ReadDir(c.from(name))
		err := c.mkdir(c.to(name))
		for _, entry := range entries {
			err = errors.Join(err, c.addIgnored(path.Join(name, entry.Name()), entry))
		}
		return err
	}
	if !c.reserve(name) {
		return c.link(name)
	}
	return filepath.WalkDir(c.from(name), func(file string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = c.duplicate(filepath.ToSlash(file[len(c.real)+1:]), entry)
		}
		return err
	})
}

// reserve reports whether something is small enough to copy, and if so takes its size from the budget.
func (c *Copy) reserve(name string) bool {
	var size, count int64
	err := filepath.WalkDir(c.from(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		count++
		if count > maxEachEntries || size > min(maxEachBytes, c.spare) || file == c.Dir {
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
		return c.mkdir(c.to(name))
	}
	if entry.Type() == fs.ModeSymlink || !c.ForTests {
		return c.relink(name)
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	read := func() ([]byte, error) { return os.ReadFile(c.from(name)) }
	if !access.SecretWith(name, read) && !c.Secrets[name] {
		if text, err := read(); err == nil {
			return errors.Join(c.write(c.to(name), text, info.Mode()), os.Chtimes(c.to(name), info.ModTime(), info.ModTime()))
		}
	}
	return c.link(name)
}

// packages makes a node_modules of links. Those to a workspace's own packages then
// lead into the copy, and tools can write their caches beside them.
func (c *Copy) packages(dir string) error {
	entries, err := os.ReadDir(c.from(dir))
	if err = errors.Join(err, c.mkdir(c.to(dir))); err != nil {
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
	kept := filepath.Join(filepath.Dir(c.Dir), "cargo", url.PathEscape(name))
	c.Writable = append(c.Writable, kept)
	return errors.Join(os.MkdirAll(kept, 0o700), c.symlink(kept, c.to(name)))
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
	if err = errors.Join(err, c.mkdir(c.to(".git"))); err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(dir, entry.Name()), c.to(".git/"+entry.Name())
		var text []byte
		if entry.Type().IsRegular() {
			text, _ = os.ReadFile(from)
		}
		switch {
		case strings.HasSuffix(from, ".lock"):
		case text == nil:
			err = c.symlink(from, to)
		case entry.Name() == "commondir":
			err = c.write(to, []byte(resolve(dir, string(text))+"\n"), 0o600)
		case entry.Name() == "config": // a submodule's names the real worktree
			err = c.write(to, []byte(strings.ReplaceAll(string(text), "\tworktree = ", "\t; ")), 0o600)
		default:
			err = c.write(to, text, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
