package wire

import (
	"net"
	"os/exec"
	"syscall"
)

func dial(socket string) (conn, error) { return net.Dial("unix", socket) }

func detach(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow | syscall.CREATE_NEW_PROCESS_GROUP}
}
