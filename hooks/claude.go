package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"squiggle/internal/wire"
)

// claudePayload is what we read of Claude Code's events.
type claudePayload struct {
	Event     string `json:"hook_event_name"`
	Session   string `json:"session_id"`
	Agent     string `json:"agent_id"`
	AgentType string `json:"agent_type"`
	Cwd       string `json:"cwd"`
	Mode      string `json:"permission_mode"`
	Prompt    string `json:"prompt"`
	Source    string `json:"source"`
	claudeCall
	Calls []claudeCall `json:"tool_calls"`

	// Codex sends the one, and Gemini CLI the other.
	Turn      json.RawMessage `json:"turn_id"`
	Timestamp json.RawMessage `json:"timestamp"`
}

type claudeCall struct {
	ID       string          `json:"tool_use_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
	Error    string          `json:"error"`
	Millis   float64         `json:"duration_ms"`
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

var starts = map[string]wire.Start{"resume": wire.Resumed, "compact": wire.Compacted}

// parseClaude gives a visit with no kind of event for one that is of no interest.
func parseClaude(data []byte, detect bool) (v visit, err error) {
	var p claudePayload
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &p); err != nil || p.Event == "" {
		return v, errors.New("a hook was given something that is not a hook payload")
	}
	v.caller = wire.Caller{Host: "claude", Session: p.Session, Agent: p.Agent, Cwd: p.Cwd, Mode: p.Mode, ReadOnly: p.Mode == "plan"}
	if detect && (p.Turn != nil || p.Timestamp != nil) {
		return v, errors.New("the hooks work in Claude Code only, and this is another host")
	}
	v.encode = func(reply wire.Reply) []byte { return encodeClaude(p.Event, reply) }
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.SessionStart:
		v.event.Start = starts[p.Source]
	case wire.BeforeCall, wire.AfterCall:
		call := p.call()
		call.Failed = p.Event == "PostToolUseFailure"
		p.addOutput(&call)
		v.event.Calls = []wire.Call{call}
		v.announce = v.event.Kind == wire.BeforeCall && ownTool(p.Tool) != ""
	case wire.AfterBatch:
		for _, c := range p.Calls {
			call := c.call()
			call.Missed, call.Failed = c.missed(), c.failedInBatch()
			c.addOutput(&call)
			v.event.Calls = append(v.event.Calls, call)
		}
	case wire.Prompt:
		if v.event.Prompt = clip(p.Prompt); strings.HasPrefix(p.Prompt, "<task-notification>") {
			v.event = wire.Event{Kind: wire.TaskDone, Calls: finishedTasks(p.Prompt)}
		}
	case wire.AgentStop:
		if p.AgentType == "" { // a compaction
			v.event.Kind = ""
		}
	}
	return v, nil
}

// harmless are the host's tools that write no file of the project. A subagent claims its own changes.
var harmless = strings.Fields(`Read Grep Glob LS LSP WebFetch WebSearch Agent Task Skill ToolSearch AskUserQuestion TodoWrite
	TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell SendMessage
	EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree ListMcpResourcesTool ReadMcpResourceTool`)

var claudeShells = []string{"Bash", "Monitor", "PowerShell"}

func (c claudeCall) call() wire.Call {
	call := wire.Call{ID: c.ID, Tool: c.Tool, Reach: wire.AnyFiles, Input: clip(string(c.Input)), Took: time.Duration(c.Millis * float64(time.Millisecond))}
	if name := ownTool(c.Tool); name != "" {
		describeOwn(&call, name, c.Input)
		call.Own = call.Own && (c.Tool == "mcp__squiggle__"+name || c.Tool == "mcp__plugin_squiggle_squiggle__"+name)
		return call
	}
	var input struct {
		File       string `json:"file_path"`
		Notebook   string `json:"notebook_path"`
		Path       string `json:"path"`
		Command    string `json:"command"`
		Background bool   `json:"run_in_background"`
	}
	_ = json.Unmarshal(c.Input, &input) // a call that cannot be read may change anything
	switch {
	case slices.Contains(harmless, c.Tool):
		if call.Reach = wire.NoFiles; input.File+input.Path != "" {
			call.Paths = []string{cmp.Or(input.File, input.Path)}
		}
	case slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, c.Tool):
		if path := input.File + input.Notebook; path != "" {
			call.Reach, call.Paths = wire.NamedFiles, []string{path}
		}
	default:
		if slices.Contains(claudeShells, c.Tool) {
			call.Command = input.Command
		}
		// A command that takes too long is moved to the background, which only its response shows.
		call.Background = input.Background || bytes.Contains(c.Response, []byte(`"backgroundTaskId"`)) && c.Response[0] == '{'
	}
	return call
}

// failedInBatch goes by the result's text, since a batch has no error flag.
func (c claudeCall) failedInBatch() bool {
	var text string
	_ = json.Unmarshal(c.Response, &text) // a list of blocks is a success
	return strings.HasPrefix(text, "<tool_use_error>") || slices.Contains(claudeShells, c.Tool) && strings.HasPrefix(text, "Exit code ")
}

// addOutput gives the result of a command, or of a call that failed.
func (c claudeCall) addOutput(call *wire.Call) {
	if call.Command == "" && !call.Failed {
		return
	}
	var text string
	var streams struct{ Stdout, Stderr string }
	if json.Unmarshal(c.Response, &text) != nil && json.Unmarshal(c.Response, &streams) == nil {
		text = join(streams.Stdout, streams.Stderr)
	}
	call.Output = clip(cmp.Or(c.Error, text))
}

// missed gives the edit if the host found its text nowhere, or more than once.
// No other refusal is explained: the host may have denied access to the file.
func (c claudeCall) missed() *wire.Replacement {
	var response string
	var input struct {
		Path string `json:"file_path"`
		Old  string `json:"old_string"`
		New  string `json:"new_string"`
		All  bool   `json:"replace_all"`
	}
	if c.Tool != "Edit" || json.Unmarshal(c.Response, &response) != nil || json.Unmarshal(c.Input, &input) != nil {
		return nil
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(response, "<tool_use_error>"), "\n")
	if strings.HasPrefix(first, "String to replace not found") || strings.HasPrefix(first, "Found ") && strings.Contains(first, "matches of the string to replace") {
		return new(wire.Replacement(input))
	}
	return nil
}

func finishedTasks(notification string) (calls []wire.Call) {
	for _, part := range strings.Split(notification, "<tool-use-id>")[1:] {
		id, _, _ := strings.Cut(part, "</tool-use-id>")
		calls = append(calls, wire.Call{ID: id})
	}
	return calls
}

// encodeClaude gives nothing if there is nothing to say. Text goes as added
// context, which also holds a stop; a block would replace a tool's result or be shown twice.
func encodeClaude(event string, reply wire.Reply) []byte {
	type specific struct {
		Event    string `json:"hookEventName"`
		Context  string `json:"additionalContext,omitempty"`
		Decision string `json:"permissionDecision,omitempty"`
		Reason   string `json:"permissionDecisionReason,omitempty"`
	}
	var out struct {
		Person   string    `json:"systemMessage,omitempty"`
		Specific *specific `json:"hookSpecificOutput,omitempty"`
	}
	if out.Person = reply.Person; reply.Text != "" || reply.Allow || reply.Decision != "" {
		out.Specific = &specific{Event: event, Context: reply.Text, Decision: string(reply.Decision), Reason: reply.Reason}
		if reply.Allow {
			out.Specific.Decision = "allow"
		}
	}
	if out.Person == "" && out.Specific == nil {
		return nil
	}
	data, _ := json.Marshal(out) // strings cannot fail
	return append(data, '\n')
}
