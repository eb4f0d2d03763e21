package daemon

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"squiggle/internal/memory"
)

// limits say when a daemon exits.
type limits struct {
	// every is how often it looks.
	every time.Duration
	// linger is how long a process must outlast a request to be taken for its host.
	linger time.Duration
	// idle is how long it waits for a request. brief takes its place once
	// its hosts are gone, or while the user's daemons hold more than memory.
	idle, brief time.Duration
	memory      int64
}

const monitorEvery = 10 * time.Second

func usualLimits() limits {
	return limits{every: monitorEvery, linger: monitorEvery, idle: 30 * time.Minute, brief: time.Minute, memory: memoryBudget()}
}

// monitorIdle ends the daemon once it is no longer wanted, and gives memory back while it is idle.
func (d *daemon) monitorIdle(ctx context.Context, l limits) {
	own, _ := os.Stat(d.socket)
	ticker := time.NewTicker(l.every)
	defer ticker.Stop()
	defer os.Remove(d.socket + shareSuffix)
	var trimmed int64
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now, socketErr := os.Stat(d.socket)
		_, rootErr := os.Stat(d.root)
		last := d.lastUsed.Load()
		idle := time.Since(time.Unix(0, last))
		crowded := crowdedOut(d.socket, share{held(), last}, l.memory)
		switch {
		case socketErr != nil || !os.SameFile(own, now) || rootErr != nil:
			d.quit()
		case d.active.Load() > 0 || idle < l.every:
		case (d.hosts.gone(l.linger) || crowded) && idle > l.brief || idle > l.idle:
			d.quit()
		case trimmed != last:
			trimmed = last
			debug.FreeOSMemory()
		}
	}
}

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
