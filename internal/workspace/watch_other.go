//go:build !linux && !darwin && !windows

package workspace

func newWatcher(*Workspace) watcher { return noWatcher{} }
