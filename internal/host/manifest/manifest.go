// Package manifest describes squiggle to hosts. One table says which events each
// host sends to the hook. The plugin's files, and what `squiggle install` puts
// in a host's settings, are made from it.
package manifest

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"
)

// Name is that of the plugin, its marketplace and its MCP server. The hook approves tools only under it.
const Name = "squiggle"

// A Host is a program that runs a coding agent.
type Host struct {
	Name, Title string
	Events      []Event
	// unit is that of a hook's timeout.
	unit time.Duration
	// hookName is what its interface shows in place of a hook's command, if it takes one.
	hookName string
	// stripsEnv is set if it gives a server only the variables that its settings name.
	stripsEnv bool
}

// An Event is one that the hook understands, by the host's name for it.
type Event struct {
	Name    string
	timeout time.Duration
}

// The hook keeps to limits of its own. These only have to be above them.
const (
	step = 2 * time.Minute
	stop = 10 * time.Minute // tests run there
	exit = 3 * time.Second  // Codex warns of more
)

// The table.
var (
	Claude = Host{Name: "claude", Title: "Claude Code", unit: time.Second, Events: []Event{
		{"SessionStart", step}, {"UserPromptSubmit", step}, {"PreToolUse", step}, {"PostToolUse", step}, {"PostToolUseFailure", step},
		{"PostToolBatch", step}, {"SubagentStop", step}, {"Stop", stop}, {"SessionEnd", exit},
	}}
	Codex = Host{Name: "codex", Title: "Codex CLI", unit: time.Second, stripsEnv: true, Events: []Event{
		{"SessionStart", step}, {"UserPromptSubmit", step}, {"PreToolUse", step}, {"PostToolUse", step},
		{"SubagentStop", step}, {"Stop", stop}, {"SessionEnd", exit},
	}}
	Gemini = Host{Name: "gemini", Title: "Gemini CLI", unit: time.Millisecond, hookName: Name, Events: []Event{
		{"SessionStart", step}, {"BeforeAgent", step}, {"BeforeTool", step}, {"AfterTool", step}, {"AfterAgent", stop},
		{"SessionEnd", exit},
	}}
	Copilot = Host{Name: "copilot", Title: "Copilot CLI", unit: time.Second, Events: []Event{
		{"SessionStart", step}, {"UserPromptSubmit", step}, {"PreToolUse", step}, {"PostToolUse", step}, {"PostToolUseFailure", step},
		{"Stop", stop}, {"SessionEnd", exit},
	}}
	// OpenCode has no events to wire: HooksScript sends them all.
	OpenCode = Host{Name: "opencode", Title: "OpenCode"}
)

// A Hook is one handler of an event. With Args, which only Claude Code takes, no shell reads Command.
type Hook struct {
	Name    string   `json:"name,omitempty"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int64    `json:"timeout"`
}

// A Group is an entry in an event's list. Ours have no matcher, and so see every tool.
type Group struct {
	Hooks []Hook `json:"hooks"`
}

// Group gives the entry that runs a command on an event.
func (h Host) Group(e Event, command string, args ...string) Group {
	return Group{[]Hook{{Name: h.hookName, Type: "command", Command: command, Args: args, Timeout: int64(e.timeout / h.unit)}}}
}

// Lenient ends a hook's command line, for a POSIX shell and for any PowerShell. Without it, Gemini CLI and Copilot CLI
// deny every tool call once the program is missing.
const Lenient = "; exit 0"

// A Server says how to start the MCP server.
type Server struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Cwd     string   `json:"cwd,omitempty"`
	// Codex strips a server's environment of all but Passed, and ends a call after Timeout seconds.
	Passed  []string `json:"env_vars,omitempty"`
	Timeout int64    `json:"tool_timeout_sec,omitempty"`
}

// Server gives the host's entry for a program that takes the argument "serve".
func (h Host) Server(program string) Server {
	s := Server{Command: program, Args: []string{"serve"}}
	if h.stripsEnv {
		s.Passed = strings.Fields(`SQUIGGLE_HOME SQUIGGLE_WAIT SQUIGGLE_DAEMON CODEX_HOME
			GOPATH GOCACHE GOMODCACHE GOFLAGS GOTOOLCHAIN VIRTUAL_ENV CONDA_PREFIX CARGO_HOME RUSTUP_HOME`)
		s.Timeout = int64(stop / time.Second)
	}
	return s
}

// Executable gives the name of a program's file on a system, which is a GOOS.
func Executable(name, system string) string {
	if system == "windows" {
		return name + ".exe"
	}
	return name
}

// JSON gives the text of a value that is made of strings, numbers and this package's types.
func JSON[T any](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return text.Bytes()
}
