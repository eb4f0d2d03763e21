package keeper

import (
	"runtime"
	"syscall"
	"unsafe"
)

// Constants of the kernel's interface that package syscall lacks.
const (
	prSetChildSubreaper     = 36
	prSetNoNewPrivs         = 38
	sysCloseRange           = 436
	closeRangeOnExec        = 4
	sysMountSetattr         = 442
	atRecursive             = 0x8000
	mountAttrReadOnly       = 1
	sysLandlockRestrictSelf = 446
	capabilityVersion3      = 0x20080522
	capDACOverride          = 1
	setModeFilter           = 1
	filterAllowSpeculation  = 4
	filterNewListener       = 8
	filterWaitKillable      = 32
)

// confine restricts the calling thread and what it forks. It names the step that failed.
func confine(mode Mode, mounts []mount, filter string) (step string, err error) {
	if err := prctl(prSetChildSubreaper, 1); err != nil {
		return "adopt orphans", err
	}
	// The other threads stay unconfined, so the program must not be able to trace this process.
	if err := prctl(syscall.PR_SET_DUMPABLE, 0); err != nil {
		return "forbid tracing", err
	}
	if mode == Plain {
		return "", nil
	}
	if mode == Isolated {
		if err := raiseLoopback(); err != nil {
			return "bring up loopback", err
		}
	}
	if err := mountReadOnly(mounts); err != nil {
		return "make files read-only", err
	}
	if err := prctl(prSetNoNewPrivs, 1); err != nil {
		return "give up privileges", err
	}
	if err := dropCapabilities(); err != nil {
		return "give up capabilities", err
	}
	if _, _, errno := syscall.RawSyscall(sysLandlockRestrictSelf, rulesetFD, 0, 0); errno != 0 {
		return "apply Landlock", errno
	}
	if filter != "" {
		if err := applyFilter(filter == Supervised); err != nil {
			return "apply seccomp", err
		}
	}
	// Landlock does not govern files that are already open, such as any that squiggle itself inherited.
	_, _, errno := syscall.RawSyscall(sysCloseRange, rulesetFD, ^uintptr(0), closeRangeOnExec)
	return "withhold open files", asError(errno)
}

func prctl(option, value uintptr) error {
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0)
	return asError(errno)
}

// mountReadOnly covers those of the targets that exist. Landlock then forbids undoing it.
func mountReadOnly(mounts []mount) error {
	if len(mounts) == 0 {
		return nil
	}
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SLAVE, ""); err != nil {
		return err
	}
	for _, m := range mounts {
		err := syscall.Mount(m.source, m.target, "", syscall.MS_BIND|syscall.MS_REC, "")
		if err == syscall.ENOENT || err == syscall.ENOTDIR {
			continue
		}
		if err != nil {
			return err
		}
		name, attr := append([]byte(m.target), 0), [4]uint64{mountAttrReadOnly}
		_, _, errno := syscall.RawSyscall6(sysMountSetattr, 0, uintptr(unsafe.Pointer(&name[0])),
			atRecursive, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
		if errno != 0 {
			return errno
		}
	}
	// The working folder may lie under what is now covered.
	dir, err := syscall.Getwd()
	if err != nil {
		return err
	}
	return syscall.Chdir(dir)
}

// sysSeccomp is known for the architectures that get a filter.
func sysSeccomp() uintptr {
	if runtime.GOARCH == "amd64" {
		return 317
	}
	return 277
}

func applyFilter(supervised bool) error {
	var steps [128]syscall.SockFilter
	const stepSize = int(unsafe.Sizeof(steps[0]))
	size, err := syscall.Read(filterFD, unsafe.Slice((*byte)(unsafe.Pointer(&steps)), len(steps)*stepSize))
	if err != nil {
		return err
	}
	program := syscall.SockFprog{Len: uint16(size / stepSize), Filter: &steps[0]}
	apply := func(flags uintptr) (uintptr, syscall.Errno) {
		fd, _, errno := syscall.RawSyscall(sysSeccomp(), setModeFilter, flags|filterAllowSpeculation, uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	if !supervised {
		_, errno := apply(0)
		return asError(errno)
	}
	listener, errno := apply(filterNewListener | filterWaitKillable)
	if errno == syscall.EINVAL { // before Linux 5.19
		listener, errno = apply(filterNewListener)
	}
	if errno != 0 {
		return errno
	}
	defer syscall.Close(int(listener))
	return syscall.Sendmsg(filterFD, []byte{0}, syscall.UnixRights(int(listener)), nil, 0)
}

func raiseLoopback() error {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(fd)
	request := struct {
		name  [syscall.IFNAMSIZ]byte
		flags uint16
		_     [22]byte
	}{name: [syscall.IFNAMSIZ]byte{'l', 'o'}, flags: syscall.IFF_UP}
	_, _, errno := syscall.RawSyscall(syscall.SYS_IOCTL, uintptr(fd), syscall.SIOCSIFFLAGS, uintptr(unsafe.Pointer(&request)))
	return asError(errno)
}

// dropCapabilities leaves root only its passage through file modes, without
// which it could not read a checkout that belongs to another user.
func dropCapabilities() error {
	header := struct{ version, pid uint32 }{version: capabilityVersion3}
	var sets [2]struct{ effective, permitted, inheritable uint32 }
	_, _, errno := syscall.RawSyscall(syscall.SYS_CAPGET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0)
	if errno != 0 {
		return errno
	}
	kept := sets[0].permitted & (1 << capDACOverride)
	clear(sets[:])
	sets[0].effective, sets[0].permitted = kept, kept
	_, _, errno = syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0)
	return asError(errno)
}

func asError(errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
