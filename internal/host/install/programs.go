package install

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

const (
	hookName   = "squiggle-hook"
	serverName = "squiggle"
)

// Programs are the two that a host runs, as its settings name them.
type Programs struct{ Hook, Server string }

// FindPrograms gives this program and the hook beside it. It prefers the link on PATH that
// leads here, since a package manager keeps that in place when it upgrades.
func FindPrograms() (Programs, error) {
	p := Programs{Server: wire.Program()}
	p.Hook = filepath.Join(filepath.Dir(p.Server), manifest.Executable(hookName, runtime.GOOS))
	if _, err := exec.LookPath(p.Hook); err != nil || !named(p.Server, serverName) {
		return p, message.New("%s is not one of a pair of programs named squiggle and squiggle-hook", p.Server).
			WithHelp("keep both in one folder, as every way of installing does, and run that squiggle")
	}
	for name, program := range map[string]*string{hookName: &p.Hook, serverName: &p.Server} {
		link, _ := exec.LookPath(name)
		a, errA := os.Stat(link)
		b, errB := os.Stat(*program)
		if errA == nil && errB == nil && filepath.IsAbs(link) && os.SameFile(a, b) {
			*program = link
		}
		*program = filepath.ToSlash(*program)
		if strings.Contains(*program, "/_npx/") || strings.Contains(*program, "/.pnpm/") {
			return p, message.New("%s will be gone after an upgrade, and the hooks with it", *program).
				WithHelp("install the package with `npm install -g`, and run that squiggle")
		}
		if strings.ContainsAny(*program, "$\n") {
			return p, message.New("hosts would misread the path %q", *program).
				WithHelp("move both programs to a folder with no $ or line break in its path")
		}
	}
	return p, nil
}

func named(program, name string) bool {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(program, `\`, "/")), ".exe") == name
}

// serves reports whether settings that name one program can stay, where install would name another.
func serves(has, want string) bool {
	return has == want || has == strings.TrimSuffix(path.Base(want), ".exe") && onPath(has)
}

// A Command is a program and its arguments, or with no Args a line for the shell.
type Command struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

func (c Command) String() string { return strings.Join(append([]string{c.Command}, c.Args...), " ") }

// Plain gives the program of a hook that is in a form that install writes, with nothing of the user's own.
func (c Command) Plain() (program string, ok bool) {
	words := append([]string{c.Command}, c.Args...)
	if c.Args == nil {
		words = lineWords(c.Command)
	}
	if len(words) != 3 || !named(words[0], hookName) || words[1] != "--host" {
		return "", false
	}
	_, err := Named(words[2])
	return words[0], err == nil && !strings.Contains(words[0], "$")
}

// callsHook reports whether a hook runs ours, in whatever form.
func (c Command) callsHook() bool {
	line := strings.NewReplacer(`"`, "", "'", "", ".exe", "", ";", " ").Replace(c.String())
	return strings.Contains(line+" ", hookName+" ") || strings.Contains(line+" ", serverName+" hook ")
}

// servesUs reports whether a server's entry starts ours directly.
func (c Command) servesUs() bool {
	return named(c.Command, serverName) && len(c.Args) == 1 && c.Args[0] == "serve" && !strings.Contains(c.Command, "$")
}
