package daemon

import (
	"bytes"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// peerOf gives the process at the other end of a connection, or 0.
func peerOf(c *net.UnixConn) (pid int) {
	if raw, err := c.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}

// processOf gives nothing for a process that has ended.
func processOf(pid int) (p process, parent int) {
	const state, ppid, started = 0, 1, 19 // the fields after the name, which can hold anything
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || fields[state] == "Z" {
		return p, 0
	}
	parent, _ = strconv.Atoi(fields[ppid])
	return process{pid, fields[started]}, parent
}
