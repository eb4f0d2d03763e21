//go:build unix

// Package keeper is the process that stands between squiggle and a program that
// it launches. It confines the program, ends as the program ends, and kills all
// that the program started once the program or squiggle is gone.
//
// The package must not import os, directly or not. Packages start in order of
// their imports, so this one can take over before the costly ones have begun.
package keeper

import (
	"runtime"
	"syscall"
)

// A keeper is squiggle's own executable, run with Marker in its environment and
// the arguments Name, a Mode, and then the program's own. It leads a session.
const (
	Name   = "squiggle-sandbox"
	Marker = "SQUIGGLE_KEEPER=1"
)

// A Mode says what a keeper has to set up.
type Mode string

// The modes.
const (
	// Plain confines nothing.
	Plain Mode = "plain"
	// Landlock enforces the ruleset that the keeper inherits.
	Landlock Mode = "landlock"
	// Isolated also brings up the loopback of the network namespace that the keeper starts in.
	Isolated Mode = "isolated"
	// Nice, before all that follows, lowers the priority.
	Nice = "nice"
	// Mount and two paths, any number of times before the program, make the keeper
	// mount the first read-only on the second, in the mount namespace that it starts in.
	Mount = "mount"
	// Filter, after those, makes it apply the seccomp filter that waits on a socket which it inherits.
	// Supervised does the same, and sends the filter's listener back.
	Filter, Supervised = "filter", "supervised"
)

// The files that a keeper inherits.
const (
	lifelineFD = 3 // a pipe that squiggle holds open for as long as the program may live
	reasonFD   = 4 // a pipe on which it says why the program did not start
	rulesetFD  = 5
	filterFD   = 6
)

type mount struct{ source, target string }

// cannotRun is the status with which shells report a program that did not start.
const cannotRun = 126

// Run does a keeper's work and exits, if args are those of a keeper.
func Run(args []string) {
	if len(args) < 3 || args[0] != Name {
		return
	}
	// Confinement and the signal on a parent's death both belong to the thread that forks.
	runtime.LockOSThread()
	mode, argv := Mode(args[1]), args[2:]
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reasonFD)
	if len(argv) > 1 && argv[0] == Nice {
		lowerPriority()
		argv = argv[1:]
	}
	var mounts []mount
	for len(argv) > 3 && argv[0] == Mount {
		mounts, argv = append(mounts, mount{argv[1], argv[2]}), argv[3:]
	}
	var filter string
	if len(argv) > 1 && (argv[0] == Filter || argv[0] == Supervised) {
		filter, argv = argv[0], argv[1:]
	}
	if step, err := confine(mode, mounts, filter); err != nil {
		fail(step, err)
	}
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: environ(), Files: []uintptr{0, 1, 2}, Sys: childAttr()})
	if err != nil {
		fail("run "+argv[0], err)
	}
	// Whoever is at the other end must see the program close its streams.
	for fd := range 3 {
		_ = syscall.Close(fd)
	}
	go func() {
		awaitClose(lifelineFD)
		stop(pid)
	}()
	status := await(pid)
	// This thread's calls may need a supervisor, which has died if squiggle has.
	swept := make(chan struct{})
	go func() {
		killDescendants()
		close(swept)
	}()
	<-swept
	if status.Signaled() {
		raise(status.Signal())
		syscall.Exit(128 + int(status.Signal()))
	}
	syscall.Exit(status.ExitStatus())
}

// lowerPriority does what it can. Linux may share the processors among sessions first, and a keeper leads one.
func lowerPriority() {
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 5)
	if fd, err := syscall.Open("/proc/self/autogroup", syscall.O_WRONLY|syscall.O_CLOEXEC, 0); err == nil {
		_, _ = syscall.Write(fd, []byte("5"))
		_ = syscall.Close(fd)
	}
}

func fail(step string, err error) {
	reason := "cannot " + step + ": " + err.Error()
	_, _ = syscall.Write(reasonFD, []byte(reason))
	_, _ = syscall.Write(2, []byte("squiggle: "+reason+"\n"))
	syscall.Exit(cannotRun)
}

func environ() (env []string) {
	for _, entry := range syscall.Environ() {
		if entry != Marker {
			env = append(env, entry)
		}
	}
	return env
}

func awaitClose(fd int) {
	for {
		if _, err := syscall.Read(fd, make([]byte, 1)); err != syscall.EINTR {
			return
		}
	}
}

// await reaps children, adopted ones included, until the one given has ended.
func await(pid int) (status syscall.WaitStatus) {
	for {
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		if ended == pid {
			return status
		}
		if err != nil && err != syscall.EINTR {
			syscall.Exit(cannotRun)
		}
	}
}

// killGroup kills the program, those of its descendants that stayed in the process group, and the keeper.
func killGroup() { _ = syscall.Kill(0, syscall.SIGKILL) }
