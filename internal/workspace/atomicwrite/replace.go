package atomicwrite

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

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
