package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"squiggle/internal/sandbox/keeper"
)

// A supervisor answers the calls that a program's seccomp filter holds up.
//
// A program can change a call's arguments after they were read. So the supervisor makes each connection
// itself, from its own copy of the address, and lets an open go on only because Landlock still judges it.
type supervisor struct {
	run
	// isolated says that the program has its own abstract sockets, and internet that it may connect by IP.
	isolated, internet bool
	listener           int
}

// The kernel's seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	heldCall struct {
		id           uint64
		thread, _    uint32
		number, arch uint32
		_            uint64
		args         [6]uint64
	}
	callAnswer struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	fileAnswer struct {
		id                        uint64
		flags, file, _, fileFlags uint32
	}
)

// offer gives the socket on which a keeper finds a filter, and the step that makes it look. The caller closes the socket.
func (s supervisor) offer(f filter) (channel *os.File, step string, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, "", err
	}
	channel = os.NewFile(uintptr(pair[1]), "filter")
	if _, err := unix.Write(pair[0], f.compile()); err != nil {
		return nil, "", errors.Join(err, channel.Close(), unix.Close(pair[0]))
	}
	if !f.supervised {
		unix.Close(pair[0])
		return channel, keeper.Filter, nil
	}
	go s.serve(pair[0])
	return channel, keeper.Supervised, nil
}

// serve takes the filter's listener from the keeper, and answers until the program and all that it started have ended.
func (s supervisor) serve(channel int) {
	listener, err := receiveFile(channel)
	unix.Close(channel)
	if err != nil {
		return
	}
	s.listener = listener
	defer unix.Close(listener)
	var connecting sync.WaitGroup
	defer connecting.Wait()
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err == unix.EINTR {
			continue
		} else if err != nil || ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var c heldCall
		switch {
		case s.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)) != nil: // the caller was interrupted
		case c.number == calls.connect:
			connecting.Go(func() {
				answer := callAnswer{id: c.id}
				if err := s.connect(c); err != nil {
					errno, _ := errors.AsType[unix.Errno](err)
					answer.errno = -int32(max(errno, unix.EPERM))
				}
				s.answer(answer)
			})
		case s.open(c) != nil:
			s.answer(callAnswer{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
		}
	}
}

func receiveFile(socket int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
		if files, _ := unix.ParseUnixRights(&messages[0]); len(files) == 1 {
			return files[0], nil
		}
	}
	return 0, unix.EBADMSG
}

func (s supervisor) control(request uintptr, message unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.listener), request, uintptr(message)); errno != 0 {
		return errno
	}
	return nil
}

func (s supervisor) answer(a callAnswer) {
	for s.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&a)) == unix.EINTR { // any other failure means that the caller is gone
	}
}

// connect reaches only the Unix sockets that lie in the program's own folders.
func (s supervisor) connect(c heldCall) error {
	socket, err := c.file(int(int32(c.args[0])))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	address, err := c.read(c.args[1], min(int(uint32(c.args[2])), unix.SizeofSockaddrAny))
	if err != nil || len(address) < 3 {
		return unix.EINVAL
	}
	if err := s.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id)); err != nil {
		return err // the thread's number may be another's by now
	}
	domain, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	switch name := address[2:]; {
	case err != nil:
		return err
	case domain == unix.AF_UNIX && name[0] != 0:
		target, path, err := c.locate(unix.AT_FDCWD, unix.ByteSliceToString(name), 0)
		if err != nil {
			return err
		}
		defer unix.Close(target)
		if !withinAny(path, s.sockets) {
			return unix.EACCES
		}
		return unix.Connect(socket, &unix.SockaddrUnix{Name: ownFile(target)})
	case domain == unix.AF_UNIX && s.isolated, (domain == unix.AF_INET || domain == unix.AF_INET6) && s.internet:
		_, _, errno := unix.Syscall(uintptr(calls.connect), uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
		if errno != 0 {
			return errno
		}
		return nil
	}
	return unix.EACCES
}

// open answers a read in the workspace: of a secret with its stand-in, and of any other file with that file,
// which Landlock refuses if it is newer than the program and lies beside a secret. An error leaves the call to Landlock.
func (s supervisor) open(c heldCall) error {
	dir, args := unix.AT_FDCWD, c.args[:]
	if c.number == calls.openat {
		dir, args = int(int32(args[0])), args[1:]
	}
	flags := int(uint32(args[1]))
	if flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC|unix.O_DIRECTORY|unix.O_PATH) != unix.O_RDONLY {
		return unix.EACCES
	}
	name, err := c.read(args[0], unix.PathMax)
	if err != nil {
		return err
	}
	target, path, err := c.locate(dir, unix.ByteSliceToString(name), flags&unix.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	var info unix.Stat_t
	if !s.inRoot(path) || unix.Fstat(target, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return unix.EACCES
	}
	var file int
	switch {
	case slices.Contains(s.secrets, path):
		file, err = memoryFile(standIn(path))
	case info.Nlink == 0 || withinAny(path, s.stores) && !withinAny(s.root, s.stores):
		return unix.EACCES
	default:
		file, err = unix.Open(ownFile(target), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return err
	}
	defer unix.Close(file)
	answer := fileAnswer{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, file: uint32(file), fileFlags: uint32(flags & unix.O_CLOEXEC)}
	return uninterrupted(func() error { return s.control(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&answer)) })
}

func memoryFile(text []byte) (int, error) {
	file, err := unix.MemfdCreate("stand-in", unix.MFD_CLOEXEC)
	if err == nil {
		_, _ = unix.Pwrite(file, text, 0) // an empty one serves too
	}
	return file, err
}

// uninterrupted holds back signals during a call. One that interrupts the handing over of a file makes the open return 0.
func uninterrupted(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, old unix.Sigset_t
	for i := range all.Val {
		all.Val[i]--
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &old); err != nil {
		return err
	}
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil) //nolint:errcheck // it worked a moment ago
	return call()
}

func ownFile(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// read copies as much as there is of some bytes of the caller's memory.
func (c heldCall) read(address uint64, size int) ([]byte, error) {
	memory, err := unix.Open(fmt.Sprintf("/proc/%d/mem", c.thread), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(memory)
	text := make([]byte, max(size, 0))
	n, err := unix.Pread(memory, text, int64(address))
	return text[:max(n, 0)], err
}

// file duplicates one of the caller's open files.
func (c heldCall) file(fd int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.thread))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(status, []byte("\nTgid:"))
	var pid int
	if _, err := fmt.Sscan(string(rest), &pid); err != nil {
		return 0, err
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, fd, 0)
}

// locate finds what the caller means by a name in one of its open folders. It gives a handle that reads nothing, and the real path.
func (c heldCall) locate(dir int, name string, flags int) (handle int, path string, err error) {
	from := unix.AT_FDCWD
	if !strings.HasPrefix(name, "/") {
		link := fmt.Sprintf("/proc/%d/fd/%d", c.thread, dir)
		if dir == unix.AT_FDCWD {
			link = fmt.Sprintf("/proc/%d/cwd", c.thread)
		}
		if from, err = unix.Open(link, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
			return 0, "", err
		}
		defer unix.Close(from)
	}
	// A link such as /proc/self/fd/1 would mean a file of this process.
	how := unix.OpenHow{Flags: uint64(unix.O_PATH | unix.O_CLOEXEC | flags), Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if handle, err = unix.Openat2(from, name, &how); err != nil {
		return 0, "", err
	}
	if path, err = os.Readlink(ownFile(handle)); err != nil {
		unix.Close(handle)
	}
	return handle, path, err
}
