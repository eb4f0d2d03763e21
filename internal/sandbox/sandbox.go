// Package sandbox runs other people's code so that it reads no secrets, writes only where
// it is told to, reaches no network unless told to, and never outlives this process.
//
// Linux confines with Landlock, namespaces and seccomp, and macOS with sandbox-exec.
// Other systems have no sandbox.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// Available says what confines programs here, or why nothing does.
// The first call finds out by trying.
func Available() (how string, err error) {
	b, err := systemBackend()
	if err != nil {
		return "", err
	}
	return b.String(), nil
}

// TrustAdvice tells a user whose system has no sandbox what that holds back.
const TrustAdvice = "there is no sandbox on this system, so tools that run a project's own code are off: tests, cargo, ESLint, mypy " +
	"and the like. Go, TypeScript, Pyright, Ruff and syntax checks work. `squiggle trust` in a project turns on the rest, with your rights"

var systemBackend = sync.OnceValues(findBackend)

// A backend is one way to run a program.
type backend interface {
	fmt.Stringer
	// command prepares a run. The caller calls release once the command has ended.
	command(ctx context.Context, r run) (cmd *exec.Cmd, release func(), err error)
}

// A run is a program with its whole environment and all that it may write.
type run struct {
	argv, env   []string
	dir         string
	writable    []string // paths that exist, with links resolved
	readOnly    []string // paths within those that stay read-only, with links resolved
	network     bool
	lowPriority bool
	notStarted  func(reason error) // may be nil

	// restricted is set if the rest applies. All paths have their links resolved.
	restricted bool
	root       string   // of the workspace
	stores     []string // files and folders that are not to be read, which need not exist
	secrets    []string // the same for files of the project, which exist
	readable   []string // paths that can be read even within a store, as the writable ones can
	sockets    []string // the folders in which Unix sockets can be reached
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(path, dir) })
}

// waitDelay bounds the wait for a program's streams to close once it has ended or been told to.
const waitDelay = 2 * time.Second

// A Launcher starts the programs of one workspace.
type Launcher struct {
	// Env is given to each program, with its own variables and those that lead to its temporary folder and caches.
	Env []string
	// Unconfined lets programs run also where there is no sandbox.
	Unconfined bool
	// Root is the workspace, with links resolved, and Cache the lint.Site's folder. Without one, caches last for one run.
	Root, Cache string
	// Secrets, if set, lists the project's secret files.
	Secrets func() []string

	backend backend // in place of the system's
}

func (l Launcher) findBackend() (backend, error) {
	if l.backend == nil {
		return systemBackend()
	}
	if _, none := l.backend.(noBackend); none {
		return nil, errors.ErrUnsupported
	}
	return l.backend, nil
}

// View is the value of lint.Site.View.
func (l Launcher) View() string {
	b, err := l.findBackend()
	if err != nil {
		return ""
	}
	var view strings.Builder
	secrets := l.secrets(l.Root)
	for _, file := range secrets {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&view, file, info.Size(), info.ModTime())
		}
	}
	if b, ok := b.(interface{ view(string, []string) string }); ok {
		view.WriteString(b.view(l.Root, secrets))
	}
	return view.String()
}

// Launch is the value of lint.Site.Launch.
//
// The command's process may be a keeper, whose child the program is. Its streams,
// exit status and process group are the program's. Callers leave its
// SysProcAttr, ExtraFiles and Cancel alone. A Writable path that is missing is made a folder.
func (l Launcher) Launch(ctx context.Context, p lint.Program) (*exec.Cmd, func(), error) {
	b, err := l.findBackend()
	restricted := err == nil && !p.Approved
	if err != nil {
		if p.Confined {
			return nil, nil, fmt.Errorf("there is no sandbox here (%w), and this command runs only in one", err)
		}
		if !l.Unconfined && !p.Passive {
			return nil, nil, fmt.Errorf("there is no sandbox here (%w); to run tools without one, the user can run `squiggle trust`", err)
		}
		b = noBackend{}
		if !l.Unconfined { // Windows would let it find the programs that it starts in the project
			p.Env = append(slices.Clip(p.Env), "NoDefaultCurrentDirectoryInExePath=1")
		}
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
	r, err := l.prepare(p, temp, restricted)
	if err != nil {
		fspath.RemoveAll(temp)
		return nil, nil, err
	}
	cmd, release, err := b.command(ctx, r)
	if err != nil {
		fspath.RemoveAll(temp)
		if _, none := b.(noBackend); !none {
			err = fmt.Errorf("cannot set up the sandbox: %w", err)
		}
		return nil, nil, err
	}
	return cmd, sync.OnceFunc(func() { release(); fspath.RemoveAll(temp) }), nil
}

// Plain prepares a program that is confined in nothing and gets exactly env. As with
// a Launcher's, all that it starts ends with it, with ctx, or with this process.
// argv starts with an absolute path. The caller calls release once the command has ended.
func Plain(ctx context.Context, dir string, argv, env []string) (cmd *exec.Cmd, release func(), err error) {
	return noBackend{}.command(ctx, run{argv: argv, env: env, dir: dir})
}

// cause strips the layers of an error that only repeat the program's name.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// noBackend runs programs with all of this process's rights.
type noBackend struct{}

func (noBackend) String() string { return "nothing" }
