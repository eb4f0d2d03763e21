package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"squiggle/internal/fspath"
	"squiggle/internal/host/manifest"
	"squiggle/internal/wire"
)

// hookCommand runs the hook. A bare name goes through the shell, so that a teammate without squiggle is not held up.
func (h Host) hookCommand(program string) Command {
	if h.takesArgs && program != hookName {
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
		return []string{cmp.Or(os.ExpandEnv(h.shell), "sh"), "-c", c.Command}
	case h.shell == "sh" && fspath.Exists(gitBash()):
		return []string{gitBash(), "-c", c.Command}
	case onPath("pwsh"):
		return []string{"pwsh", "-NoProfile", "-NonInteractive", "-Command", c.Command}
	}
	return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", c.Command}
}

// gitBash is where Claude Code looks for its shell on Windows. The bash on PATH would be WSL's.
func gitBash() string {
	if git, err := exec.LookPath("git"); err == nil {
		return cmp.Or(os.Getenv("CLAUDE_CODE_GIT_BASH_PATH"), filepath.Join(git, "../../bin/bash.exe"))
	}
	return os.Getenv("CLAUDE_CODE_GIT_BASH_PATH")
}
