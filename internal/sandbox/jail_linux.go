package sandbox

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"squiggle/internal/sandbox/keeper"
)

// A landlockJail confines with Landlock, in a network namespace if it can have one.
type landlockJail struct {
	abi       int
	namespace namespace
}

// A namespace is a way to get a network namespace.
type namespace int

const (
	noNamespace namespace = iota
	byPrivilege           // with CAP_SYS_ADMIN
	asAllUsers            // in a user namespace that maps everyone, so that root can still read their files
	asThisUser            // in a user namespace that maps only us
)

// findJail picks the strongest jail that really refuses a write.
func findJail() (jail, error) {
	abi, err := landlockABI()
	if err != nil {
		return nil, fmt.Errorf("the kernel offers no Landlock: %w", err)
	}
	ways := []namespace{asThisUser, noNamespace}
	if os.Geteuid() == 0 {
		ways = append([]namespace{byPrivilege, asAllUsers}, ways...)
	}
	file, err := os.CreateTemp("", "squiggle-probe-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	for _, way := range ways {
		j := landlockJail{abi, way}
		if err = try(j, keeper.Probe, file.Name()); err == nil {
			return j, nil
		}
	}
	return nil, err
}

func (j landlockJail) String() string {
	how := fmt.Sprintf("Landlock (ABI %d)", j.abi)
	switch {
	case j.namespace != noNamespace:
		return how + " and a network namespace"
	case j.abi >= abiUDP:
		return how + ", which also refuses TCP and UDP"
	case j.abi >= abiTCP:
		return how + ", which also refuses TCP but not UDP"
	}
	return how + "; the network is not confined"
}

func (j landlockJail) command(ctx context.Context, r run) (*exec.Cmd, func(), error) {
	ruleset, err := newRuleset(j.abi, r.writable, j.namespace == noNamespace)
	if err != nil {
		return nil, nil, err
	}
	mode := keeper.Isolated
	if j.namespace == noNamespace {
		mode = keeper.Landlock
	}
	cmd, release, err := kept(ctx, mode, r)
	if err != nil {
		ruleset.Close()
		return nil, nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, ruleset)
	j.namespace.request(cmd.SysProcAttr)
	return cmd, func() { release(); ruleset.Close() }, nil
}

func (n namespace) request(attr *syscall.SysProcAttr) {
	same := func(first, count int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: first, HostID: first, Size: count}}
	}
	switch n {
	case byPrivilege:
		attr.Cloneflags = unix.CLONE_NEWNET
	case asAllUsers:
		attr.Cloneflags = unix.CLONE_NEWNET | unix.CLONE_NEWUSER
		attr.UidMappings, attr.GidMappings = same(0, math.MaxInt32), same(0, math.MaxInt32)
	case asThisUser:
		attr.Cloneflags = unix.CLONE_NEWNET | unix.CLONE_NEWUSER
		attr.UidMappings, attr.GidMappings = same(os.Geteuid(), 1), same(os.Getegid(), 1)
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN} // for the keeper, to bring up loopback
	}
}
