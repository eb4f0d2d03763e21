//go:build unix

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"squiggle/internal/sandbox/keeper"
)

// Main comes first in main, and in the TestMain of a package that launches programs.
// It never returns in a process that was started to keep one, or to serve one as its Go build cache.
func Main() {
	keeper.Run(os.Args)
	runGoCache(os.Args)
}

func (noBackend) command(ctx context.Context, r run) (*exec.Cmd, func(), error) {
	return withKeeper(ctx, keeper.Plain, r)
}

// withKeeper prepares a keeper for a run. The keeper watches a pipe whose other end only
// this process holds, so it learns of our death however that comes, and from whichever thread it was started.
func withKeeper(ctx context.Context, mode keeper.Mode, r run) (*exec.Cmd, func(), error) {
	self, err := executable()
	if err != nil {
		return nil, nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	reasons, theirReasons, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, ours.Close(), theirs.Close())
	}
	if r.lowPriority {
		r.argv = append([]string{keeper.Nice}, r.argv...)
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Args = append([]string{keeper.Name, string(mode)}, r.argv...)
	cmd.Dir, cmd.Env = r.dir, append(slices.Clip(r.env), keeper.Marker)
	cmd.ExtraFiles = []*os.File{theirs, theirReasons}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // which also takes away the terminal
	cmd.Cancel, cmd.WaitDelay = ours.Close, waitDelay
	return cmd, func() {
		ours.Close()
		theirs.Close()
		theirReasons.Close()
		defer reasons.Close()
		if r.notStarted != nil && cmd.ProcessState != nil {
			if reason, _ := io.ReadAll(reasons); len(reason) > 0 {
				r.notStarted(errors.New(string(reason)))
			}
		}
		// A keeper that was itself killed has left its group behind.
		if state := cmd.ProcessState; state != nil && (runtime.GOOS != "linux" || !state.Exited()) {
			_ = syscall.Kill(-state.Pid(), syscall.SIGKILL)
		}
	}, nil
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still this build after an upgrade has replaced the file
	}
	return os.Executable()
}

// tryWrite fails unless a backend runs a program, and refuses it a write.
func tryWrite(b backend) error {
	file, err := os.CreateTemp("", "squiggle-probe-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	return tryRun(b, run{argv: []string{"/bin/sh", "-c", `! (echo >>"$0") 2>/dev/null`, file.Name()}, dir: "/"})
}

func tryRun(b backend, r run) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd, release, err := b.command(ctx, r)
	if err != nil {
		return err
	}
	defer release()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace("a trial failed "+string(out)), err)
	}
	return nil
}

// devices may be written by every program.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
