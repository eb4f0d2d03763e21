package install

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"squiggle/internal/fspath"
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
	return words[0], slices.Contains(Names(), words[2]) && !strings.Contains(words[0], "$")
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

// hookCommand runs the hook. A bare name goes through the shell, so that a teammate without squiggle is not held up.
func (h Host) hookCommand(program string) Command {
	if h.Wiring.TakesArgs && program != hookName {
		return Command{program, []string{"--host", h.Name}}
	}
	return Command{Command: h.hookLine(program, runtime.GOOS)}
}

// hookLine is for PowerShell on Windows. With a bare name it suits every shell, since a team shares it.
func (h Host) hookLine(program, system string) string {
	word, _ := syntax.Quote(program, syntax.LangBash) // only a NUL has no quoted form
	if system == "windows" && program != hookName {
		word = wire.QuotePowerShell(program)
	}
	return word + " --host " + h.Name + manifest.Lenient
}

// unixLenient is how version 0.1.0 ended a line. PowerShell 5.1 cannot parse it.
const unixLenient = " || exit 0"

// lineWords splits a line that hookLine wrote. It gives nil for one that a shell would expand.
func lineWords(line string) []string {
	line = strings.TrimSuffix(strings.TrimSuffix(line, manifest.Lenient), unixLenient)
	if quoted, ok := strings.CutPrefix(line, "& '"); ok {
		end := max(0, strings.LastIndex(quoted, "' "))
		program := strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’").Replace(quoted[:end])
		return append([]string{program}, strings.Fields(strings.TrimPrefix(quoted[end:], "'"))...)
	}
	words, err := shell.Fields(line, func(string) string { return "" })
	if err != nil || strings.Contains(line, "$") || strings.HasPrefix(line, "~") {
		return nil
	}
	return words
}

// Argv runs a hook's command as the host does.
func (h Host) Argv(c Command) []string {
	switch {
	case c.Args != nil:
		return append([]string{c.Command}, c.Args...)
	case runtime.GOOS != "windows":
		return []string{cmp.Or(os.ExpandEnv(h.Wiring.Shell), "sh"), "-c", c.Command}
	case h.Wiring.GitBash != "" && fspath.Exists(h.gitBash()):
		return []string{h.gitBash(), "-c", c.Command}
	case onPath("pwsh"):
		return []string{"pwsh", "-NoProfile", "-NonInteractive", "-Command", c.Command}
	}
	return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", c.Command}
}

// gitBash is where the host looks for its shell on Windows. The bash on PATH would be WSL's.
func (h Host) gitBash() (path string) {
	if git, err := exec.LookPath("git"); err == nil {
		path = filepath.Join(git, "../../bin/bash.exe")
	}
	return cmp.Or(os.Getenv(h.Wiring.GitBash), path)
}
