//go:build !linux

package daemon

import "net"

// Here no host is seen, and so none is seen to go.

func peerOf(*net.UnixConn) int { return 0 }

func processOf(int) (p process, parent int) { return p, 0 }
