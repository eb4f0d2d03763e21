//go:build !unix

package search

import "os"

const openFlags = os.O_RDONLY

// An opener opens regular files.
type opener struct{}

func (opener) open(root, name string) (*os.File, stamp, error) {
	f, err := os.Open(onDisk(root, name))
	if err != nil {
		return nil, stamp{}, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		f.Close()
		return nil, stamp{}, err
	}
	return f, stamp{info.Size(), info.ModTime()}, nil
}

func (opener) close() {}
