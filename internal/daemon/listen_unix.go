//go:build unix

package daemon

import (
	"net"
	"os"
)

type listener struct{ *net.UnixListener }

// listen replaces a socket that the lock shows to be stale.
func listen(socket string) (listener, error) {
	_ = os.Remove(socket)
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	return listener{l}, err
}

func (l listener) accept() (conn, error) { return l.AcceptUnix() }
