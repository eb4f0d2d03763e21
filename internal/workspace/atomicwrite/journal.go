package atomicwrite

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"squiggle/internal/message"
)

// A journal is this line followed by the transaction's files as one gob.
const (
	journalHeader  = "squiggle-commit %d\n"
	journalVersion = 1
)

var errDamaged = errors.New("damaged journal")

func (w *Writer) journalPath() string { return filepath.Join(w.dir, "journal") }

// saveJournal fails only if the transaction cannot do without a journal. One that is atomic by
// itself uses it just to have its temporary file cleared away after a kill.
func (t *transaction) saveJournal() error {
	err := t.stateErr
	if err == nil {
		err = t.w.writeJournal(t.files, t.needsJournal())
	}
	if err != nil && t.needsJournal() {
		return message.New("cannot keep the journal that makes this write safe: %w; nothing was changed", err).
			WithHelp("edit one file at a time, which needs none")
	}
	return nil
}

// dropJournal ends the transaction. A journal that is not ours stays.
func (t *transaction) dropJournal() {
	if t.stateErr == nil {
		os.Remove(t.w.journalPath())
	}
}

func (w *Writer) writeJournal(files []*file, durable bool) error {
	draft := w.journalPath() + ".new"
	out, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	if _, err = fmt.Fprintf(out, journalHeader, journalVersion); err == nil {
		w.step()
		err = gob.NewEncoder(out).Encode(files)
	}
	if err == nil && durable {
		err = out.Sync()
	}
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	if err = os.Rename(draft, w.journalPath()); err == nil && durable {
		flush(os.Open(w.dir))
	}
	return err
}

func (w *Writer) readJournal() (files []*file, err error) {
	in, err := os.Open(w.journalPath())
	if err != nil {
		return nil, err
	}
	defer in.Close()
	reader := bufio.NewReader(in)
	var version int
	if _, err := fmt.Fscanf(reader, journalHeader, &version); err != nil {
		return nil, errDamaged
	}
	if version != journalVersion {
		return nil, fmt.Errorf("%s has format %d, which needs a newer squiggle", w.journalPath(), version)
	}
	if err := gob.NewDecoder(reader).Decode(&files); err != nil {
		return nil, errDamaged
	}
	return files, nil
}
