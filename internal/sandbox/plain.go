package sandbox

import (
	"context"
	"os/exec"
)

// Plain prepares a program that is confined in nothing and gets exactly env. As with
// a Launcher's, all that it starts ends with it, with ctx, or with this process.
// argv starts with an absolute path. The caller calls release once the command has ended.
func Plain(ctx context.Context, dir string, argv, env []string) (cmd *exec.Cmd, release func(), err error) {
	return noJail{}.command(ctx, run{argv: argv, env: env, dir: dir})
}

// RemoveAll removes a folder in which programs have worked, as far as the system lets it.
func RemoveAll(dir string) { removeAll(dir) }
