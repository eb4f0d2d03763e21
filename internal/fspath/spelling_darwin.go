package fspath

import (
	"bytes"
	"os"
	"syscall"
	"unsafe"
)

// knownToBeStored asks the kernel for the path of a file or folder, which spares reading every folder above it.
func knownToBeStored(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return false
	}
	fd, err := syscall.Open(path, syscall.O_EVTONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	var buffer [1024]byte // MAXPATHLEN
	_, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETPATH, uintptr(unsafe.Pointer(&buffer)))
	stored, _, _ := bytes.Cut(buffer[:], []byte{0})
	return errno == 0 && string(stored) == path
}
