package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"squiggle/internal/memory"
)

// A share is one daemon's part of the memory that all of a user's may hold. Each keeps
// its own in a file beside its socket, so they need no word with each other.
type share struct {
	bytes    int64
	lastUsed int64 // Unix nanoseconds
}

const shareSuffix = ".share.1"

// memoryBudget is a quarter of the machine's, or 4 GiB where that is not known.
func memoryBudget() int64 {
	if installed := memory.Installed(); installed > 0 {
		return installed / 4
	}
	return 4 << 30
}

// held gives the memory of this process, and of its children where that can be known.
func held() int64 {
	if bytes := memory.Resident(os.Getpid()); bytes > 0 {
		return bytes
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.Sys - stats.HeapReleased)
}

// crowdedOut publishes a daemon's share, and reports whether it is over the budget
// together with the daemons that were used more recently. The last one used never is.
func crowdedOut(socket string, own share, budget int64) bool {
	_ = os.WriteFile(socket+shareSuffix, fmt.Appendln(nil, own.bytes, own.lastUsed), 0o600) // without it, the others only keep more
	names, _ := filepath.Glob(filepath.Join(filepath.Dir(socket), "*"+shareSuffix))
	var others int64
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || time.Since(info.ModTime()) > 3*monitorEvery {
			_ = os.Remove(name) // its daemon was killed
			continue
		}
		var other share
		text, _ := os.ReadFile(name)
		if _, err := fmt.Sscan(string(text), &other.bytes, &other.lastUsed); err == nil && other.lastUsed > own.lastUsed {
			others += other.bytes
		}
	}
	return others > 0 && others+own.bytes > budget
}
