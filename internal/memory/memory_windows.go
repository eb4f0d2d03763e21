package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32             = windows.NewLazySystemDLL("kernel32.dll")
	getProcessMemoryInfo = kernel32.NewProc("K32GetProcessMemoryInfo")
	globalMemoryStatus   = kernel32.NewProc("GlobalMemoryStatusEx")
)

func residentAlone(pid int) int64 {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(process)
	var counters struct { // PROCESS_MEMORY_COUNTERS
		_, _          uint32
		_, workingSet uintptr
		_             [6]uintptr
	}
	_, _, _ = getProcessMemoryInfo.Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int64(counters.workingSet)
}

func childLister() func(pid int) []int {
	children := map[int][]int{}
	if all, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0); err == nil {
		defer windows.CloseHandle(all)
		p := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
		for err = windows.Process32First(all, &p); err == nil; err = windows.Process32Next(all, &p) {
			children[int(p.ParentProcessID)] = append(children[int(p.ParentProcessID)], int(p.ProcessID))
		}
	}
	return func(pid int) []int { return children[pid] }
}

// Installed gives the bytes that the machine has.
func Installed() int64 {
	var status struct { // MEMORYSTATUSEX
		size, _  uint32
		physical int64
		_        [6]uint64
	}
	status.size = uint32(unsafe.Sizeof(status))
	_, _, _ = globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status)))
	return status.physical
}
