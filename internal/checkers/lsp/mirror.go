package lsp

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// useMirror runs work with a server of its own, on a scratch copy of a tree.
func (c *checker) useMirror(ctx context.Context, r *recipe, tree lint.Tree, work func(*server) error) error {
	c.pool.scratch.RLock()
	defer c.pool.scratch.RUnlock()
	scratch, err := c.pool.scratchFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	m := mirror{c.lang, tree, c.pool.site.Present(), filepath.Join(scratch, "workspace"), c.pool.site.SecretNames()}
	if err := m.build(); err != nil {
		return fmt.Errorf("no scratch copy of this version could be made: %w", err)
	}
	moved := *r
	if r.relocate != nil {
		r.relocate(&moved, tree.Root(), m.base)
	}
	s, err := c.pool.start(ctx, c.lang, &moved, m.base, disk{tree: tree})
	if err != nil {
		return err
	}
	defer s.stop()
	return work(s)
}

// scratchFolder makes a folder, and clears away those that a killed process left.
func (p *Pool) scratchFolder() (string, error) {
	parent := filepath.Join(p.site.Cache, "lsp", "copies")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(parent)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(parent, e.Name())) // It is tried again next time.
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// A mirror is a folder with a tree's files of one language, and links to the
// real folders that are no part of the project.
type mirror struct {
	lang          *language
	tree, present lint.Tree
	base          string
	secrets       map[string]bool // these are links, so that the sandbox hides them
}

func (m mirror) build() error {
	for _, folder := range m.tree.Folders() {
		if lang.IsInstalled(folder) {
			continue
		}
		if err := m.copyFolder(folder); err != nil {
			return err
		}
	}
	// A worktree inside another checkout finds packages above its own root.
	if above := modulesAbove(m.tree.Root()); len(above) > 0 {
		return os.Symlink(above[0], filepath.Join(filepath.Dir(m.base), "node_modules"))
	}
	return nil
}

func (m mirror) copyFolder(folder string) error {
	if err := os.MkdirAll(absolute(m.base, folder), 0o700); err != nil {
		return err
	}
	for _, f := range m.tree.List(folder) {
		if !m.lang.concerns(f.Path) || m.secrets[f.Path] {
			continue
		}
		text, err := m.tree.Read(f.Path)
		if err == nil {
			err = os.WriteFile(absolute(m.base, f.Path), text, 0o600)
		}
		if err != nil {
			return err
		}
	}
	entries, _ := os.ReadDir(absolute(m.tree.Root(), folder)) // The folder may be gone from the disk.
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		if m.lang.concerns(name) && !e.IsDir() && !m.secrets[name] || e.Name() == ".git" || e.IsDir() && m.inProject(name) {
			continue
		}
		if err := m.link(name, e); err != nil {
			return err
		}
	}
	return nil
}

func (m mirror) inProject(folder string) bool {
	return !lang.IsInstalled(folder) && (isProjectFolder(m.tree, folder) || isProjectFolder(m.present, folder))
}

// link stands in for an entry that is not copied. Links that lead back into
// the project, as those of workspace packages do, lead into the copy.
func (m mirror) link(name string, e fs.DirEntry) error {
	target := absolute(m.tree.Root(), name)
	if e.IsDir() && (e.Name() == "node_modules" || strings.HasPrefix(e.Name(), "@")) {
		if err := os.Mkdir(absolute(m.base, name), 0o700); err != nil {
			return err
		}
		entries, _ := os.ReadDir(target)
		for _, e := range entries {
			if err := m.link(path.Join(name, e.Name()), e); err != nil {
				return err
			}
		}
		return nil
	}
	if to, err := os.Readlink(target); err == nil {
		if !filepath.IsAbs(to) {
			to = filepath.Join(filepath.Dir(target), to)
		}
		if inside, ok := relative(m.tree.Root(), to); ok && !lang.IsInstalled(inside) {
			target = absolute(m.base, inside)
		}
	}
	return os.Symlink(target, absolute(m.base, name))
}
