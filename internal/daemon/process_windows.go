package daemon

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// peerOf gives the process at the other end of a connection, or 0.
func peerOf(pipe uintptr) int {
	var pid uint32
	_ = windows.GetNamedPipeClientProcessId(windows.Handle(pipe), &pid)
	return int(pid)
}

// processOf gives nothing for a process that has ended.
func processOf(pid int) (p process, parent int) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return p, 0
	}
	defer windows.CloseHandle(handle)
	var info windows.PROCESS_BASIC_INFORMATION
	var started, unused windows.Filetime
	err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&info), uint32(unsafe.Sizeof(info)), nil)
	if err != nil || info.ExitStatus != windows.STATUS_PENDING ||
		windows.GetProcessTimes(handle, &started, &unused, &unused, &unused) != nil {
		return p, 0
	}
	return process{pid, started.Nanoseconds()}, int(info.InheritedFromUniqueProcessId)
}
