package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A File is a regular file, or a link whose Data is its target.
type File struct {
	Path string // with slashes
	Mode fs.FileMode
	Data []byte
}

// Walk visits a folder's files and links in order, apart from any repository's own. A nil folder has none.
func Walk(folder fs.FS, visit func(File) error) error {
	return walk(folder, []string{".git"}, func(string) bool { return true }, visit)
}

func walk(folder fs.FS, skipped []string, wanted func(string) bool, visit func(File) error) error {
	if folder == nil {
		return nil
	}
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains(skipped, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git" || entry.IsDir() || !wanted(name):
			return nil
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(folder, name)
			if err != nil {
				return err
			}
			return visit(File{name, fs.ModeSymlink, []byte(target)})
		case !entry.Type().IsRegular():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if info.Mode()&0o100 != 0 {
			mode = 0o755
		}
		return visit(File{name, mode, data})
	})
}

// Lay writes a folder's files over the tree.
func (c *Copy) Lay(folder fs.FS) error { return Walk(folder, c.Put) }

// Mirror makes a file or folder of the tree the same as another project's, or absent if that has none.
func (c *Copy) Mirror(project, name string) error {
	root, err := os.OpenRoot(c.Tree)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = root.RemoveAll(name) // behind a link there is nothing of the tree's to remove
	from := path.Join(project, name)
	switch info, err := os.Stat(from); {
	case err == nil && info.IsDir():
		return Walk(os.DirFS(from), func(f File) error { return c.Put(File{path.Join(name, f.Path), f.Mode, f.Data}) })
	case err == nil && info.Mode().IsRegular():
		data, err := os.ReadFile(from)
		return errors.Join(err, c.Put(File{name, 0o644, data}))
	}
	return nil
}

// Put writes a file in place of whatever is in its way. It follows no link, so nothing outside the tree is written.
func (c *Copy) Put(f File) error {
	root, err := os.OpenRoot(c.Tree)
	if err != nil {
		return err
	}
	defer root.Close()
	for i, r := range f.Path {
		if r != '/' {
			continue
		}
		if info, err := root.Lstat(f.Path[:i]); err == nil && !info.IsDir() {
			_ = root.Remove(f.Path[:i]) // if it stays, the next step says so
		}
	}
	if err := errors.Join(root.MkdirAll(path.Dir(f.Path), 0o755), root.RemoveAll(f.Path)); err != nil {
		return err
	}
	if f.Mode == fs.ModeSymlink {
		return root.Symlink(string(f.Data), f.Path)
	}
	return root.WriteFile(f.Path, f.Data, f.Mode)
}

// installed are the folders that hold other people's files.
var installed = []string{".git", "node_modules", ".venv", "venv", "target"}

// Keep remembers the files that match some globs. restore puts them back, and removes any others that match by then.
func (c *Copy) Keep(globs []string) (restore func() error, err error) {
	matching := func() (files []File, err error) {
		err = walk(os.DirFS(c.Tree), installed, func(name string) bool { return matches(globs, name) }, func(f File) error {
			files = append(files, f)
			return nil
		})
		return files, err
	}
	kept, err := matching()
	return func() error {
		now, err := matching()
		for _, f := range now {
			err = errors.Join(err, os.Remove(path.Join(c.Tree, f.Path)))
		}
		for _, f := range kept {
			err = errors.Join(err, c.Put(f))
		}
		return err
	}, err
}

// matches goes by the last glob that fits. One that starts with "!" leaves files out.
func matches(globs []string, name string) bool {
	for _, glob := range slices.Backward(globs) {
		if glob, out := strings.CutPrefix(glob, "!"); doublestar.MatchUnvalidated(glob, name) {
			return !out
		}
	}
	return false
}
