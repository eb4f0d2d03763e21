package command

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// maxNeighbours is how many entries a folder above the workspace may have and still be mirrored.
const maxNeighbours = 1000

// A mirror is a folder that reads as a job's tree. It has copies of some files,
// and links to the workspace for all else. It lies below a likeness of the
// workspace's parents, so that settings, packages and paths up there are found.
//
// What is a copy stays one, since going back to a link could turn a file's time
// back and so hide a change from a build cache.
type mirror struct {
	*job
	witness witness
	copies  map[string]bool
	folders map[string]bool // those above a copy
	secrets map[string]bool // these stay links, so that the sandbox hides them
}

// inMirror runs a job in the tool's mirror. The place is always the same, since caches go by path.
func (c *checker) inMirror(ctx context.Context, j *job, copies []string) (report, error) {
	top, err := makeFolder(j.own("mirror"))
	if err != nil {
		return report{}, noMirror(err)
	}
	lock := flock.New(j.own("lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return report{}, noMirror(err)
	}
	if !j.tool.mirrored {
		defer os.RemoveAll(top)
	}
	if j.tool.solid != nil {
		copies = append(copies, j.tool.solid(j.tree, ancestors(copies))...)
	}
	m := mirror{j, c.witness, setOf(copies), setOf(ancestors(copies)), c.site.SecretNames()}
	if err := m.descend(top); err != nil {
		return report{}, noMirror(err)
	}
	return j.tool.run(ctx, j)
}

func noMirror(err error) error { return fmt.Errorf("no scratch copy could be made: %w", err) }

// makeFolder returns a folder's path as a program that runs there will see it.
func makeFolder(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// descend builds the mirror from the top of the file system down, and sets the job's root.
func (m mirror) descend(at string) error {
	volume := filepath.VolumeName(m.tree.Root())
	original := volume + string(filepath.Separator)
	for step := range strings.SplitSeq(filepath.ToSlash(m.tree.Root()[len(original):]), "/") {
		entries, _ := os.ReadDir(original)
		if len(entries) > maxNeighbours {
			entries = nil
		}
		want := map[string]fs.FileMode{}
		for _, entry := range entries {
			want[entry.Name()] = fs.ModeSymlink
		}
		if original == m.site.Getenv("HOME") {
			delete(want, ".cargo") // cargo would merge its settings twice
		}
		want[step] = fs.ModeDir
		if err := arrange(at, original, want); err != nil {
			return err
		}
		at, original = filepath.Join(at, step), filepath.Join(original, step)
	}
	m.root = at
	children := map[string][]string{}
	for dir := range m.folders {
		if dir != "." {
			children[path.Dir(dir)] = append(children[path.Dir(dir)], path.Base(dir))
		}
	}
	return m.fill(".", children)
}

// fill brings a folder of the mirror, and those in it, up to date.
func (m mirror) fill(dir string, children map[string][]string) error {
	want := m.plan(dir, children[dir])
	if err := arrange(m.abs(dir), inWorkspace(m.tree, dir), want); err != nil {
		return err
	}
	for base, sort := range want {
		var err error
		if name := path.Join(dir, base); sort.IsDir() {
			err = m.fill(name, children)
		} else if sort.IsRegular() {
			err = m.copy(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// plan says of each entry of a folder whether it is to be a folder, a link or a copy.
func (m mirror) plan(dir string, children []string) map[string]fs.FileMode {
	have, want := sorts(m.abs(dir)), map[string]fs.FileMode{}
	for base, sort := range sorts(inWorkspace(m.tree, dir)) {
		if sort.IsDir() && have[base].IsDir() {
			want[base] = fs.ModeDir
		} else if !sort.IsRegular() || base == ".git" {
			want[base] = fs.ModeSymlink
		}
	}
	for _, base := range children {
		want[base] = fs.ModeDir
	}
	for _, f := range m.tree.List(dir) {
		base := path.Base(f.Path)
		sort, had := have[base]
		if want[base] = fs.ModeSymlink; m.copies[f.Path] || had && sort.IsRegular() {
			want[base] = 0
		}
	}
	return want
}

// sorts gives the type of each entry of a folder, without following links.
func sorts(dir string) map[string]fs.FileMode {
	entries, _ := os.ReadDir(dir)
	types := make(map[string]fs.FileMode, len(entries))
	for _, entry := range entries {
		types[entry.Name()] = entry.Type()
	}
	return types
}

// arrange clears a folder of what is not wanted, and makes the folders and the links into original that are.
func arrange(dir, original string, want map[string]fs.FileMode) error {
	lacking := maps.Clone(want)
	for base, sort := range sorts(dir) {
		if wanted, ok := want[base]; ok && wanted == sort {
			delete(lacking, base)
		} else if err := os.RemoveAll(filepath.Join(dir, base)); err != nil {
			return err
		}
	}
	for base, sort := range lacking {
		var err error
		switch sort {
		case fs.ModeDir:
			err = os.Mkdir(filepath.Join(dir, base), 0o700)
		case fs.ModeSymlink:
			err = os.Symlink(filepath.Join(original, base), filepath.Join(dir, base))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copy writes a file of the tree unless the mirror has it. It never writes through what was there.
func (m mirror) copy(name string) error {
	file, original := m.abs(name), inWorkspace(m.tree, name)
	if _, ok := m.witness.holds(file, m.tree, name); ok && !m.secrets[name] {
		return nil
	}
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if m.secrets[name] {
		return os.Symlink(original, file)
	}
	text, err := m.tree.Read(name)
	if err != nil {
		if opaque(original) {
			return os.Symlink(original, file)
		}
		return unreadable(name, err)
	}
	if err := os.WriteFile(file, text, 0o600|stampOf(original).mode&0o111); err != nil || !m.tool.datesByText {
		return err
	}
	date := time.Unix(int64(crc32.ChecksumIEEE(text)>>2), 0)
	return os.Chtimes(file, date, date)
}
