package daemon

import "golang.org/x/sys/unix"

// peerOf gives the process at the other end of a connection, or 0.
func peerOf(socket uintptr) int {
	pid, _ := unix.GetsockoptInt(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid
}

// processOf gives nothing for a process that has ended.
func processOf(pid int) (p process, parent int) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return p, 0
	}
	return process{pid, info.Proc.P_starttime.Nano()}, int(info.Eproc.Ppid)
}
