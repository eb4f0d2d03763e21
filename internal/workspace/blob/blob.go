// Package blob keeps texts in a folder, compressed and named by their hash.
// The folder and its files are private to the user, since they hold source code.
package blob

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"squiggle/internal/workspace/atomicwrite"
)

// A Store is a folder of texts, which need not exist yet. Put and Get are safe
// for concurrent use, also across processes; Keep must not overlap with a Put.
type Store struct{ Dir string }

// Sum names a text: its SHA-256 in hex.
func Sum(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// Put stores a text unless it is there already. No reader sees half of it.
func (s Store) Put(text []byte) (sum string, err error) {
	sum = Sum(text)
	path := filepath.Join(s.Dir, sum)
	// An empty file is what a power cut leaves of a write that was never flushed.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return sum, nil
	}
	if err := atomicwrite.ReplaceWith(path, func(w io.Writer) error { return compress(w, text) }); err != nil {
		return "", err
	}
	return sum, nil
}

// compressors are reused because each holds about a megabyte of tables.
var compressors = sync.Pool{New: func() any {
	z, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only for an unknown level
	return z
}}

func compress(w io.Writer, text []byte) error {
	z := compressors.Get().(*gzip.Writer)
	defer compressors.Put(z)
	z.Reset(w)
	_, err := z.Write(text)
	return errors.Join(err, z.Close())
}

// Get returns the text that has this sum. The error is fs.ErrNotExist if the
// store has none. A damaged copy is an error too, and is removed so that the
// next Put can replace it.
func (s Store) Get(sum string) ([]byte, error) {
	if raw, err := hex.DecodeString(sum); err != nil || len(raw) != sha256.Size {
		return nil, fmt.Errorf("%q is not the sum of a text: %w", sum, fs.ErrNotExist)
	}
	path := filepath.Join(s.Dir, sum)
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := decompress(packed)
	if err != nil || Sum(text) != sum {
		os.Remove(path)
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return text, nil
}

func decompress(packed []byte) ([]byte, error) {
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(z)
}

// Keep deletes every file in the folder but the texts whose sums are live.
func (s Store) Keep(live map[string]bool) error {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !live[entry.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(s.Dir, entry.Name())))
		}
	}
	return err
}
