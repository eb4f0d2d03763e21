package sandbox

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"squiggle/internal/place"
	"squiggle/internal/sandbox/keeper"
)

// A landlockJail confines with Landlock, in a network namespace if it can have one.
type landlockJail struct {
	abi       int
	namespace namespace
	// mounts reports whether the namespace can also make paths read-only. It may be nil.
	mounts func() bool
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
		j := landlockJail{abi: abi, namespace: way}
		if err = try(j, keeper.Probe, file.Name()); err == nil {
			j.mounts = sync.OnceValue(j.tryMount)
			return j, nil
		}
	}
	return nil, err
}

// tryMount is a trial of its own, because some containers allow namespaces and no mounts.
func (j landlockJail) tryMount() bool {
	j.mounts = func() bool { return true }
	return j.namespace != noNamespace && tryRun(j, run{argv: []string{"/bin/sh", "-c", ":"}, dir: "/", readOnly: []string{os.TempDir()}}) == nil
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
	var spaces uintptr
	mode := keeper.Landlock
	if j.namespace != noNamespace && !r.network {
		mode, spaces = keeper.Isolated, unix.CLONE_NEWNET
	}
	if len(r.readOnly) > 0 && j.mounts != nil && j.mounts() {
		spaces |= unix.CLONE_NEWNS
		for _, path := range r.readOnly {
			r.argv = append([]string{keeper.ReadOnly, path}, r.argv...)
		}
	} else {
		r.writable = around(r.writable, r.readOnly)
	}
	ruleset, err := newRuleset(governed(j.abi, !r.network, mode == keeper.Isolated), r.writable)
	if err != nil {
		return nil, nil, err
	}
	cmd, release, err := kept(ctx, mode, r)
	if err != nil {
		ruleset.Close()
		return nil, nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, ruleset)
	if spaces != 0 {
		j.namespace.request(cmd.SysProcAttr, spaces)
	}
	return cmd, func() { release(); ruleset.Close() }, nil
}

// around replaces each folder that holds a shut path by its other entries, since Landlock
// cannot take back part of a grant. Nothing can then be added to that folder itself.
func around(writable, shut []string) (open []string) {
	for _, path := range writable {
		switch {
		case slices.Contains(shut, path):
		case slices.ContainsFunc(shut, func(s string) bool { return place.Within(s, path) }):
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				if entry.IsDir() || entry.Type().IsRegular() {
					open = append(open, around([]string{filepath.Join(path, entry.Name())}, shut)...)
				}
			}
		default:
			open = append(open, path)
		}
	}
	return open
}

func (n namespace) request(attr *syscall.SysProcAttr, spaces uintptr) {
	same := func(first, count int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: first, HostID: first, Size: count}}
	}
	switch n {
	case byPrivilege:
		attr.Cloneflags = spaces
	case asAllUsers:
		attr.Cloneflags = spaces | unix.CLONE_NEWUSER
		attr.UidMappings, attr.GidMappings = same(0, math.MaxInt32), same(0, math.MaxInt32)
	case asThisUser:
		attr.Cloneflags = spaces | unix.CLONE_NEWUSER
		attr.UidMappings, attr.GidMappings = same(os.Geteuid(), 1), same(os.Getegid(), 1)
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN} // for the keeper, to bring up loopback and to mount
	}
}
