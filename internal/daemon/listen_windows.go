package daemon

import (
	"crypto/rand"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A listener is a named pipe that only this user can open, and only from this machine.
// Its name is random, so that nobody can take it first, and stands in the file where other systems have the socket.
type listener struct {
	socket, name string
	access       windows.SecurityAttributes
	next         windows.Handle     // the instance that waits for a client
	closed       windows.Handle     // an event
	wait         windows.Overlapped // the system writes it, so it cannot be on a stack
}

func listen(socket string) (*listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	l := &listener{socket: socket, name: `\\.\pipe\squiggle-` + rand.Text()}
	l.access.Length = uint32(unsafe.Sizeof(l.access))
	if l.access.SecurityDescriptor, err = windows.SecurityDescriptorFromString("D:P(A;;GA;;;" + user.User.Sid.String() + ")"); err != nil {
		return nil, err
	}
	for _, event := range []*windows.Handle{&l.closed, &l.wait.HEvent} {
		if *event, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
			return nil, err
		}
	}
	if l.next, err = l.instance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE); err != nil {
		return nil, err
	}
	return l, os.WriteFile(socket, []byte(l.name), 0o600)
}

func (l *listener) instance(flags uint32) (windows.Handle, error) {
	const buffer = 64 << 10
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(l.name), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|flags,
		windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, buffer, buffer, 0, &l.access)
}

// accept is not called again once it has failed after Close.
func (l *listener) accept() (conn, error) {
	pipe := l.next
	_ = windows.ResetEvent(l.wait.HEvent)
	// Any other result means that a client has come already. If it has also left, the first read says so.
	if windows.ConnectNamedPipe(pipe, &l.wait) == windows.ERROR_IO_PENDING {
		if first, _ := windows.WaitForMultipleObjects([]windows.Handle{l.wait.HEvent, l.closed}, false, windows.INFINITE); first != 0 {
			_ = windows.CancelIoEx(pipe, &l.wait)
			_ = windows.GetOverlappedResult(pipe, &l.wait, new(uint32), true)
		}
	}
	if state, _ := windows.WaitForSingleObject(l.closed, 0); state == windows.WAIT_OBJECT_0 {
		_ = windows.CloseHandle(pipe)
		return nil, os.ErrClosed
	}
	next, err := l.instance(0)
	if err != nil {
		return nil, err
	}
	l.next = next
	return os.NewFile(uintptr(pipe), l.name), nil
}

func (l *listener) Close() error {
	_ = os.Remove(l.socket) // one that stays names no pipe
	return windows.SetEvent(l.closed)
}
