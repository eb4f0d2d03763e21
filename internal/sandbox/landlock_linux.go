package sandbox

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The ruleset is built here and inherited by the keeper, so that a fault in it is
// an error of the launch, and the keeper needs no library.

// The versions of Landlock's interface that first govern each thing.
const (
	abiRefer          = 2
	abiTruncate       = 3
	abiTCP            = 4
	abiAbstractSocket = 6
	abiNamedSocket    = 9
	abiUDP            = 10
)

const (
	fileRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	nodeRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK // never granted
	treeRights = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

func landlockABI() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return int(abi), nil
}

// governed lists what a ruleset denies unless a rule allows it. Signals are left
// free, because language servers send signal 0 to see whether their client lives.
// An offline program is kept from sockets, of which a namespace that isolates it does a part.
func governed(abi int, r run, isolated bool) unix.LandlockRulesetAttr {
	offline := !r.network
	since := func(first int, rights uint64) uint64 {
		if abi < first {
			return 0
		}
		return rights
	}
	attr := unix.LandlockRulesetAttr{
		Handled_access_fs: unix.LANDLOCK_ACCESS_FS_WRITE_FILE | treeRights | nodeRights |
			since(abiRefer, unix.LANDLOCK_ACCESS_FS_REFER) |
			since(abiTruncate, unix.LANDLOCK_ACCESS_FS_TRUNCATE),
	}
	if r.restricted {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_READ_FILE
	}
	if offline {
		attr.Handled_access_fs |= since(abiNamedSocket, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
		attr.Scoped = since(abiAbstractSocket, unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET)
	}
	if offline && !isolated {
		attr.Handled_access_net = since(abiTCP, unix.LANDLOCK_ACCESS_NET_BIND_TCP|unix.LANDLOCK_ACCESS_NET_CONNECT_TCP) |
			since(abiUDP, unix.LANDLOCK_ACCESS_NET_BIND_UDP|unix.LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP)
	}
	return attr
}

// newRuleset allows what a run lists as readable, writable and open to sockets, and the harmless devices.
func newRuleset(attr unix.LandlockRulesetAttr, r run) (*os.File, error) {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	ruleset := os.NewFile(fd, "landlock")
	for _, device := range devices {
		_ = allow(fd, device, attr.Handled_access_fs&fileRights) // a container may lack some
	}
	for _, path := range r.readable {
		_ = allow(fd, path, unix.LANDLOCK_ACCESS_FS_READ_FILE) // it may have gone since it was listed
	}
	for _, path := range r.writable {
		rights := attr.Handled_access_fs &^ nodeRights
		if r.restricted && !withinAny(path, r.sockets) {
			rights &^= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
		}
		if err := allow(fd, path, rights); err != nil {
			ruleset.Close()
			return nil, fmt.Errorf("allow writes to %s: %w", path, err)
		}
	}
	return ruleset, nil
}

// allow grants rights beneath a folder, or those of them that apply to a single file.
func allow(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_DIRECTORY, 0)
	if err == unix.ENOTDIR {
		rights &= fileRights
		fd, err = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
