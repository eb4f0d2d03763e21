// Package statefile keeps a file up to date with some state in memory, without keeping an agent waiting.
package statefile

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/workspace/atomicwrite"
)

// A kill can lose saveWithin of the state. It is longer for a state so large that encoding it,
// which holds up every hook, would take more than one part in saveShare of the time.
const (
	saveWithin = 20 * time.Millisecond
	saveShare  = 50
)

// A File is safe for concurrent use.
type File struct {
	name   string
	encode func() ([]byte, error)

	due        atomic.Bool
	encodeTook atomic.Int64
	failed     atomic.Bool

	mu     sync.Mutex // held during a write
	last   []byte
	closed bool
}

// New takes what the file holds now, which is not written again.
func New(name string, holds []byte, encode func() ([]byte, error)) *File {
	return &File{name: name, last: holds, encode: encode}
}

// SaveSoon has the file written once the reply is on its way.
func (f *File) SaveSoon() {
	if f.due.CompareAndSwap(false, true) {
		time.AfterFunc(max(saveWithin, saveShare*time.Duration(f.encodeTook.Load())), func() {
			f.due.Store(false)
			f.Save()
		})
	}
}

// Save writes the file now.
func (f *File) Save() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failed.Store(f.write(f.encode) != nil)
}

// Failed reports whether the last write did.
func (f *File) Failed() bool { return f.failed.Load() }

// Close writes the file for the last time, with what encode gives. If that is nil, the file stays as it is.
func (f *File) Close(encode func() ([]byte, error)) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if encode != nil {
		err = f.write(encode)
	}
	f.closed = true
	return err
}

func (f *File) write(encode func() ([]byte, error)) error {
	if f.closed {
		return nil
	}
	start := time.Now()
	data, err := encode()
	f.encodeTook.Store(int64(time.Since(start)))
	if err != nil || bytes.Equal(data, f.last) {
		return err
	}
	if err := atomicwrite.Replace(f.name, data); err != nil {
		return err
	}
	f.last = data
	return nil
}
