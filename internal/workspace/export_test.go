package workspace

import (
	"testing"
	"time"
)

// AgeFiles makes every file count as old, so that stamps alone are trusted. The test must not be parallel.
func AgeFiles(t testing.TB) {
	saved := settleTime
	settleTime = -saved
	t.Cleanup(func() { settleTime = saved })
}

// Held returns how many bytes of present texts are in memory.
func (w *Workspace) Held() int64 { return w.held.Load() }

// WatchSmallTrees has macOS and Windows watch a project of any size, and wait for markers as long as a busy machine needs.
func WatchSmallTrees() { treeWatchFrom, markerWait = 0, 10*time.Second }
