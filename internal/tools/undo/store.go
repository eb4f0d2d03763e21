package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"squiggle/internal/workspace/blob"
)

// maxText is the size above which a file is streamed, and never held in memory.
const maxText = 32 << 20

// A store has contents by their blob.Sum: texts compressed, and large files as they are.
type store struct {
	texts blob.Store
	files string
}

func (s store) has(sum string) bool {
	return s.large(sum) || exists(filepath.Join(s.texts.Dir, sum))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s store) large(sum string) bool { return sum != "" && exists(filepath.Join(s.files, sum)) }

func (s store) copyTo(w io.Writer, sum string) error {
	if !s.large(sum) {
		text, err := s.texts.Get(sum)
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	}
	got, err := copySum(w, filepath.Join(s.files, sum))
	if err == nil && got != sum {
		return errors.New("the journal's copy is damaged")
	}
	return err
}

// copyIn stores a large file, which must have this sum.
func (s store) copyIn(path, sum string) error {
	if err := os.MkdirAll(s.files, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(s.files, "put-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	got, err := copySum(temp, path)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if got != sum {
		return fmt.Errorf("%s is being written", path)
	}
	return os.Rename(temp.Name(), filepath.Join(s.files, sum))
}

// moveIn stores a large file that lies in the journal's folder, and gives its sum.
func (s store) moveIn(path string) (string, error) {
	sum, err := copySum(io.Discard, path)
	if err == nil {
		err = os.MkdirAll(s.files, 0o700)
	}
	if err != nil {
		return "", err
	}
	return sum, os.Rename(path, filepath.Join(s.files, sum))
}

// copySum copies a file to w, and gives its blob.Sum.
func copySum(w io.Writer, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(w, hash), file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// keep deletes all contents but the live ones.
func (s store) keep(live map[string]bool) error {
	return errors.Join(s.texts.Keep(live), blob.Store{Dir: s.files}.Keep(live))
}
