// Package scratch lays a version of a workspace out in another folder, so that linters, language servers and tests can run on it.
//
// The files that matter are copies, and the rest are links to the workspace. What is ignored comes from the disk
// as it is now. Whatever would lead back to the workspace is redirected to the copy, where that can be known.
package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

const (
	// maxProject is the most bytes of a project's own files that are copied.
	maxProject = 2 << 30
	// maxSiblings is how many entries a folder above the workspace may have and still be reproduced.
	maxSiblings = 1000
)

// ErrChanged is wrapped by the errors that come from files which changed on disk. A later try will not meet them.
var ErrChanged = errors.New("files changed during the check")

// Options describe a copy.
type Options struct {
	// Dir is the folder that holds it. Callers always give the same one, since build caches go by path.
	Dir  string
	Tree lint.Tree
	// Secrets are the files that stay links, so that the sandbox hides them in the copy too.
	Secrets map[string]bool

	// Files are copied, or left out if Tree lacks them. A folder that holds none of them is a link.
	Files []string
	// ForTests copies the whole project instead, since tests write. Small ignored files are copied too,
	// and the copy gets a repository of its own. Tree must be a *workspace.Snapshot.
	ForTests bool
	// Packages redirects the links in node_modules that lead to the workspace's own packages. It costs a link for each package.
	Packages bool

	// Current, if set, makes the copy last from one use to the next. It reports whether a regular file there has Tree's text.
	// A copied file never becomes a link again: that could turn its time back, and hide a change from a build cache.
	Current func(file, name string) bool
	// Date, if set, gives the time of a file that is written.
	Date func(text []byte) time.Time
}

// A Copy is a version of a workspace on disk.
type Copy struct {
	// Root stands for the workspace's root.
	Root string
	// Writable are the folders that tests in the copy may write.
	Writable []string

	Options
	real    string // the workspace's root
	present lint.Tree
	lock    *flock.Flock

	copied     map[string]bool        // Files
	subfolders map[string][]string    // of each folder, those that cannot be links
	pending    []string               // the project's files that are yet to be written
	made       map[string]bool        // the absolute paths of all entries
	found      map[string]fs.FileMode // the types of the entries that a lasting copy had in those folders
	spare      int64                  // bytes that ignored files may still take
}

// Make builds a copy, once no other process uses its folder. The caller closes it.
func Make(ctx context.Context, site lint.Site, o Options) (*Copy, error) {
	o.Dir = fspath.Real(o.Dir)
	c := &Copy{
		Options: o, real: o.Tree.Root(), present: site.Present(), lock: flock.New(o.Dir + ".lock"),
		copied: map[string]bool{}, subfolders: map[string][]string{}, made: map[string]bool{}, found: map[string]fs.FileMode{},
		spare: maxIgnored,
	}
	c.Root = filepath.Join(c.Dir, c.real[len(filepath.VolumeName(c.real)):])
	c.Writable = []string{c.Root}
	if err := c.build(ctx, cmp.Or(site.Getenv("USERPROFILE"), site.Getenv("HOME"))); err != nil {
		c.Close()
		return nil, fmt.Errorf("no scratch copy could be made: %w", err)
	}
	return c, nil
}

// Close removes the copy, unless it is to last.
func (c *Copy) Close() {
	if c.Current == nil && c.lock.Locked() {
		fspath.RemoveAll(c.Dir)
	}
	c.lock.Close()
}

func (c *Copy) build(ctx context.Context, home string) error {
	if err := os.MkdirAll(filepath.Dir(c.Dir), 0o700); err != nil {
		return err
	}
	if _, err := c.lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	if c.Current == nil {
		fspath.RemoveAll(c.Dir) // what a killed process left
	}
	if err := c.plan(); err != nil {
		return err
	}
	if err := c.parents(c.Root, c.real, home); err != nil {
		return err
	}
	if err := c.fill(ctx, "."); err != nil {
		return err
	}
	// The project's files come last, so that build tools find them newer than what is ignored.
	for _, name := range c.pending {
		if err := errors.Join(ctx.Err(), c.copyFile(name)); err != nil {
			return err
		}
	}
	if c.ForTests {
		return c.writePythonHook()
	}
	return c.prune()
}

// plan works out which files are copied, and so which folders cannot be links.
func (c *Copy) plan() error {
	var size int64
	if c.ForTests {
		for _, f := range c.Tree.(*workspace.Snapshot).Files() {
			c.Files, size = append(c.Files, f.Path), size+f.Size
		}
	}
	if size > maxProject {
		return fmt.Errorf("the project is larger than %d GiB", maxProject>>30)
	}
	for _, name := range c.Files {
		c.copied[name] = true
	}
	anchors := c.Files
	if c.ForTests {
		anchors = slices.Concat(anchors, c.ignoredEntries())
	}
	for _, dir := range lint.Parents(anchors...) {
		if dir != "." && !lint.Has(c.Tree, dir) && (lint.HasFolder(c.Tree, dir) || !lint.HasFolder(c.present, dir)) {
			c.subfolders[path.Dir(dir)] = append(c.subfolders[path.Dir(dir)], dir)
		}
	}
	return nil
}

// parents makes a folder that stands for a real one, below links to all that is beside that and its parents.
// Paths such as ../library then work, and so do tools that search upwards.
func (c *Copy) parents(at, real, home string) error {
	if at == c.Dir {
		return c.mkdir(at)
	}
	above, realAbove := filepath.Dir(at), filepath.Dir(real)
	if err := c.parents(above, realAbove, home); err != nil {
		return err
	}
	siblings, _ := os.ReadDir(realAbove)
	if len(siblings) > maxSiblings {
		siblings = nil
	}
	// Cargo finds these settings without a link, and would merge them twice.
	hasCargo := realAbove == home || fspath.Within(c.Dir, realAbove)
	for _, entry := range siblings {
		name := entry.Name()
		if name == filepath.Base(at) || name == ".git" || name == ".cargo" && hasCargo ||
			!hasSymlinks && !worthImitating(realAbove, entry, home) {
			continue
		}
		// A link that lasts is still right, since no tool writes here. A neighbour that cannot be copied, as when it is locked, is seldom missed.
		if file := filepath.Join(above, name); c.found[file] == fs.ModeSymlink {
			c.made[file] = true
		} else if err := c.symlink(filepath.Join(realAbove, name), file); err != nil && hasSymlinks {
			return err
		}
	}
	return c.mkdir(at)
}

// fill makes the entries of a folder of the copy, apart from the project's files that are to be copied.
func (c *Copy) fill(ctx context.Context, dir string) error {
	entries, _ := os.ReadDir(c.from(dir)) // it may be gone from the disk
	subfolders := slices.Clone(c.subfolders[dir])
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		var err error
		switch {
		case slices.Contains(c.subfolders[dir], name), c.isProjectFile(name):
		case entry.Type().IsRegular() && name != ".git" && !c.ForTests: // it is newer than the tree
		case entry.IsDir() && c.lasts(name, fs.ModeDir):
			subfolders = append(subfolders, name)
		case !lint.HasFolder(c.present, name), !c.ForTests && lang.IsInstalled(name):
			err = c.addIgnored(name, entry)
		case lint.HasFolder(c.Tree, name) && !c.ForTests:
			err = c.link(name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, f := range c.Tree.List(dir) {
		switch {
		case c.copied[f.Path] || c.lasts(f.Path, 0):
			c.pending = append(c.pending, f.Path)
		case !c.ForTests:
			if err := c.relink(f.Path); err != nil {
				return err
			}
		}
	}
	for _, name := range subfolders {
		if err := errors.Join(ctx.Err(), c.mkdir(c.to(name))); err != nil {
			return err
		}
		if err := c.fill(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// isProjectFile reports whether the trees, and not the disk, say what becomes of a name.
func (c *Copy) isProjectFile(name string) bool {
	if !c.ForTests {
		return lint.Has(c.Tree, name) || lint.Has(c.present, name)
	}
	now := version(c.present, name)
	return c.copied[name] || now != nil && !now.Ignored
}

// version gives a file of a tree that is a snapshot, or nil.
func version(tree lint.Tree, name string) *workspace.File {
	if snapshot, ok := tree.(*workspace.Snapshot); ok {
		return snapshot.File(name)
	}
	return nil
}

func (c *Copy) from(name string) string { return filepath.Join(c.real, filepath.FromSlash(name)) }
func (c *Copy) to(name string) string   { return filepath.Join(c.Root, filepath.FromSlash(name)) }
