package atomicwrite

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var (
	errReadOnly      = errors.New("it is read-only")
	errNotRegular    = errors.New("it is not a regular file")
	errCannotReplace = errors.New("a new file cannot take its place")
)

const (
	tempPrefix = ".squiggle-"
	tempSuffix = ".tmp"
	modeBits   = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
)

// TempName gives a new name for a staged file.
func TempName() string { return tempPrefix + rand.Text() + tempSuffix }

// IsTemp reports whether path names a staged file, which a watcher of the project should ignore.
func IsTemp(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// A file is one Write under way. Its exported fields are the journal's format.
type file struct {
	Write
	Temp    string   // where After is staged, relative to Base
	Folders []string // those to be created for it, deepest first
	InPlace bool     // a rename would lose its hard links, owner or attributes

	root    *os.Root
	name    string      // Path relative to Base
	info    fs.FileInfo // nil for Create
	touched bool        // this process has begun to change it
}

// inspect verifies the file and decides how it will be written.
func (f *file) inspect() (err error) {
	if err := f.verify(); err != nil {
		return err
	}
	f.Temp = filepath.Join(filepath.Dir(f.name), TempName())
	if f.Create {
		for dir := filepath.Dir(f.name); dir != "." && f.missing(dir); dir = filepath.Dir(dir) {
			f.Folders = append(f.Folders, dir)
		}
		return nil
	}
	if f.info, err = f.root.Lstat(f.name); err != nil {
		return err
	}
	f.Mode = f.info.Mode() & modeBits
	if f.Delete {
		return nil
	}
	if f.Mode&0o222 == 0 || !writable(f.Path) {
		return errReadOnly
	}
	f.InPlace = !HasOneName(f.info)
	return nil
}

func (f *file) missing(name string) bool {
	_, err := f.root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// read returns what is on disk now.
func (f *file) read() (text []byte, exists bool, err error) {
	info, err := f.root.Lstat(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil:
		return nil, false, err
	case !info.Mode().IsRegular():
		return nil, true, errNotRegular
	}
	text, err = f.root.ReadFile(f.name)
	return text, true, err
}

func (f *file) verify() error {
	text, exists, err := f.read()
	if err == nil && !f.isOld(text, exists) {
		return ErrChanged
	}
	return err
}

func (f *file) isOld(text []byte, exists bool) bool {
	return exists != f.Create && (!exists || bytes.Equal(text, f.Before))
}

func (f *file) isNew(text []byte, exists bool) bool {
	return exists != f.Delete && (!exists || bytes.Equal(text, f.After))
}

// collides reports whether writing f also writes other.
func (f *file) collides(other *file) bool {
	return f.Path == other.Path || f.InPlace && other.InPlace && os.SameFile(f.info, other.info)
}

// rank orders the swaps: first those that may run out of space, last those that are hardest to take back.
func (f *file) rank() int {
	switch {
	case f.InPlace:
		return 0
	case f.Delete:
		return 2
	}
	return 1
}

// stage writes After beside the target, with the target's metadata.
func (f *file) stage() error {
	if f.Delete || f.InPlace {
		return nil
	}
	if err := f.root.MkdirAll(filepath.Dir(f.name), 0o777); err != nil {
		return err
	}
	perm := fs.FileMode(0o600)
	if f.Create && f.Mode == 0 {
		perm = 0o666
	}
	temp, err := f.root.OpenFile(f.Temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrPermission) && !f.Create {
		return errCannotReplace
	}
	if err != nil {
		return err
	}
	return errors.Join(f.fill(temp), temp.Close())
}

func (f *file) fill(temp *os.File) error {
	if _, err := temp.Write(f.After); err != nil {
		return err
	}
	if !f.Create {
		original, err := f.root.Open(f.name)
		if err != nil {
			return err
		}
		defer original.Close()
		if copyMetadata(temp, original) != nil {
			return errCannotReplace
		}
	}
	// The mode comes last, because a write or a change of owner clears the setuid bit.
	if f.Mode != 0 {
		if err := temp.Chmod(f.Mode); err != nil {
			return err
		}
	}
	return temp.Sync()
}

func (f *file) discardTemp() error {
	if f.missing(f.Temp) {
		return nil
	}
	return f.root.Remove(f.Temp)
}

// swap makes the change visible. It verifies again, since staging takes time.
func (f *file) swap(step func()) (err error) {
	if err := f.verify(); err != nil {
		return err
	}
	switch {
	case f.InPlace:
		f.touched = true
		return f.overwrite(f.After, step)
	case f.Delete:
		err = f.root.Remove(f.name)
	case f.Create:
		err = f.publish(step)
	default:
		err = f.root.Rename(f.Temp, f.name)
	}
	f.touched = err == nil
	return err
}

// publish links the staged file into place: unlike a rename, that cannot replace a newcomer.
func (f *file) publish(step func()) error {
	err := f.root.Link(f.Temp, f.name)
	switch {
	case errors.Is(err, fs.ErrExist):
		return ErrChanged
	case err != nil: // a file system without hard links
		return f.root.Rename(f.Temp, f.name)
	}
	step()
	_ = f.discardTemp() // the file is in place whether or not its other name goes
	return nil
}
