// Package atomicwrite writes a set of files so that all of them change or none does,
// even if the disk fills or the process is killed.
//
// A transaction is written to a journal, staged in temporary files beside its targets, and then
// swapped in. Whoever next takes the lock and finds a journal takes back what is half done.
package atomicwrite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrChanged reports a file that no longer holds what the caller read.
var ErrChanged = errors.New("changed since it was read")

var errBusy = errors.New("another squiggle process is still writing files")

const lockWait = 30 * time.Second

// A Write replaces, creates or deletes one regular file.
type Write struct {
	Base           string // an allowed folder that holds Path; no I/O leaves it
	Path           string // absolute, with links resolved
	Before, After  []byte
	Create, Delete bool
	Mode           fs.FileMode // for Create; 0 is the default under the umask
}

// A Writer applies transactions one at a time, also among processes that share its state folder.
type Writer struct {
	dir string
	mu  sync.Mutex
	// step is called between any two changes to the disk, so that tests can die there.
	step func()
}

// Open returns a Writer that keeps its journal under stateDir, after recovering an interrupted
// transaction. The notes name what could not be put right.
//
// The Writer is never nil. An error says why stateDir is unusable; while it stays so, only a write
// that is atomic by itself (one file, without hard links) succeeds.
func Open(stateDir string) (w *Writer, notes []string, err error) {
	w = &Writer{dir: filepath.Join(stateDir, "commit"), step: func() {}}
	lock, err := w.lock()
	if err != nil {
		return w, nil, err
	}
	defer lock.Close()
	notes, err = w.recover()
	return w, notes, err
}

// Apply makes all the writes or, on any error, none.
// The error wraps ErrChanged if a file is not as its Write expects.
func (w *Writer) Apply(writes []Write) error {
	w.mu.Lock()
	defer w.mu.Unlock()

	lock, stateErr := w.lock()
	if errors.Is(stateErr, errBusy) {
		return stateErr
	}
	if stateErr == nil {
		defer lock.Close()
		var notes []string
		notes, stateErr = w.recover()
		if len(notes) > 0 {
			return fmt.Errorf("an earlier write was interrupted: %s", strings.Join(notes, "; "))
		}
	}

	t := &transaction{w: w, roots: map[string]*os.Root{}, stateErr: stateErr}
	defer t.close()
	for _, write := range writes {
		if err := t.add(write); err != nil {
			return err
		}
	}
	return t.run()
}

func (w *Writer) lock() (*flock.Flock, error) {
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(w.dir, "lock"))
	_, err := lock.TryLockContext(ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errBusy
	}
	return lock, err
}

// Replace writes one of squiggle's own files, which only the user may read, so that no reader sees half of it.
// It makes the folder if need be. The file is not flushed.
func Replace(name string, data []byte) error {
	return ReplaceWith(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// ReplaceWith is Replace for what is streamed. If write fails, the file stays as it was. The writer is an *os.File.
func ReplaceWith(name string, write func(io.Writer) error) error {
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, tempPrefix+"*"+tempSuffix)
	if err != nil {
		return err
	}
	if err = errors.Join(write(temp), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}
