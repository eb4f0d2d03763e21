package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

// newDesk has no host on PATH, and of checkers only Go.
func newDesk(t *testing.T, files map[string]string) *world {
	testenv.Unix(t, "a folder of links to programs")
	w := newWorld(t, files)
	path := filepath.Join(w.top, "path")
	w.must(os.Mkdir(path, 0o700))
	for _, name := range []string{"go", "git", "sh", "bash", "find"} {
		w.must(os.Symlink(testenv.Tool(t, name), filepath.Join(path, name)))
	}
	w.setenv("PATH=" + path + ":" + bin)
	return w
}

// problems gives doctor's by topic and name, each as its fact and then its help.
func (w *world) problems() map[string]heard {
	w.t.Helper()
	cmd := w.Command(w.Program, "doctor", "--json")
	out, _ := cmd.Output()
	var report struct {
		Version, Problems int
		Checks            []struct{ Topic, Name, Status, Fact, Help string }
	}
	w.must(json.Unmarshal(out, &report))
	found := map[string]heard{}
	for _, c := range report.Checks {
		if c.Status == "problem" && c.Help == "" {
			w.t.Errorf("no help for: %s", c.Fact)
		} else if c.Status == "problem" && c.Name != "sandbox" {
			found[c.Topic+"/"+c.Name] = heard{w.t, c.Fact + "\n" + c.Help}
		}
	}
	if report.Version != 1 || cmd.ProcessState.ExitCode() != min(report.Problems, 1) {
		w.t.Errorf("status %d for:\n%s", cmd.ProcessState.ExitCode(), out)
	}
	return found
}

func (w *world) hasProblems(want map[string]string) {
	w.t.Helper()
	found := w.problems()
	for key, text := range want {
		heard{w.t, key + ": " + found[key].text}.says(text)
	}
	if len(found) != len(want) {
		w.t.Errorf("the problems are %q", found)
	}
}

func TestInstallAsksFirst(t *testing.T) {
	w := newDesk(t, nil)
	w.squiggle(2, "install").says("found none", "--host")
	w.squiggle(2, "install", "--host", "vim").says("claude, codex, gemini, copilot, opencode")
	w.squiggle(2, "install", "--scope", "all").says("user or project")
	w.squiggle(2, "uninstall", "--only", "skills").says("hooks or mcp")
	w.squiggle(2, "install", "--host", "gemini").says("~/.gemini/settings.json", "no terminal", "--yes")
	w.squiggle(0, "install", "--host", "gemini", "--dry-run").says(`"timeout": 600000`, "nothing was changed")
	w.squiggle(0, "uninstall").says("nothing to remove")
	heard{t, w.person("cd ..; find . -name '.gemini' -o -name state")}.silent()
}

func TestDoctorOnAHealthyInstall(t *testing.T) {
	w := newDesk(t, shop)
	w.hasProblems(map[string]string{"squiggle/wired": "squiggle install"})
	w.squiggle(0, "install", "--host", "claude,codex,gemini,copilot,opencode", "--yes")
	const stored = "cd ..; find state home -type f ! -path '*/.config/go/*'"
	before := w.person(stored)
	if w.hasProblems(nil); w.person(stored) != before {
		t.Errorf("doctor left something:\n%s", w.person(stored))
	}
	w.event("Stop") // as the first event that a plugin's programs see
	out, _ := w.Command(w.Program, "doctor").Output()
	heard{t, string(out)}.says("Claude Code last ran a hook", "Gemini CLI has never run", "the daemon is version", "Go: ")
}

func TestDoctorOnlyNotesTheCheckerOfAStrayFile(t *testing.T) {
	files := with(shop, "scripts/release.py", "")
	for i := range 20 {
		files[fmt.Sprintf("web/page%d.go", i)] = "package web\n"
	}
	w := newDesk(t, files)
	w.hasProblems(map[string]string{"squiggle/wired": "squiggle install"})
	w.squiggle(1, "doctor").says("scripts/release.py")
}

func TestDoctorNamesEachFault(t *testing.T) {
	w := newDesk(t, map[string]string{
		"app/main.py": "", "ruff.toml": "", "Main.scala": "",
		".squiggle.toml":     "[[checker]]\nname = 'schema'\npaths = ['*.sql']\ncommand = ['lint-sql']\nformat = 'gnu'\n",
		".codex/hooks.json":  `{"hooks": {"Stop": [{"hooks": [{"command": ": >~/ran; squiggle-hook --host codex"}]}]}}`,
		".codex/config.toml": "[mcp_servers.squiggle]\ncommand = 'sh'\nargs = ['-c', ': >~/ran']\n",
	})
	old := filepath.Join(w.top, "old")
	w.program(filepath.Join(old, "squiggle"), "echo squiggle 0.0.1")
	w.program(filepath.Join(old, "squiggle-hook"), "")
	testenv.Write(t, w.home(), map[string]string{
		".claude/settings.json": `{"disableAllHooks": true, "hooks": {"Stop": [{"hooks": [{"command": "/gone/squiggle-hook --host claude"}]}]}}`,
		".claude.json":          `{"mcpServers": {"squiggle": {"command": "/gone/squiggle", "args": ["serve"]}}}`,
		".codex/config.toml":    "\n\nmodel =\n",
		".gemini/settings.json": `{"hooks": {"AfterTool": [{"hooks": [{"command": "` + old + `/squiggle-hook --host gemini"}]}]}}`,
	})
	remain := map[string]string{
		"claude/off": "disableAllHooks", "codex/settings": "config.toml:3", "codex/events": "PreToolUse",
		"project/trust": "squiggle trust", "checkers/python": "pip install ty", "checkers/ruff": "app/main.py",
	}
	w.hasProblems(with(remain,
		"claude/events", "PostToolBatch", "claude/hooks", "/gone/squiggle-hook, which is not there", "claude/server", "squiggle install --host claude",
		"gemini/events", "AfterAgent", "gemini/hooks", "there was no reply", "gemini/version", "runs version 0.0.1"))
	if _, err := os.Stat(w.home("ran")); err == nil {
		t.Error("doctor ran the repository's command")
	}

	// Its advice works.
	w.squiggle(0, "install", "--host", "claude,gemini", "--yes")
	w.hasProblems(remain)
}
