package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host/fakehost"
	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
)

// A Host adds to a manifest.Host where its settings are, and what it does with them.
type Host struct {
	manifest.Host
	// userFolder is relative to the home folder, or else movedFolder is to the value of variable.
	userFolder, variable, movedFolder, projectFolder string
	// These are relative to the folder. A .ts file is a plugin that install writes whole.
	hooksFile, localHooksFile, serversFile, projectServersFile string
	// shell runs a hook's line on Unix. A host for which it is not "sh" uses PowerShell on Windows.
	shell string
	// takesArgs is set if it can run a hook with no shell, and takesModules if it loads the plugin that fixes Edit calls.
	takesArgs, takesModules bool
	// takesBOM and takesComments say what its settings may have beyond JSON.
	takesBOM, takesComments bool
	// ownsServers is set if it keeps rewriting the user's file of servers, which lies beside its folder unless that is moved.
	ownsServers bool
	findPlugin  func(h Host, project string) Plugin
	steps       []step

	// Approval is what the user has to do before it runs hooks.
	Approval string
	// Before is its event before a shell command, and After the name of the one that follows.
	Before fakehost.Event
	After  string
}

// A step is something for the user to do once a part is wired. With no part, it goes with any.
type step struct {
	part        string
	projectOnly bool
	text        string
}

const codexApproval = "start `codex`, enter /hooks and approve squiggle's hooks"

var (
	claude = Host{
		Host: manifest.Claude, userFolder: ".claude", variable: "CLAUDE_CONFIG_DIR", projectFolder: ".claude",
		hooksFile: "settings.json", localHooksFile: "settings.local.json", serversFile: ".claude.json", projectServersFile: "../.mcp.json",
		shell: "sh", takesArgs: true, takesModules: true, takesBOM: true, ownsServers: true, findPlugin: claudePlugin,
		steps:  []step{{Server, true, "Claude Code will ask whether to use the project's server"}},
		Before: fakehost.Event{Name: "PreToolUse", Call: fakehost.Call{Tool: "Bash", ID: "doctor"}}, After: "PostToolUse",
	}
	codex = Host{
		Host: manifest.Codex, userFolder: ".codex", variable: "CODEX_HOME", projectFolder: ".codex",
		hooksFile: "hooks.json", serversFile: "config.toml", shell: "$SHELL", findPlugin: codexPlugin, Approval: codexApproval,
		steps: []step{
			{"", true, "Codex reads a project's settings only once you trust its folder"},
			{Hooks, false, "Codex skips hooks until you approve them: " + codexApproval},
		},
		Before: fakehost.Event{Name: "PreToolUse", Call: fakehost.Call{Tool: "Bash", ID: "doctor"}, Turn: "doctor"}, After: "PostToolUse",
	}
	gemini = Host{
		Host: manifest.Gemini, userFolder: ".gemini", variable: "GEMINI_CLI_HOME", movedFolder: ".gemini", projectFolder: ".gemini",
		hooksFile: "settings.json", serversFile: "settings.json", shell: "bash", takesComments: true, findPlugin: geminiPlugin,
		steps:  []step{{"", false, "Gemini CLI uses squiggle only in folders that you trust"}},
		Before: fakehost.Event{Name: "BeforeTool", Call: fakehost.Call{Tool: "run_shell_command"}, Timestamp: "0"}, After: "AfterTool",
	}
	copilot = Host{
		Host: manifest.Copilot, userFolder: ".copilot", variable: "COPILOT_HOME", projectFolder: ".github",
		hooksFile: "hooks/squiggle.json", serversFile: "mcp-config.json", projectServersFile: "mcp.json", shell: "bash",
		steps:  []step{{"", true, "Copilot CLI reads a project's settings only once you trust its folder"}},
		Before: fakehost.Event{Name: "PreToolUse", Call: fakehost.Call{Tool: "Bash"}, Timestamp: "0"}, After: "PostToolUse",
	}
	opencode = Host{
		Host: manifest.OpenCode, userFolder: ".config/opencode", variable: "XDG_CONFIG_HOME", movedFolder: "opencode",
		projectFolder: ".opencode", hooksFile: "plugins/squiggle.ts", serversFile: "plugins/squiggle-server.ts",
		Before: fakehost.Event{Name: "PreToolUse", Call: fakehost.Call{Tool: "bash", ID: "doctor"}}, After: "PostToolUse",
	}
)

// Hosts are all that can be wired.
var Hosts = []Host{claude, codex, gemini, copilot, opencode}

// Names gives those of Hosts.
func Names() (names []string) {
	for _, h := range Hosts {
		names = append(names, h.Name)
	}
	return names
}

// Named finds a host.
func Named(name string) (Host, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Hosts[i], nil
	}
	return Host{}, message.New("there is no host %q", name).WithHelp("use one of %s", strings.Join(Names(), ", "))
}

// Found reports whether the host is on PATH or has been used. An editor's extension brings a host that is not on PATH.
func (h Host) Found() bool { return onPath(h.Name) || fspath.IsDir(h.folder("")) }

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

func home() string {
	dir, _ := os.UserHomeDir() // NewPlan refuses to do without
	return dir
}

// folder holds the host's settings for a project, or for the user if project is empty. The methods below take project likewise.
func (h Host) folder(project string) string {
	dir := filepath.Join(home(), h.userFolder)
	if project != "" {
		dir = filepath.Join(project, h.projectFolder)
	} else if moved := os.Getenv(h.variable); moved != "" {
		dir = filepath.Join(moved, h.movedFolder)
	}
	dir, _ = filepath.Abs(dir)
	return dir
}

func (h Host) hooksPath(project string) string { return filepath.Join(h.folder(project), h.hooksFile) }

func (h Host) localHooksPath(project string) string {
	return filepath.Join(h.folder(project), h.localHooksFile)
}

func (h Host) skillsPath(project string) string { return filepath.Join(h.folder(project), "skills") }

func (h Host) serversPath(project string) string {
	switch {
	case project != "":
		return filepath.Join(h.folder(project), cmp.Or(h.projectServersFile, h.serversFile))
	case h.ownsServers && os.Getenv(h.variable) == "":
		return filepath.Join(home(), h.serversFile)
	}
	return filepath.Join(h.folder(""), h.serversFile)
}

// stepsFor says what the user has to do before the host uses what was wired.
func (h Host) stepsFor(o Options) (list []string) {
	for _, s := range h.steps {
		if (o.Project != "" || !s.projectOnly) && (o.Only == "" || s.part == "" || s.part == o.Only) {
			list = append(list, s.text)
		}
	}
	return list
}
