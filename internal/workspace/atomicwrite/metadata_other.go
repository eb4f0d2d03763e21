//go:build !linux && !darwin

package atomicwrite

import (
	"errors"
	"io/fs"
	"os"
)

// Here every existing file is written in place, which keeps its links and access lists,
// and leaves it to the system to refuse a file that may not be written.

func writable(string) bool { return true }

// HasOneName reports whether a file is known to have no other hard link.
func HasOneName(fs.FileInfo) bool { return false }

func copyMetadata(_, _ *os.File) error { return errors.ErrUnsupported }
