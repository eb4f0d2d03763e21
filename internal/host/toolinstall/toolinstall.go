// Package toolinstall installs checkers' programs into squiggle's own folder, with the user's package managers.
package toolinstall

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/fspath"
	"squiggle/internal/wire"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

// A manager installs one kind of package. In its words "{dir}" stands for the tool's folder, and the package comes last.
type manager struct{ kind, env, command string }

const condaArguments = " create --yes --quiet --prefix {dir} --override-channels --channel conda-forge"

// managers are in order of preference.
var managers = []manager{
	{"npm", "", "npm install --prefix {dir} --no-audit --no-fund"},
	{"go", "GOBIN={dir}/bin", "go install"},
	{"pypi", "UV_TOOL_DIR={dir}/tools UV_TOOL_BIN_DIR={dir}/bin", "uv tool install --quiet"},
	{"pypi", "PIPX_HOME={dir} PIPX_BIN_DIR={dir}/bin PIPX_MAN_DIR={dir}/man", "pipx install --quiet"},
	{"conda", "", "micromamba" + condaArguments},
	{"conda", "", "mamba" + condaArguments},
	{"conda", "", "conda" + condaArguments},
}

// A Step installs one program.
type Step struct {
	Program string
	// Env is added to the user's for Argv, which runs in dir.
	Env, Argv []string
	kind, dir string
}

// Plan chooses the first of a tool's packages for which the user has a manager.
func Plan(tool *declared.Tool) (Step, error) {
	s := Step{Program: filepath.Base(tool.Command[0])}
	s.dir = filepath.Join(fspath.Installed(), url.QueryEscape(s.Program)+".d")
	expand := func(words string) (list []string) {
		for word := range strings.FieldsSeq(words) {
			list = append(list, filepath.FromSlash(strings.ReplaceAll(word, "{dir}", s.dir)))
		}
		return list
	}
	var lacking []string
	for _, p := range tool.Packages {
		kind, name, _ := strings.Cut(p, ":")
		for _, m := range managers {
			if m.kind != kind {
				continue
			}
			s.kind, s.Env, s.Argv = kind, expand(m.env), append(expand(m.command), strings.Fields(name)...)
			if _, err := exec.LookPath(s.Argv[0]); err == nil {
				return s, nil
			}
			lacking = append(lacking, s.Argv[0])
		}
	}
	return s, fmt.Errorf("it takes one of %s", strings.Join(lacking, ", "))
}

// Run installs the program, and only then puts it where checkers look. The manager's output goes to out.
func (s Step) Run(ctx context.Context, out io.Writer) error {
	fspath.RemoveAll(s.dir) // what a failed attempt left
	if err := os.MkdirAll(filepath.Join(fspath.Installed(), "bin"), 0o700); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, s.Argv[0], s.Argv[1:]...)
	// Outside the project, no setting of the project's can choose another registry.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = fspath.Installed(), append(os.Environ(), s.Env...), out, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s failed: %w", s.Argv[0], err)
	}
	var dirs []string
	for _, dir := range []string{"bin", "node_modules/.bin", "Scripts", "Library/bin"} {
		dirs = append(dirs, filepath.Join(s.dir, dir))
	}
	for program := range lint.Programs(dirs, s.Program) {
		return s.publish(program)
	}
	return fmt.Errorf("the package has no program %s", s.Program)
}

// publish links to a program. Conda's may need their environment, and Windows has no links for all users, so those get a script.
func (s Step) publish(program string) error {
	entry := filepath.Join(fspath.Installed(), "bin", s.Program)
	_ = os.Remove(entry) // a link to an earlier copy
	switch {
	case runtime.GOOS == "windows":
		return atomicwrite.Replace(entry+".cmd", fmt.Appendf(nil, "@\"%%~dp0..\\%s\" %%*\r\n", program[len(fspath.Installed())+1:]))
	case s.kind != "conda":
		return os.Symlink(program, entry)
	}
	script := fmt.Sprintf("#!/bin/sh\nCONDA_PREFIX=%s PATH=%s:$PATH exec %s \"$@\"\n",
		wire.QuoteSh(s.dir), wire.QuoteSh(filepath.Dir(program)), wire.QuoteSh(program))
	return os.WriteFile(entry, []byte(script), 0o700)
}
