package keeper

import (
	"strconv"
	"syscall"
	"unsafe"
)

// init starts a keeper without waiting for the rest of the executable to initialize.
func init() {
	for _, entry := range syscall.Environ() {
		if entry == Marker {
			Run(split(readFile("/proc/self/cmdline"), 0))
		}
	}
}

func childAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

func stop(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }

// killDescendants kills all remaining descendants, a generation at a time: as each dies,
// the keeper adopts its children, even those that left the process group.
func killDescendants() {
	for {
		ended, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if err == syscall.ECHILD {
			return
		}
		if ended != 0 {
			continue
		}
		var killed []int
		for _, pid := range children() {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				killed = append(killed, pid)
			}
		}
		if len(killed) == 0 {
			killGroup()
		}
		for _, pid := range killed {
			_, _ = syscall.Wait4(pid, nil, 0, nil) // the next round reaps what this misses
		}
	}
}

// children reads all of /proc, because the kernel's own list of children is optional.
func children() (pids []int) {
	self := strconv.Itoa(syscall.Getpid())
	for _, name := range readDir("/proc") {
		if pid, err := strconv.Atoi(name); err == nil && parent(readFile("/proc/"+name+"/stat")) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}

// parent picks from "PID (NAME) STATE PARENT ...", in which NAME may hold anything.
func parent(stat []byte) string {
	for i := len(stat) - 1; i >= 0; i-- {
		if stat[i] == ')' {
			if fields := split(stat[i:], ' '); len(fields) > 2 {
				return fields[2]
			}
		}
	}
	return ""
}

// raise ends the keeper by a signal, past the Go runtime's handler.
func raise(signal syscall.Signal) {
	var defaultAction [4]uint64
	const maskBytes = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&defaultAction)), 0, maskBytes, 0, 0)
	_ = syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), signal)
}

// split gives the fields that end with a terminator.
func split(text []byte, terminator byte) (fields []string) {
	start := 0
	for i, b := range text {
		if b == terminator {
			fields, start = append(fields, string(text[start:i])), i+1
		}
	}
	return fields
}

func readFile(name string) (text []byte) {
	readChunks(name, syscall.Read, func(chunk []byte) { text = append(text, chunk...) })
	return text
}

func readDir(name string) (names []string) {
	readChunks(name, syscall.ReadDirent, func(chunk []byte) { _, _, names = syscall.ParseDirent(chunk, -1, names) })
	return names
}

// readChunks passes on as much of a file as can be read.
func readChunks(name string, read func(int, []byte) (int, error), use func([]byte)) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer syscall.Close(fd)
	for chunk := make([]byte, 4096); ; {
		n, _ := read(fd, chunk)
		if n <= 0 {
			return
		}
		use(chunk[:n])
	}
}
