package daemon

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// peerOf gives the process at the other end of a connection, or 0.
func peerOf(socket uintptr) int {
	peer, err := syscall.GetsockoptUcred(int(socket), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(peer.Pid)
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
	ticks, _ := strconv.ParseInt(fields[started], 10, 64)
	return process{pid, ticks}, parent
}
