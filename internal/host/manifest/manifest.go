// Package manifest describes squiggle to hosts. The plugin's files, and what `squiggle install`
// puts in a host's settings, are made from the hosts' declarations.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"squiggle/internal/host"
	"squiggle/internal/wire"
)

// Name is that of the plugin, its marketplace and its MCP server. The hook approves tools only under it.
const Name = "squiggle"

// The hook keeps to limits of its own. These only have to be above them.
const (
	step = 2 * time.Minute
	stop = 10 * time.Minute // tests run there
	exit = 3 * time.Second  // Codex warns of more
)

// A Hook is one handler of an event. With Args, no shell reads Command.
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

// GroupOf gives the entry that runs a command on one of a host's events.
func GroupOf(h *host.Host, event, command string, args ...string) Group {
	timeout := cmp.Or(map[string]time.Duration{h.Events.TurnStop: stop, h.Events.SessionEnd: exit}[event], step)
	hook := Hook{Type: "command", Command: command, Args: args, Timeout: int64(timeout.Seconds())}
	if h.Wiring.Milliseconds {
		hook.Timeout = timeout.Milliseconds()
	}
	if h.Wiring.NamesHooks {
		hook.Name = Name
	}
	return Group{[]Hook{hook}}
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
	// A host that strips a server's environment of all but Passed also ends a call after Timeout seconds.
	Passed  []string `json:"env_vars,omitempty"`
	Timeout int64    `json:"tool_timeout_sec,omitempty"`
}

// ServerOf gives a host's entry for a program that takes the argument "serve".
func ServerOf(h *host.Host, program string) Server {
	s := Server{Command: program, Args: []string{"serve"}}
	if h.MCP.Passes != "" { // with other variables than the hook has, the tools would find other errors
		s.Passed = slices.Concat([]string{"SQUIGGLE_HOME", "SQUIGGLE_WAIT", "SQUIGGLE_DAEMON"}, h.MCP.Passes.Words(), wire.LanguageVariables())
		s.Timeout = int64(stop.Seconds())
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

// Literal gives a text as a string of JSON, which is one of TypeScript and of TOML too.
func Literal(text string) string { return strings.TrimSpace(string(JSON(text))) }
