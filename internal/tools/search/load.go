package search

import (
	"errors"
	"io"
	"slices"

	"squiggle/internal/textfile"
)

const (
	maxFileSize = 64 << 20
	headSize    = 16 << 10 // read first, to spare reading the rest of a binary file
)

var (
	errTooLarge   = errors.New("too large")
	errNotRegular = errors.New("not a regular file")
)

// A loader gets the content of files, for one goroutine. What it returns is valid until the next call.
// It must be closed.
type loader struct {
	root   string
	limit  int64 // the size of the largest file to read
	binary bool  // give the bytes of files that are not text
	buf    []byte
	opener
}

// text returns f as UTF-8, from memory if it is there, or else textfile.ErrBinary or another error.
func (l *loader) text(f *file) ([]byte, error) {
	switch known := f.known.Load(); {
	case known != nil && known.binary && !l.binary:
		return nil, textfile.ErrBinary
	case known != nil && known.text != nil:
		return known.text, nil
	}
	_, text, err := l.decode(f)
	if err == nil && f.lacks(text) {
		f.wanted.Store(true)
	}
	return text, err
}

// decode is text from disk.
func (l *loader) decode(f *file) (r reading, text []byte, err error) {
	if l.binary {
		r, err = l.read(f.path, nil)
		return r, r.raw, err
	}
	if r, err = l.read(f.path, textfile.StartsBinary); err == nil {
		text, _, err = textfile.Decode(r.raw)
	}
	if f.source == nil {
		f.size = r.size
	} else if errors.Is(err, textfile.ErrBinary) && f.isVersion(r) {
		f.known.CompareAndSwap(nil, &summary{binary: true})
	}
	return r, text, err
}

// read returns a regular file. It gives up with textfile.ErrBinary if isBinary is set and says so
// of the file's start.
func (l *loader) read(path string, isBinary func(head []byte) bool) (r reading, err error) {
	f, found, err := l.open(l.root, path)
	if err != nil {
		return r, err
	}
	defer f.Close()
	r.stamp = found
	l.buf = l.buf[:0]
	if err := l.fill(f, min(r.size, headSize)); err != nil {
		return r, err
	}
	if isBinary != nil && isBinary(l.buf) {
		return r, textfile.ErrBinary
	}
	if r.size > l.limit {
		return r, errTooLarge
	}
	if err := l.fill(f, r.size); err != nil {
		return r, err
	}
	return reading{found, l.buf}, nil
}

// fill reads on until the buffer holds size bytes, or the file ends.
func (l *loader) fill(f io.Reader, size int64) error {
	have := len(l.buf)
	l.buf = slices.Grow(l.buf, int(size)-have)
	n, err := io.ReadFull(f, l.buf[have:size])
	l.buf = l.buf[:have+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}
