package install

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/host/manifest"
	"squiggle/internal/testenv"
)

// PowerShell 7 on Unix stands in for Windows. 5.1 lacks only && and ||, of what a line could have.
func TestHookLinesRunInTheirShells(t *testing.T) {
	testenv.Unix(t, "a script to run as a program")
	dir := filepath.Join(testenv.Project(t, map[string]string{"it's ‘here’ & (now)/.keep": ""}), "it's ‘here’ & (now)")
	program := filepath.Join(dir, hookName)
	for _, name := range []string{program, program + ".exe"} {
		if err := testenv.WriteFile(name, "#!/bin/sh\nread -r line; echo \"$line $*\"; exit 2\n", 0o755); err != nil {
			t.Fatal(err)
		}
	}
	sh, pwsh := []string{testenv.Tool(t, "sh"), "-c"}, []string{testenv.Tool(t, "pwsh"), "-NoProfile", "-NonInteractive", "-Command"}
	release := manifest.Plugin(manifest.Programs{Hook: hookName + ".exe"}, manifest.Owner{})[codex.Plugin.HooksFile]
	inPlugin := strings.ReplaceAll(hooksIn(parseOrEmpty(string(release)))[0].Command.Command, "${PLUGIN_ROOT}", dir)
	const ran = "payload --host codex\n"
	for _, c := range []struct {
		shell            []string
		line, path, want string
	}{
		{sh, codex.hookLine(program, "linux"), "", ran},
		{sh, codex.hookLine(hookName, "windows"), dir, ran},
		{sh, codex.hookLine(hookName, "linux"), "", ""},
		{pwsh, codex.hookLine(program, "windows"), "", ran},
		{pwsh, codex.hookLine(hookName, "linux"), dir, ran},
		{pwsh, codex.hookLine(hookName, "linux"), "", ""},
		{pwsh, inPlugin, "", ran},
	} {
		cmd := exec.Command(c.shell[0], append(c.shell[1:], c.line)...)
		cmd.Env, cmd.Stdin = []string{"PATH=" + c.path + ":/usr/bin:/bin", "HOME=" + t.TempDir()}, strings.NewReader("payload\n")
		if out, err := cmd.Output(); err != nil || string(out) != c.want || strings.Contains(c.line, "||") {
			t.Errorf("%s: %q, %v", c.line, out, err)
		}
	}
	for _, system := range []string{"linux", "windows"} {
		if got, _ := (Command{Command: codex.hookLine(program, system)}).Plain(); got != program {
			t.Errorf("the line for %s is read as running %q", system, got)
		}
	}
}

func TestATeamsLineOfAnEarlierVersionIsMadePortable(t *testing.T) {
	const name = "project/.codex/hooks.json"
	d := newDesk(t, map[string]string{name: `{"hooks": {"Stop": [{"hooks": [{"command": "squiggle-hook --host codex || exit 0"}]}]}}`})
	d.do(Options{Project: d.path("project"), Hosts: []string{codex.Name}})
	if text := d.files()[name]; strings.Contains(text, "||") || strings.Count(text, "codex; exit 0") != len(codex.Events.Names()) {
		t.Error(text)
	}
}
