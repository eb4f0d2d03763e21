// Package git prepares runs of git that only read.
package git

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// How long git's output may stay open. After an exit that covers a machine too busy to read it at once.
const afterExit, afterKill = 10 * time.Second, 50 * time.Millisecond

// Command returns a git that takes no lock, starts no hook or file monitor, stays off the
// network, and is not pointed elsewhere by the variables of a git hook that we may be running in.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	options := []string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.WaitDelay = dir, afterExit
	cmd.Cancel = func() error {
		cmd.WaitDelay = afterKill
		return cmd.Process.Kill()
	}
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG_")
	}), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0")
	return cmd
}
