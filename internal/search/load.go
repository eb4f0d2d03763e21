package search

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"squiggle/internal/textfile"
)

const (
	maxFileSize   = 64 << 20
	maxBinarySize = 4 << 20  // for hints, which alone look into binary files
	headSize      = 64 << 10 // read first, to spare reading the rest of a binary file
)

var (
	errTooLarge   = errors.New("too large")
	errNotRegular = errors.New("not a regular file")
)

// A loader gets the content of files, for one goroutine. What it returns is valid until the next call.
type loader struct {
	root string
	buf  []byte
}

// text returns f as UTF-8, from memory if it is there, or else textfile.ErrBinary or another error.
func (l *loader) text(f *file) ([]byte, error) {
	if known := f.known.Load(); known != nil && known.binary {
		return nil, textfile.ErrBinary
	} else if known != nil && known.text != nil {
		return known.text, nil
	}
	text, size, err := l.read(f.path, maxFileSize, looksBinary)
	if err == nil {
		text, _, err = textfile.Decode(text)
	}
	if isBinary := errors.Is(err, textfile.ErrBinary); err == nil || isBinary {
		f.remember(text, size, isBinary)
	}
	return text, err
}

// binary returns the bytes of a file that is not text.
func (l *loader) binary(f *file) ([]byte, error) {
	raw, size, err := l.read(f.path, maxBinarySize, nil)
	if err == nil {
		f.remember(raw, size, true)
	}
	return raw, err
}

func looksBinary(head []byte) bool {
	isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	return !isUTF16 && bytes.IndexByte(head, 0) >= 0
}

// read returns a regular file of at most limit bytes, and its size. It gives up with
// textfile.ErrBinary if isBinary is set and says so of the file's start.
func (l *loader) read(path string, limit int64, isBinary func(head []byte) bool) (raw []byte, size int64, err error) {
	f, err := os.OpenFile(onDisk(l.root, path), openFlags, 0)
	if err != nil {
		return nil, 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errNotRegular
	}
	size, l.buf = info.Size(), l.buf[:0]
	if isBinary != nil {
		if err := l.fill(f, min(size, headSize)); err != nil {
			return nil, 0, err
		}
		if isBinary(l.buf) {
			return nil, size, textfile.ErrBinary
		}
	}
	if size > limit {
		return nil, size, errTooLarge
	}
	if err := l.fill(f, size); err != nil {
		return nil, 0, err
	}
	return l.buf, int64(len(l.buf)), nil
}

// fill reads on until the buffer holds size bytes, or the file ends.
func (l *loader) fill(f fs.File, size int64) error {
	have := len(l.buf)
	l.buf = slices.Grow(l.buf, max(int(size)-have, 1)) // never nil, so that an empty text is kept like any other
	n, err := io.ReadFull(f, l.buf[have:size])
	l.buf = l.buf[:have+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}
