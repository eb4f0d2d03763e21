package keeper

import (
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
	capDACReadSearch        = 2
)

// confine restricts the calling thread and what it forks. It names the step that failed.
func confine(mode Mode, shut []string) (step string, err error) {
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
	if err := mountReadOnly(shut); err != nil {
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
	// Landlock does not govern files that are already open, such as any that squiggle itself inherited.
	_, _, errno := syscall.RawSyscall(sysCloseRange, rulesetFD, ^uintptr(0), closeRangeOnExec)
	return "withhold open files", asError(errno)
}

func prctl(option, value uintptr) error {
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0)
	return asError(errno)
}

// mountReadOnly covers those of the paths that exist. Landlock then forbids undoing it.
func mountReadOnly(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SLAVE, ""); err != nil {
		return err
	}
	for _, path := range paths {
		err := syscall.Mount(path, path, "", syscall.MS_BIND|syscall.MS_REC, "")
		if err == syscall.ENOENT || err == syscall.ENOTDIR {
			continue
		}
		if err != nil {
			return err
		}
		name, attr := append([]byte(path), 0), [4]uint64{mountAttrReadOnly}
		if _, _, errno := syscall.RawSyscall6(sysMountSetattr, 0, uintptr(unsafe.Pointer(&name[0])), atRecursive, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0); errno != 0 {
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
	if _, _, errno := syscall.RawSyscall(syscall.SYS_CAPGET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0); errno != 0 {
		return errno
	}
	kept := sets[0].permitted & (1<<capDACOverride | 1<<capDACReadSearch)
	clear(sets[:])
	sets[0].effective, sets[0].permitted = kept, kept
	_, _, errno := syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0)
	return asError(errno)
}

func asError(errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
