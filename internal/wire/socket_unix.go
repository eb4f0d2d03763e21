//go:build unix

package wire

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// dial does without package net, which would have the hook load the C library at every start.
func dial(socket string) (conn, error) {
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	if err = syscall.SetNonblock(fd, true); err == nil {
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: socket}) // which would wait for a stuck daemon
	}
	if err == nil {
		err = syscall.SetNonblock(fd, false)
	}
	if err != nil {
		syscall.Close(fd)
		return nil, err
	}
	return blocking{os.NewFile(uintptr(fd), socket)}, nil
}

// A blocking socket waits in the kernel. Waking the runtime's poller for one exchange would add a tenth to a hook's time.
type blocking struct{ file *os.File }

func (b blocking) Read(p []byte) (int, error)  { return timed(b.file.Read(p)) }
func (b blocking) Write(p []byte) (int, error) { return timed(b.file.Write(p)) }

func timed(n int, err error) (int, error) {
	if errors.Is(err, syscall.EAGAIN) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

// SetDeadline gives each later read and write the time that is left now.
func (b blocking) SetDeadline(t time.Time) error {
	left := syscall.NsecToTimeval(max(time.Until(t), time.Millisecond).Nanoseconds())
	return b.control(func(fd int) error {
		return errors.Join(
			syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &left),
			syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &left))
	})
}

// Close also ends a read that is in progress.
func (b blocking) Close() error {
	_ = b.control(func(fd int) error { return syscall.Shutdown(fd, syscall.SHUT_RDWR) }) // the other end may be gone
	return b.file.Close()
}

func (b blocking) control(f func(fd int) error) (failure error) {
	raw, err := b.file.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { failure = f(int(fd)) })
	}
	return errors.Join(err, failure)
}

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
