//go:build unix && !linux

package keeper

import "syscall"

func confine(Mode, []mount, string) (step string, err error) { return "", nil }

func childAttr() *syscall.SysProcAttr { return nil }

func stop(int) { killGroup() }

// killDescendants has nothing to find, since orphans are not adopted here. The launcher kills the group.
func killDescendants() {}

// raise reports every signal as SIGKILL, which alone the Go runtime cannot intercept.
func raise(syscall.Signal) { killGroup() }
