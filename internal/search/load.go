package search

import (
	"errors"
	"io"
	"io/fs"
	"os"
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
type loader struct {
	root  string
	limit int64 // the size of the largest file to read
	buf   []byte
}

// text returns f as UTF-8, from memory if it is there, or else textfile.ErrBinary or another error.
func (l *loader) text(f *file) ([]byte, error) {
	if f.isKnownBinary() {
		return nil, textfile.ErrBinary
	}
	if known := f.known.Load(); known != nil && known.text != nil {
		return known.text, nil
	}
	r, err := l.read(f.path, textfile.StartsBinary)
	var text []byte
	if err == nil {
		text, _, err = textfile.Decode(r.raw)
	}
	if err == nil {
		f.rememberText(r, text)
	} else if errors.Is(err, textfile.ErrBinary) {
		f.rememberBinary(r)
	}
	return text, err
}

// binary returns the bytes of a file that is not text.
func (l *loader) binary(f *file) ([]byte, error) {
	r, err := l.read(f.path, nil)
	if err == nil {
		f.rememberBinary(r)
	}
	return r.raw, err
}

// read returns a regular file. It gives up with textfile.ErrBinary if isBinary is set and says so
// of the file's start.
func (l *loader) read(path string, isBinary func(head []byte) bool) (r reading, err error) {
	f, err := os.OpenFile(onDisk(l.root, path), openFlags, 0)
	if err != nil {
		return r, err
	}
	defer f.Close()
	if r.info, err = f.Stat(); err != nil {
		return r, err
	}
	if !r.info.Mode().IsRegular() {
		return r, errNotRegular
	}
	l.buf = l.buf[:0]
	if err := l.fill(f, min(r.info.Size(), headSize)); err != nil {
		return r, err
	}
	if isBinary != nil && isBinary(l.buf) {
		return r, textfile.ErrBinary
	}
	if r.info.Size() > l.limit {
		return r, errTooLarge
	}
	if err := l.fill(f, r.info.Size()); err != nil {
		return r, err
	}
	return reading{r.info, l.buf}, nil
}

// fill reads on until the buffer holds size bytes, or the file ends.
func (l *loader) fill(f fs.File, size int64) error {
	have := len(l.buf)
	l.buf = slices.Grow(l.buf, int(size)-have)
	n, err := io.ReadFull(f, l.buf[have:size])
	l.buf = l.buf[:have+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}
