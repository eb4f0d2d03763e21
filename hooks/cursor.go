package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/wire"
)

// This adapter follows Cursor's documentation of hooks. It has not met the host.
var cursor = adapter{
	read: fromCursor, call: cursorCall,
	can: wire.Abilities{
		NoQuestions: true, NoContextBeforeCall: true,
		Loads: wire.Loads{Instructions: "AGENTS.md .cursor/rules", OnOpen: true},
	},
}

type cursorFields struct {
	CursorVersion string          `json:"cursor_version"`
	Conversation  string          `json:"conversation_id"`
	Roots         []string        `json:"workspace_roots"`
	ToolOutput    json.RawMessage `json:"tool_output"`
	Status        string          `json:"status"`
}

// cursorEvents leaves out postToolUseFailure, whose reply nobody hears.
var cursorEvents = map[string]wire.EventKind{
	"sessionStart":       wire.SessionStart,
	"beforeSubmitPrompt": wire.Prompt,
	"preToolUse":         wire.BeforeCall,
	"postToolUse":        wire.AfterCall,
	"stop":               wire.TurnStop,
	"sessionEnd":         wire.SessionEnd,
}

func fromCursor(p *payload, v *visit) {
	v.encode = toCursor
	v.caller.Session = cmp.Or(p.Conversation, p.Session)
	if len(p.Roots) > 0 {
		v.caller.Cwd, v.caller.Project = cmp.Or(p.Cwd, p.Roots[0]), p.Roots[0]
	}
	switch v.event.Kind = cmp.Or(cursorEvents[p.Event], claudeEvents[p.Event]); v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		v.event.Calls = []wire.Call{cursorCall(p)}
	case wire.Prompt:
		if repeatsHold(v.caller.Session, p.Prompt) {
			v.event.Kind = ""
		}
	case wire.TurnStop:
		if p.Status == "aborted" || p.Status == "error" { // the agent did not say that it was done
			v.event.Kind = ""
		}
	}
}

var cursorReaders = strings.Fields("Read Glob LS Task WebFetch WebSearch ReadLints SemanticSearch TodoWrite")

func cursorCall(p *payload) wire.Call {
	call := p.begin()
	input := decode[struct {
		File          string `json:"file_path"`
		Dir           string `json:"working_directory"`
		Path, Command string
	}](p.Input)
	switch {
	case p.Tool == "Grep":
		claudeGrep(&call, p.Input, "content")
	case slices.Contains(cursorReaders, p.Tool):
		reads(&call, cmp.Or(input.File, input.Path))
	case slices.Contains([]string{"Write", "Edit", "StrReplace", "Delete"}, p.Tool):
		writes(&call, cmp.Or(input.File, input.Path))
	case p.Tool == "Shell" || p.Tool == "Bash":
		result := decode[struct {
			ExitCode               int
			Output, Stdout, Stderr string
		}](json.RawMessage(decode[string](p.ToolOutput)))
		call.Command, call.Shell, call.Dir, call.Failed = input.Command, systemShell, input.Dir, result.ExitCode != 0
		call.Output = clip(cmp.Or(result.Output, join(result.Stdout, result.Stderr)))
	}
	return call
}

// toCursor never asks, since Cursor would let the call through.
func toCursor(reply wire.Reply) []byte {
	var out struct {
		Context    string `json:"additional_context,omitempty"`
		Permission string `json:"permission,omitempty"`
		ToAgent    string `json:"agent_message,omitempty"`
		ToPerson   string `json:"user_message,omitempty"`
		FollowUp   string `json:"followup_message,omitempty"`
	}
	switch {
	case reply.Hold:
		out.FollowUp = reply.Model.Render()
	case reply.Decision != "":
		out.Permission, out.ToAgent, out.ToPerson = "deny", refusal(reply), reply.Reason.Render()
	default:
		out.Context = reply.Model.Render()
	}
	return marshal(out)
}
