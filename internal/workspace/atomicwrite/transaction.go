package atomicwrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A transaction is one call of Apply, or the remains of one.
type transaction struct {
	w        *Writer
	files    []*file
	roots    map[string]*os.Root
	stateErr error // why no journal can be kept
}

func (t *transaction) close() {
	for _, root := range t.roots {
		root.Close()
	}
}

// attach gives f the root that confines its I/O.
func (t *transaction) attach(f *file) (err error) {
	if f.name, err = filepath.Rel(f.Base, f.Path); err != nil || !filepath.IsLocal(f.name) {
		return fmt.Errorf("it is outside %s", f.Base)
	}
	if t.roots[f.Base] == nil {
		root, err := os.OpenRoot(f.Base)
		if err != nil {
			return err
		}
		t.roots[f.Base] = root
	}
	f.root = t.roots[f.Base]
	return nil
}

// add checks a write against the disk, changing nothing.
func (t *transaction) add(write Write) error {
	f := &file{Write: write}
	if err := t.attach(f); err != nil {
		return f.wrap(err)
	}
	if err := f.inspect(); err != nil {
		return f.wrap(err)
	}
	if i := slices.IndexFunc(t.files, f.collides); i >= 0 {
		if twin := t.files[i]; twin.Delete != f.Delete || !bytes.Equal(twin.After, f.After) {
			return f.wrap(fmt.Errorf("it is the same file as %s, which is to get another text", twin.Path))
		}
		return nil
	}
	if f.Create || f.Delete || !bytes.Equal(f.Before, f.After) {
		t.files = append(t.files, f)
	}
	return nil
}

func (t *transaction) run() error {
	if len(t.files) == 0 {
		return nil
	}
	if err := t.stage(); err != nil {
		return t.abort(err)
	}
	for _, f := range t.files {
		if err := f.swap(t.w.step); err != nil {
			return t.abort(f.wrap(err))
		}
		t.w.step()
	}
	if t.needsJournal() {
		t.flushFolders()
	}
	t.dropJournal()
	return nil
}

// stage does all that can fail for want of space, except for writes in place, which it orders first.
func (t *transaction) stage() error {
	if err := t.saveJournal(); err != nil {
		return err
	}
	t.w.step()
	revised := false
	for _, f := range t.files {
		err := f.stage()
		if errors.Is(err, errCannotReplace) {
			f.InPlace, revised, err = true, true, f.discardTemp()
		}
		if err != nil {
			return f.wrap(err)
		}
		t.w.step()
	}
	slices.SortStableFunc(t.files, func(a, b *file) int { return a.rank() - b.rank() })
	if revised {
		return t.saveJournal()
	}
	return nil
}

// needsJournal reports whether a kill could leave the transaction half done.
func (t *transaction) needsJournal() bool {
	return len(t.files) > 1 || t.files[0].InPlace
}

// abort takes back what was written before cause arose.
func (t *transaction) abort(cause error) error {
	t.discardTemps()
	notes, err := t.rollBack(slices.DeleteFunc(slices.Clone(t.files), func(f *file) bool { return !f.touched }))
	if err == nil {
		t.dropJournal()
	}
	if len(notes) > 0 {
		return fmt.Errorf("%w; %s", cause, strings.Join(notes, "; "))
	}
	return cause
}

func (t *transaction) discardTemps() {
	for _, f := range t.files {
		_ = f.discardTemp() // a leftover is harmless, and must not stop a rollback
	}
}

// flushFolders makes the swaps outlast a power cut before the journal goes, where the system can.
func (t *transaction) flushFolders() {
	done := map[string]bool{}
	for _, f := range t.files {
		if folder := filepath.Dir(f.Path); !done[folder] {
			done[folder] = true
			flush(f.root.Open(filepath.Dir(f.name)))
		}
	}
}

func flush(folder *os.File, err error) {
	if err == nil {
		_ = folder.Sync() // not every system can sync a folder
		folder.Close()
	}
}

// wrap names the target in err, in place of the temporary file or system call that failed.
func (f *file) wrap(err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.Is(err, ErrChanged):
		return fmt.Errorf("%s has %w", f.Path, ErrChanged)
	case errors.As(err, &pathErr):
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.Path, err)
}
