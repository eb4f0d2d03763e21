//go:build unix

package search

import (
	"errors"
	"io"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// openFlags neither follow a link nor wait on a pipe that took a file's place after it was listed.
const openFlags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK

// An opener opens files from their folder, which it holds open. Most of the time that a small file takes
// goes into finding it by its whole path, and into what package os does to set it up.
type opener struct {
	dir  string
	fd   int
	held bool
}

// A handle is an open regular file.
type handle int

func (o *opener) open(root, name string) (handle, stamp, error) {
	dir, base := path.Split(name)
	if !o.held || dir != o.dir {
		o.close()
		fd, err := openAt(unix.AT_FDCWD, onDisk(root, dir), unix.O_RDONLY|unix.O_DIRECTORY)
		*o = opener{dir, fd, err == nil}
	}
	from := o.fd
	if !o.held { // a folder that cannot be listed may still be entered
		from, base = unix.AT_FDCWD, onDisk(root, name)
	}
	fd, err := openAt(from, base, openFlags)
	if err != nil {
		return 0, stamp{}, err
	}
	var info unix.Stat_t
	if err = unix.Fstat(fd, &info); err == nil && info.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errNotRegular
	}
	if err != nil {
		unix.Close(fd)
		return 0, stamp{}, err
	}
	return handle(fd), stamp{info.Size, time.Unix(info.Mtim.Unix())}, nil
}

func (o *opener) close() {
	if o.held {
		unix.Close(o.fd)
		o.held = false
	}
}

func openAt(dir int, name string, flags int) (int, error) {
	for {
		if fd, err := unix.Openat(dir, name, flags|unix.O_CLOEXEC, 0); !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (h handle) Read(buf []byte) (int, error) {
	n, err := unix.Read(int(h), buf)
	switch {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

func (h handle) Close() error { return unix.Close(int(h)) }
