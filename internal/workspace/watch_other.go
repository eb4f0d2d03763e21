//go:build !linux

package workspace

// There is no watcher on this system, so every folder is swept. The other
// kernels' interfaces cannot promise that a finished write has been reported.
type (
	watcher struct{}
	watchID int32
)

func newWatcher() *watcher                      { return nil }
func (*watcher) add(string, string) watchID     { return 0 }
func (*watcher) remove(watchID, string)         {}
func (*watcher) drain(*scanQueue)               {}
func (*watcher) await([]string) <-chan struct{} { return nil }
func (*watcher) close()                         {}
