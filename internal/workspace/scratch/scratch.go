// Package scratch lays a version of a workspace out in another folder, so that its tests can run there.
//
// The project's files are copies, because tests write and compilers refuse links.
// What is ignored comes from the disk as it is now. Whatever would lead back to
// the real workspace is turned to the copy, where that can be known.
package scratch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace"
)

const (
	// maxProject is the most bytes of a project's own files that are copied.
	maxProject = 2 << 30
	// maxBeside is how many entries a folder above the workspace may have and still be reproduced.
	maxBeside = 1000
)

// A Copy is a version of a workspace on disk.
type Copy struct {
	// Root stands for the workspace's root.
	Root string
	// Writable are the folders that tests in the copy may write.
	Writable []string

	home, top     string
	real          string
	tree, present *workspace.Snapshot
	secrets       map[string]bool
	spare         int64 // bytes that ignored files may still take
}

// Make lays tree out under home, which it has to itself and where it keeps build
// output between copies. The place is always the same, since build caches go by path.
// The files named in secrets are links, so that the sandbox hides them in the copy too.
func Make(ctx context.Context, home string, tree, present *workspace.Snapshot, secrets map[string]bool) (*Copy, error) {
	c := &Copy{home: fspath.Real(home), real: tree.Root(), tree: tree, present: present, secrets: secrets, spare: maxIgnored}
	c.top = filepath.Join(c.home, "copy")
	c.Root = filepath.Join(c.top, c.real[len(filepath.VolumeName(c.real)):])
	c.Writable = []string{c.Root}
	c.Remove()
	// Ignored files come first, so that build tools find them older than their sources.
	for _, step := range []func(context.Context) error{c.parents, c.surroundings, c.project, c.python} {
		if err := step(ctx); err != nil {
			c.Remove()
			return nil, err
		}
	}
	return c, nil
}

// Remove deletes the copy, with any folders that a test made read-only.
func (c *Copy) Remove() {
	if os.RemoveAll(c.top) != nil {
		_ = fs.WalkDir(os.DirFS(c.top), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(filepath.Join(c.top, name), 0o700)
			}
			return nil
		})
		_ = os.RemoveAll(c.top)
	}
}

// Inward turns each mention of the workspace in a text to the copy.
func (c *Copy) Inward(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, c.real)
		if out.WriteString(before); !found {
			return out.String()
		}
		if (after == "" || strings.Contains(`/\:;"' `, after[:1])) && (before == "" || strings.Contains(`=:;,"' `, before[len(before)-1:])) {
			out.WriteString(c.Root)
		} else {
			out.WriteString(c.real)
		}
		text = after
	}
}

// Outward turns each mention of the copy in a text to the workspace.
func (c *Copy) Outward(text string) string { return strings.ReplaceAll(text, c.Root, c.real) }

// parents puts the copy below links to all that is beside the workspace, for
// paths such as ../library and for tools that search upwards.
func (c *Copy) parents(context.Context) error {
	if err := os.MkdirAll(c.Root, 0o700); err != nil {
		return err
	}
	for real, at := c.real, c.Root; at != c.top; {
		real, at = filepath.Dir(real), filepath.Dir(at)
		if entries, _ := os.ReadDir(real); len(entries) <= maxBeside {
			for _, entry := range entries {
				if name := entry.Name(); name != ".git" && name != ".cargo" { // cargo would merge its settings twice
					_ = os.Symlink(filepath.Join(real, name), filepath.Join(at, name)) // the way down is there already
				}
			}
		}
	}
	return nil
}

func (c *Copy) from(name string) string { return filepath.Join(c.real, filepath.FromSlash(name)) }
func (c *Copy) to(name string) string   { return filepath.Join(c.Root, filepath.FromSlash(name)) }

// project writes the tree's own files. It goes through os.Root, since a folder of then may be a link now.
func (c *Copy) project(ctx context.Context) error {
	var size int64
	for _, f := range c.tree.Files() {
		size += f.Size
	}
	if size > maxProject {
		return fmt.Errorf("the project is larger than %d GiB", maxProject>>30)
	}
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	made := "."
	for _, f := range c.tree.Files() {
		if dir := path.Dir(f.Path); dir != made {
			if made, err = dir, root.MkdirAll(dir, 0o755); err != nil {
				return err
			}
		}
		if err := errors.Join(ctx.Err(), c.write(root, f)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) write(root *os.Root, f *workspace.File) error {
	if c.secrets[f.Path] {
		return root.Symlink(c.from(f.Path), f.Path)
	}
	now := c.present.File(f.Path)
	if f.Mode&fs.ModeSymlink != 0 || now != nil && now.Mode&fs.ModeSymlink != 0 && now.Version == f.Version {
		if target, err := c.target(f.Path); err == nil {
			return root.Symlink(target, f.Path)
		}
	}
	text, err := f.Text()
	if err != nil {
		if now != nil && now.Version == f.Version { // too large, or a test has since rewritten it
			return root.Symlink(c.from(f.Path), f.Path)
		}
		return err
	}
	mode := f.Mode.Perm()
	if now != nil {
		mode |= now.Mode.Perm() // an earlier text may have been kept without its mode
	}
	return root.WriteFile(f.Path, text, mode|0o600)
}

// target gives where the copy of a link should lead.
func (c *Copy) target(name string) (string, error) {
	target, err := os.Readlink(c.from(name))
	if err == nil && filepath.IsAbs(target) {
		if real := fspath.Real(target); fspath.Within(real, c.real) {
			return c.Root + real[len(c.real):], nil
		}
	}
	return target, err
}
