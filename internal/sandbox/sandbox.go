// Package sandbox runs other people's code so that it can read anything, write
// only where it is told to, reach no network unless told to, and never outlive this process.
//
// Linux confines with Landlock and a network namespace, and macOS with sandbox-exec.
// Other systems have no sandbox.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"squiggle/lint"
)

// Available says what confines programs here, or why nothing does.
// The first call finds out by trying.
func Available() (how string, err error) {
	j, err := systemJail()
	if err != nil {
		return "", err
	}
	return j.String(), nil
}

var systemJail = sync.OnceValues(findJail)

// A jail is one way to run a program.
type jail interface {
	fmt.Stringer
	// command prepares a run. The caller calls release once the command has ended.
	command(ctx context.Context, r run) (cmd *exec.Cmd, release func(), err error)
}

// A run is a program with its whole environment and all that it may write.
type run struct {
	argv, env []string
	dir       string
	writable  []string // paths that exist, with links resolved
	readOnly  []string // paths within those that stay shut, with links resolved
	network   bool
}

// waitDelay bounds the wait for a program's streams to close once it has ended or been told to.
const waitDelay = 2 * time.Second

// Launcher gives the value of lint.Site.Launch. Programs get env, their own
// variables, and those that lead to their temporary folder and caches.
// If unconfined is set, they also run where there is no sandbox.
//
// The command's process may be a keeper, whose child the program is. Its streams,
// exit status and process group are the program's. Callers leave its
// SysProcAttr, ExtraFiles and Cancel alone. A Writable path that is missing is made a folder.
func Launcher(env []string, unconfined bool) func(context.Context, lint.Program) (*exec.Cmd, func(), error) {
	return launcher{slices.Clone(env), unconfined, systemJail}.launch
}

type launcher struct {
	env        []string
	unconfined bool
	jail       func() (jail, error)
}

func (l launcher) launch(ctx context.Context, p lint.Program) (*exec.Cmd, func(), error) {
	j, err := l.jail()
	if err != nil {
		if p.Confined {
			return nil, nil, fmt.Errorf("there is no sandbox here (%w), and this command runs only in one", err)
		}
		if !l.unconfined {
			return nil, nil, fmt.Errorf("there is no sandbox here (%w); to run tools without one, the person can run `squiggle trust`", err)
		}
		j = noJail{}
	}
	if len(p.Argv) == 0 || !filepath.IsAbs(p.Argv[0]) {
		return nil, nil, fmt.Errorf("cannot run %q: it does not start with an absolute path", p.Argv)
	}
	if _, err := exec.LookPath(p.Argv[0]); err != nil {
		return nil, nil, fmt.Errorf("cannot run %s: %w", p.Argv[0], cause(err))
	}
	temp, err := os.MkdirTemp("", "squiggle-run-")
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	r, err := prepare(l.env, p, temp)
	if err != nil {
		removeAll(temp)
		return nil, nil, err
	}
	cmd, release, err := j.command(ctx, r)
	if err != nil {
		removeAll(temp)
		return nil, nil, fmt.Errorf("cannot set up the sandbox: %w", err)
	}
	return cmd, sync.OnceFunc(func() { release(); removeAll(temp) }), nil
}

// cause strips the layers of an error that only repeat the program's name.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// removeAll also removes folders that a program made read-only. What still resists is left to the system.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// noJail runs programs with all of this process's rights.
type noJail struct{}

func (noJail) String() string { return "nothing" }
