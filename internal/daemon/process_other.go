//go:build !linux && !darwin && !windows

package daemon

// Here no host is seen, and so none is seen to go.

func peerOf(uintptr) int { return 0 }

func processOf(int) (p process, parent int) { return p, 0 }
