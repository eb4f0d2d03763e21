package workspace

import "testing"

// AgeFiles makes every file count as old, so that stamps alone are trusted. The test must not be parallel.
func AgeFiles(t testing.TB) {
	saved := settleTime
	settleTime = -saved
	t.Cleanup(func() { settleTime = saved })
}

// Held returns how many bytes of present texts are in memory.
func (w *Workspace) Held() int64 { return w.held.Load() }
