//go:build linux || darwin

package atomicwrite

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// writable is asked because a rename needs no right to the file that it replaces.
func writable(path string) bool { return unix.Access(path, unix.W_OK) == nil }

// HasOneName reports whether a file is known to have no other hard link.
func HasOneName(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

// copyMetadata gives dst the owner and the extended attributes of src.
func copyMetadata(dst, src *os.File) error {
	var have, want unix.Stat_t
	to, from := int(dst.Fd()), int(src.Fd())
	if err := errors.Join(unix.Fstat(to, &have), unix.Fstat(from, &want)); err != nil {
		return err
	}
	if have.Uid != want.Uid || have.Gid != want.Gid {
		if err := dst.Chown(int(want.Uid), int(want.Gid)); err != nil {
			return err
		}
	}
	names, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(from, buf) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		value, getErr := sized(func(buf []byte) (int, error) { return unix.Fgetxattr(from, name, buf) })
		err = errors.Join(err, getErr, unix.Fsetxattr(to, name, value, 0))
	}
	return err
}

// sized calls get once for the size of its answer and once for the answer.
func sized(get func(buf []byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	if n, err = get(buf); err != nil {
		return nil, err
	}
	return buf[:n], nil
}
