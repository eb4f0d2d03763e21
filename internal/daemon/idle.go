package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"time"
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
