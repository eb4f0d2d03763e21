package memory

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// residentAlone is libproc's proc_pidinfo with PROC_PIDTASKINFO.
func residentAlone(pid int) int64 {
	const callPidInfo, taskInfo = 2, 4
	var task struct {
		_, resident int64
		_           [80]byte
	}
	_, _, _ = syscall.Syscall6(syscall.SYS_PROC_INFO, callPidInfo, uintptr(pid), taskInfo, 0,
		uintptr(unsafe.Pointer(&task)), unsafe.Sizeof(task))
	return task.resident
}

func childLister() func(pid int) []int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", unix.Geteuid())
	for _, p := range all {
		children[int(p.Eproc.Ppid)] = append(children[int(p.Eproc.Ppid)], int(p.Proc.P_pid))
	}
	return func(pid int) []int { return children[pid] }
}

// Installed gives the bytes that the machine has.
func Installed() int64 {
	bytes, _ := unix.SysctlUint64("hw.memsize")
	return int64(bytes)
}
