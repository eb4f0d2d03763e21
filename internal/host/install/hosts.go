package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"squiggle/internal/fspath"
	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
)

// A Host adds the locations of its settings to a manifest.Host.
type Host struct {
	manifest.Host
	// variable moves the user's folder, and hooksFile is in that or in the project's.
	variable, hooksFile string
}

var (
	claude = Host{manifest.Claude, "CLAUDE_CONFIG_DIR", "settings.json"}
	codex  = Host{manifest.Codex, "CODEX_HOME", "hooks.json"}
	gemini = Host{manifest.Gemini, "GEMINI_CLI_HOME", "settings.json"}
)

// Hosts are all that can be wired.
var Hosts = []Host{claude, codex, gemini}

// Named finds a host.
func Named(name string) (Host, error) {
	if i := slices.IndexFunc(Hosts, func(h Host) bool { return h.Name == name }); i >= 0 {
		return Hosts[i], nil
	}
	return Host{}, message.New("there is no host %q", name).WithHelp("use claude, codex or gemini")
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
	moved := os.Getenv(h.variable)
	if project != "" || moved == "" || h.Name == gemini.Name { // whose variable stands for the home folder
		moved = filepath.Join(cmp.Or(project, moved, home()), "."+h.Name)
	}
	moved, _ = filepath.Abs(moved)
	return moved
}

func (h Host) hooksPath(project string) string { return filepath.Join(h.folder(project), h.hooksFile) }

func (h Host) skillsPath(project string) string { return filepath.Join(h.folder(project), "skills") }

func (h Host) serversPath(project string) string {
	switch {
	case h.Name == codex.Name:
		return filepath.Join(h.folder(project), "config.toml")
	case h.Name == gemini.Name:
		return h.hooksPath(project)
	case project != "":
		return filepath.Join(project, ".mcp.json")
	case os.Getenv(h.variable) != "":
		return filepath.Join(h.folder(""), ".claude.json")
	}
	return filepath.Join(home(), ".claude.json")
}

// CodexApproval is the step without which Codex skips hooks, and says nothing.
const CodexApproval = "start `codex`, enter /hooks and approve squiggle's hooks"

// steps says what the user has to do before the host uses what was wired.
func (h Host) steps(o Options) (list []string) {
	step := func(due bool, text string) {
		if due {
			list = append(list, text)
		}
	}
	switch h.Name {
	case claude.Name:
		step(o.Project != "" && o.Only != Hooks, "Claude Code will ask whether to use the project's server")
	case codex.Name:
		step(o.Project != "", "Codex reads a project's settings only once you trust its folder")
		step(o.Only != Server, "Codex skips hooks until you approve them: "+CodexApproval)
	case gemini.Name:
		step(true, "Gemini CLI uses squiggle only in folders that you trust")
	}
	return list
}
