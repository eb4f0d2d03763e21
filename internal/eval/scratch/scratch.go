// Package scratch makes throwaway git copies of a tree, and runs programs in them.
package scratch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/sandbox"
	"squiggle/internal/wire"
	"squiggle/lint"
)

// A Copy is a tree to work in, with a state folder and a temporary folder of its own beside it.
type Copy struct {
	top string
	// Tree is the project, and Home the value of SQUIGGLE_HOME.
	Tree, Home string
	// Env is the environment of the programs that run in it.
	Env []string
}

// foreign are the variables that would lead a program out of its copy, or switch squiggle off unasked.
var foreign = append(host.Gather(func(h *host.Host) lang.List { return h.Sets }),
	strings.Fields("GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_PREFIX OLDPWD GOWORK SQUIGGLE_OFF")...)

func environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(foreign, name)
	})
}

// New makes an empty copy in a temporary folder whose name starts with prefix.
func New(prefix string) (*Copy, error) {
	top, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	top = fspath.Real(top)
	c := &Copy{top: top, Tree: filepath.Join(top, "project"), Home: filepath.Join(top, "state")}
	c.Env = append(environ(), "SQUIGGLE_HOME="+c.Home, "PWD="+c.Tree, "TMPDIR="+c.Beside("tmp"))
	if found, _ := exec.LookPath("squiggle"); fspath.Real(found) != wire.Program() {
		c.Env = append(c.Env, "PATH="+filepath.Dir(wire.Program())+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	if err := errors.Join(os.Mkdir(c.Tree, 0o755), os.Mkdir(c.Home, 0o700), os.Mkdir(c.Beside("tmp"), 0o700)); err != nil {
		fspath.RemoveAll(top)
		return nil, err
	}
	return c, nil
}

// Beside gives a path that is outside the tree, and is removed with it.
func (c *Copy) Beside(name string) string { return filepath.Join(c.top, name) }

// StopDaemon stops the copy's daemon, which on some systems outlives the program that started it.
func (c *Copy) StopDaemon() {
	_ = c.Run(context.Background(), Program{Argv: []string{wire.Program(), "daemon", "stop"}}) // it exits by itself once its tree is gone
}

// Remove deletes the copy.
func (c *Copy) Remove() { fspath.RemoveAll(c.top) }

// Sweep deletes the copies with a prefix that a killed process left behind.
func Sweep(prefix string) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			fspath.RemoveAll(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}

// A Program is run as it stands, with no shell.
type Program struct {
	Argv []string
	// Env adds to the copy's.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs a program in the tree. When it ends, or ctx does, so does all that it started.
func (c *Copy) Run(ctx context.Context, p Program) error {
	env := slices.Concat(c.Env, p.Env)
	path, err := Find(p.Argv[0], c.Tree, env)
	if err != nil {
		return err
	}
	cmd, release, err := sandbox.Plain(ctx, c.Tree, append([]string{path}, p.Argv[1:]...), env)
	if err != nil {
		return err
	}
	defer release()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Stdin, p.Stdout, p.Stderr
	return cmd.Run()
}

// Find gives the path of a program, for a process that stands in dir and has env on top of this one's.
// The name squiggle stands for this build, unless env has a PATH that leads to another.
func Find(name, dir string, env []string) (string, error) {
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		return exec.LookPath(name)
	}
	path := lint.Site{Env: append(os.Environ(), env...)}.Getenv("PATH")
	for found := range lint.Programs(filepath.SplitList(path), name) {
		return found, nil
	}
	if name == "squiggle" {
		return wire.Program(), nil
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}
