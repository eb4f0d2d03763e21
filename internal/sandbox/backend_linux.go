package sandbox

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"squiggle/internal/fspath"
	"squiggle/internal/sandbox/keeper"
)

// A landlockBackend confines with Landlock, in a network namespace if it can have one.
type landlockBackend struct {
	abi       int
	namespace namespace
	// mounts reports whether the namespace can also mount, and supervises whether a supervisor can answer a program's calls.
	mounts, supervises func() bool
}

// newLandlockBackend leaves each trial until its result is needed.
func newLandlockBackend(abi int, way namespace) landlockBackend {
	b := landlockBackend{abi: abi, namespace: way}
	b.mounts, b.supervises = sync.OnceValue(b.tryMount), sync.OnceValue(b.trySupervisor)
	return b
}

func always() bool { return true }
func never() bool  { return false }

// A namespace is a way to get a network namespace.
type namespace int

const (
	noNamespace namespace = iota
	byPrivilege           // with CAP_SYS_ADMIN
	asAllUsers            // in a user namespace that maps everyone, so that root can still read their files
	asThisUser            // in a user namespace that maps only us
)

// findBackend picks the strongest backend that really refuses a write.
func findBackend() (backend, error) {
	abi, err := landlockABI()
	if err != nil {
		return nil, fmt.Errorf("the kernel offers no Landlock: %w", err)
	}
	ways := []namespace{asThisUser, noNamespace}
	if os.Geteuid() == 0 {
		ways = append([]namespace{byPrivilege, asAllUsers}, ways...)
	}
	for _, way := range ways {
		b := newLandlockBackend(abi, way)
		if err = tryWrite(b); err == nil {
			return b, nil
		}
	}
	return nil, err
}

// tryMount is a trial of its own, because some containers allow namespaces and no mounts.
func (b landlockBackend) tryMount() bool {
	b.mounts = always
	return b.namespace != noNamespace &&
		tryRun(b, run{argv: []string{"/bin/sh", "-c", ":"}, dir: "/", readOnly: []string{os.TempDir()}}) == nil
}

// trySupervisor reads a secret, which succeeds only with its stand-in. That fails where
// tracing is forbidden, or under another supervisor, since the kernel allows only one.
func (b landlockBackend) trySupervisor() bool {
	b.mounts, b.supervises = never, always
	dir, err := os.MkdirTemp("", "squiggle-probe-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)
	r := run{dir: "/", restricted: true, root: fspath.Real(dir)}
	r.secrets = []string{filepath.Join(r.root, "secret")}
	r.argv = []string{"/bin/sh", "-c", `: <"$0"`, r.secrets[0]}
	return calls.arch != 0 && os.WriteFile(r.secrets[0], nil, 0o600) == nil && tryRun(b, r) == nil
}

func (b landlockBackend) String() string {
	how := fmt.Sprintf("Landlock (ABI %d)", b.abi)
	switch {
	case b.namespace != noNamespace:
		return how + " and a network namespace"
	case b.abi >= abiUDP:
		return how + ", which also refuses TCP and UDP"
	case b.abi >= abiTCP:
		return how + ", which also refuses TCP but not UDP"
	}
	return how + "; the network is not confined"
}

func (b landlockBackend) command(ctx context.Context, r run) (_ *exec.Cmd, _ func(), err error) {
	var undo []func()
	release := func() {
		for _, step := range slices.Backward(undo) {
			step()
		}
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	var spaces uintptr
	mode := keeper.Landlock
	if b.namespace != noNamespace && !r.network {
		mode, spaces = keeper.Isolated, unix.CLONE_NEWNET
	}

	// What can be mounted over is. Landlock has to leave out the rest.
	var steps []string // for the keeper
	denied, readOnly := slices.Concat(r.stores, r.secrets), r.readOnly
	covered := slices.DeleteFunc(slices.Clone(denied), func(path string) bool { return !fspath.IsFile(path) })
	if len(readOnly)+len(covered) > 0 && b.mounts() {
		dir, err := os.MkdirTemp("", "squiggle-run-")
		if err != nil {
			return nil, nil, err
		}
		undo = append(undo, func() { fspath.RemoveAll(dir) })
		for _, path := range readOnly {
			steps = append(steps, keeper.Mount, path, path)
		}
		for i, path := range covered {
			var text []byte
			if slices.Contains(r.secrets, path) {
				text = standIn(path)
			}
			file := filepath.Join(dir, strconv.Itoa(i))
			if err := os.WriteFile(file, text, 0o400); err != nil {
				return nil, nil, err
			}
			steps, r.readable = append(steps, keeper.Mount, file, path), append(r.readable, file)
		}
		// A mount is lost when its file is replaced, so Landlock still denies what is not in the workspace.
		denied = slices.DeleteFunc(denied, func(path string) bool { return r.inRoot(path) && slices.Contains(covered, path) })
		spaces, readOnly = spaces|unix.CLONE_NEWNS, nil
	}
	if r.restricted {
		r.readable = around(slices.Concat([]string{"/"}, r.readable, r.writable), denied)
	}
	r.writable = around(r.writable, slices.Concat(readOnly, denied))
	ruleset, err := newRuleset(governed(b.abi, r, mode == keeper.Isolated), r)
	if err != nil {
		return nil, nil, err
	}
	undo = append(undo, func() { ruleset.Close() })
	files := []*os.File{ruleset}

	f := filter{
		sockets: r.restricted && !r.network && b.abi < abiNamedSocket && calls.arch != 0, opens: slices.ContainsFunc(denied, r.inRoot),
	}
	f.supervised = (f.sockets || f.opens) && b.supervises()
	if f.sockets || f.supervised {
		s := supervisor{run: r, isolated: mode == keeper.Isolated, internet: mode == keeper.Isolated || b.abi < abiTCP}
		channel, step, err := s.offer(f)
		if err != nil {
			return nil, nil, err
		}
		undo = append(undo, func() { channel.Close() })
		steps, files = append(steps, step), append(files, channel)
	}

	r.argv = append(steps, r.argv...)
	cmd, end, err := withKeeper(ctx, mode, r)
	if err != nil {
		return nil, nil, err
	}
	undo, cmd.ExtraFiles = append(undo, end), append(cmd.ExtraFiles, files...)
	if spaces != 0 {
		b.namespace.request(cmd.SysProcAttr, spaces)
	}
	return cmd, release, nil
}

func (r run) inRoot(path string) bool {
	return r.root != "" && path != r.root && fspath.Within(path, r.root)
}

// view names the files that the rules of a running program are tied to. With neither mounts nor a supervisor,
// those are all that lie beside or above a secret.
func (b landlockBackend) view(root string, secrets []string) string {
	if len(secrets) > 0 && !b.mounts() && !b.supervises() {
		secrets = append(around([]string{root}, secrets), secrets...)
	}
	var view strings.Builder
	for _, path := range secrets {
		var info unix.Stat_t
		if unix.Stat(path, &info) == nil {
			fmt.Fprintln(&view, path, info.Ino)
		}
	}
	return view.String()
}

// around replaces each folder that holds a denied path by its other entries, since Landlock
// cannot take back part of a grant. What is added to that folder later has no grant.
func around(paths, denied []string) (open []string) {
	for _, path := range paths {
		inside := slices.DeleteFunc(slices.Clone(denied), func(s string) bool { return !fspath.Within(s, path) })
		if len(inside) == 0 {
			open = append(open, path)
		} else if !slices.Contains(inside, path) {
			open = append(open, around(children(path, inside), inside)...)
		}
	}
	return open
}

// children lists a folder's files and folders. Of one that cannot be listed, such as some systems' /home, it gives the ways to some paths.
func children(dir string, known []string) (paths []string) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() || entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	if !os.IsPermission(err) {
		return paths
	}
	for _, path := range known {
		first, _, _ := strings.Cut(strings.TrimPrefix(path[len(dir):], "/"), "/")
		path = filepath.Join(dir, first)
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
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
