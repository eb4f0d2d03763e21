package undo

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/internal/workspace/blob"
)

// maxText is the size above which a file is streamed, and never held in memory.
const maxText = 32 << 20

// A store has contents by their blob.Sum: texts compressed, and large files as they are.
type store struct {
	texts blob.Store
	files string
}

func (s store) path(sum string) string {
	if s.large(sum) {
		return filepath.Join(s.files, sum)
	}
	return filepath.Join(s.texts.Dir, sum)
}

func (s store) has(sum string) bool { return fspath.Exists(s.path(sum)) }

// intact is has, and reads the copy too: a process that has a deleted file open can still write to it.
func (s store) intact(sum string) bool { return s.copyTo(io.Discard, sum) == nil }

func (s store) large(sum string) bool { return sum != "" && fspath.Exists(filepath.Join(s.files, sum)) }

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
	return atomicwrite.ReplaceWith(filepath.Join(s.files, sum), func(w io.Writer) error {
		got, err := copySum(w, path)
		if err == nil && got != sum {
			return fmt.Errorf("%s is being written", path)
		}
		return cmp.Or(err, w.(*os.File).Sync())
	})
}

// moveIn stores a large file that lies in the journal's folder, and gives its sum.
// One that has another name, as after a move, is copied, since it could be written through that.
func (s store) moveIn(path string, info fs.FileInfo) (string, error) {
	sum, err := copySum(io.Discard, path)
	if err = cmp.Or(err, os.MkdirAll(s.files, 0o700)); err != nil {
		return "", err
	}
	if !atomicwrite.HasOneName(info) && s.copyIn(path, sum) == nil { // on a full disk, the link is better than nothing
		return sum, nil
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

// flush waits until a file or folder is on disk.
func flush(path string) error {
	flag := os.O_RDONLY // since a kept file may be read-only
	if runtime.GOOS == "windows" {
		flag = os.O_RDWR // which alone may flush there
	}
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// keep deletes all contents but the live ones.
func (s store) keep(live map[string]bool) error {
	return errors.Join(s.texts.Keep(live), blob.Store{Dir: s.files}.Keep(live))
}
