package hooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/wire"
)

var claude = adapter{
	read: fromClaude, call: func(p *payload) wire.Call { return claudeCall(p.toolUse, false) },
	can: wire.Abilities{
		Loads: wire.Loads{Skills: ".claude", Instructions: "CLAUDE.md .claude/rules", Fallback: "AGENTS.md", OnOpen: true},
	},
	approves: true,
}

type claudeFields struct {
	AgentType  string            `json:"agent_type"`
	Calls      []toolUse         `json:"tool_calls"`
	Background []json.RawMessage `json:"background_tasks"`
}

var claudeEvents = map[string]wire.EventKind{
	"SessionStart":       wire.SessionStart,
	"UserPromptSubmit":   wire.Prompt,
	"PreToolUse":         wire.BeforeCall,
	"PostToolUse":        wire.AfterCall,
	"PostToolUseFailure": wire.AfterCall,
	"PostToolBatch":      wire.AfterBatch,
	"SubagentStop":       wire.AgentStop,
	"Stop":               wire.TurnStop,
	"SessionEnd":         wire.SessionEnd,
}

func fromClaude(p *payload, v *visit) {
	v.encode = func(reply wire.Reply) []byte { return toClaude(p.Event, reply) }
	if p.Event == mendEvent {
		v.mend = new(wire.Replacement(decode[claudeEdit](p.Input)))
	}
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.SessionStart:
		addToPath(os.Getenv("CLAUDE_ENV_FILE"))
	case wire.BeforeCall, wire.AfterCall:
		v.event.Calls = []wire.Call{claudeCall(p.toolUse, p.Event == "PostToolUseFailure")}
		if v.event.Kind == wire.BeforeCall && ownTool(p.Tool) != "" {
			v.announce = p.ID
		}
	case wire.AfterBatch:
		for _, u := range p.Calls {
			result := decode[string](u.Response) // a batch has no error flag
			exited := slices.Contains(claudeShells, u.Tool) && strings.HasPrefix(result, "Exit code ")
			call := claudeCall(u, exited || strings.HasPrefix(result, "<tool_use_error>"))
			call.Missed = claudeMiss(u, result)
			v.event.Calls = append(v.event.Calls, call)
		}
	case wire.Prompt:
		if strings.HasPrefix(p.Prompt, "<task-notification>") {
			v.event = wire.Event{Kind: wire.TaskDone, Calls: finishedTasks(p.Prompt)}
		}
	case wire.TurnStop:
		v.event.Alone = p.Background != nil && len(p.Background) == 0
	case wire.AgentStop:
		if p.AgentType == "" { // a compaction
			v.event.Kind = ""
		}
	}
}

// addToPath lets the model's shell find squiggle, by way of the script that the host runs before each command.
func addToPath(script string) {
	if script == "" || wire.Command() == "squiggle" {
		return
	}
	f, err := os.OpenFile(script, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return // messages still give the program's path
	}
	defer f.Close()
	// The function wins over another program of that name. The folder goes last, where it hides nothing, and in Git Bash's form.
	fmt.Fprintf(f, "squiggle() { %s \"$@\"; }\nexport PATH=\"$PATH:$(cd %s && pwd)\" %s=1\n",
		wire.QuoteSh(wire.Program()), wire.QuoteSh(filepath.Dir(wire.Program())), wire.AddedToPath)
}

var (
	// claudeReaders write no file of the project. A subagent claims its own changes.
	claudeReaders = strings.Fields(`Read Glob LS LSP WebFetch WebSearch Agent Task Skill ToolSearch AskUserQuestion TodoWrite
		TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell SendMessage
		EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree ListMcpResourcesTool ReadMcpResourceTool`)
	claudeWriters = []string{"Edit", "MultiEdit", "Write", "NotebookEdit"}
	claudeShells  = []string{"Bash", "Monitor", "PowerShell"}
)

func claudeCall(u toolUse, failed bool) wire.Call {
	call := u.begin()
	input := decode[struct {
		File          string `json:"file_path"`
		Notebook      string `json:"notebook_path"`
		Background    bool   `json:"run_in_background"`
		Path, Command string
	}](u.Input)
	switch name := ownTool(u.Tool); {
	case name != "":
		describeOwn(&call, name, u.Input)
		call.Own = call.Own && (u.Tool == "mcp__squiggle__"+name || u.Tool == "mcp__plugin_squiggle_squiggle__"+name)
	case u.Tool == "Grep":
		claudeGrep(&call, u.Input, "files_with_matches")
	case slices.Contains(claudeReaders, u.Tool):
		reads(&call, cmp.Or(input.File, input.Path))
	case slices.Contains(claudeWriters, u.Tool):
		writes(&call, cmp.Or(input.File, input.Notebook))
	case mcpTool(u.Tool) != "":
		describeForeign(&call, mcpTool(u.Tool), u.Input)
	default:
		if slices.Contains(claudeShells, u.Tool) {
			call.Command, call.Shell = input.Command, shellOf(u.Tool)
		}
		result := decode[struct{ Stdout, Stderr, BackgroundTaskID string }](u.Response)
		// A command that takes too long is moved to the background, which only its response shows.
		call.Background = input.Background || result.BackgroundTaskID != ""
		if call.Command != "" {
			call.Output = clip(cmp.Or(join(result.Stdout, result.Stderr), decode[string](u.Response)))
		}
	}
	call.Failed = failed
	if failed {
		call.Output = clip(cmp.Or(u.Error, decode[string](u.Response)))
	}
	return call
}

// A claudeEdit is the input of the host's Edit.
type claudeEdit struct {
	Path    string `json:"file_path"`
	Old     string `json:"old_string"`
	New     string `json:"new_string"`
	All     bool   `json:"replace_all"`
	AllName string `json:"-"`
}

// claudeMiss gives the edit if the host found its text nowhere, or more than once.
// No other refusal is explained: the host may have denied access to the file.
func claudeMiss(u toolUse, result string) *wire.Replacement {
	first, _, _ := strings.Cut(strings.TrimPrefix(result, "<tool_use_error>"), "\n")
	missed := strings.HasPrefix(first, "String to replace not found") ||
		strings.HasPrefix(first, "Found ") && strings.Contains(first, "matches of the string to replace")
	if u.Tool != "Edit" || !missed {
		return nil
	}
	return new(wire.Replacement(decode[claudeEdit](u.Input)))
}

func finishedTasks(notification string) (calls []wire.Call) {
	for _, part := range strings.Split(notification, "<tool-use-id>")[1:] {
		id, _, _ := strings.Cut(part, "</tool-use-id>")
		calls = append(calls, wire.Call{ID: id})
	}
	return calls
}

// toClaude sends text as added context, which also holds a stop; a block would replace a tool's result or be shown twice.
func toClaude(event string, reply wire.Reply) []byte {
	s := specific{Context: reply.Model.Render(), Decision: string(reply.Decision), Reason: reply.Reason.Render()}
	if reply.Allow {
		s.Decision = "allow"
	}
	return marshal(nestedReply{User: reply.User.Render(), Specific: s.of(event)})
}
