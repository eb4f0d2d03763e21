package atomicwrite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A state is what a transaction finds on disk for one of its files.
type state int

const (
	untouched state = iota
	written
	torn
	foreign // someone else has changed it
)

func (f *file) state() state {
	text, exists, err := f.read()
	switch {
	case err != nil:
		return foreign
	case f.isOld(text, exists):
		return untouched
	case f.isNew(text, exists):
		return written
	case exists && f.isTorn(text):
		return torn
	}
	return foreign
}

// recover settles the transaction of a process that died: one that got to its end stays, and any
// other is taken back. It can itself be interrupted. The caller holds the lock.
func (w *Writer) recover() (notes []string, err error) {
	files, err := w.readJournal()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, errDamaged):
		aside := w.journalPath() + ".damaged"
		note := "the record of an interrupted write is damaged, so that write may be half done; the record is kept as " + aside
		return []string{note}, os.Rename(w.journalPath(), aside)
	case err != nil:
		return nil, err
	}

	t := &transaction{w: w, roots: map[string]*os.Root{}}
	defer t.close()
	for _, f := range files {
		if err := t.attach(f); err == nil {
			t.files = append(t.files, f)
		} else if !errors.Is(err, fs.ErrNotExist) {
			notes = append(notes, fmt.Sprintf("%s could not be checked: %v", f.Path, err))
		}
	}
	unfinished := slices.ContainsFunc(t.files, (*file).pending)
	t.discardTemps()
	if unfinished {
		more, err := t.rollBack(t.files)
		notes = append(notes, more...)
		if err != nil {
			return notes, err
		}
	}
	return notes, os.Remove(w.journalPath())
}

// pending reports whether the file's swap is known not to have finished.
func (f *file) pending() bool {
	s := f.state()
	return s == untouched || s == torn || s == foreign && !f.missing(f.Temp)
}

// rollBack restores files and removes the folders made for the transaction. Where it cannot, it
// saves the earlier text and says so in a note. An error means that the journal holds the only copy.
func (t *transaction) rollBack(files []*file) (notes []string, err error) {
	for _, f := range slices.Backward(files) {
		why := f.restore(t.w.step)
		t.w.step()
		if why == nil {
			continue
		}
		note := fmt.Sprintf("%s was not restored: %v", f.Path, why)
		if copy, saveErr := t.w.rescue(f); saveErr != nil {
			err = saveErr
		} else if copy != "" {
			note += "; its earlier text is in " + copy
		}
		notes = append(notes, note)
	}
	t.removeFolders()
	return notes, err
}

func (f *file) restore(step func()) error {
	switch s := f.state(); {
	case s == untouched:
		return nil
	case s == foreign && (!f.InPlace || !f.touched): // a write that failed may stop at any byte
		return errors.New("someone has changed it since")
	case f.InPlace:
		err := f.overwrite(f.Before, step)
		if err != nil && f.state() == untouched { // it failed past the last byte that differed
			return nil
		}
		return err
	}
	back := *f
	back.Before, back.After, back.Create, back.Delete = f.After, f.Before, f.Delete, f.Create
	err := back.stage()
	if err == nil {
		step()
		err = back.swap(step)
	}
	return cmp.Or(err, back.discardTemp())
}

// rescue copies the earlier text of f, if it had one, into the state folder.
func (w *Writer) rescue(f *file) (path string, err error) {
	if f.Create {
		return "", nil
	}
	out, err := os.CreateTemp(w.dir, "rescued-*"+filepath.Ext(f.name))
	if err != nil {
		return "", err
	}
	_, err = out.Write(f.Before)
	if err = errors.Join(err, out.Close()); err != nil {
		os.Remove(out.Name())
		return "", err
	}
	return out.Name(), nil
}

// removeFolders removes the folders that the transaction made, unless something is in them.
func (t *transaction) removeFolders() {
	for _, f := range t.files {
		for _, folder := range f.Folders {
			if info, err := f.root.Lstat(folder); err == nil && info.IsDir() {
				_ = f.root.Remove(folder) // a later file's turn removes one that is shared
			}
		}
	}
}
