package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/wire"
)

// This adapter follows Copilot CLI's documentation of hooks in Claude Code's format. It has not met the host.

type copilotFields struct {
	Result struct {
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

func fromCopilot(p *payload, v *visit) {
	v.encode = toCopilot
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		call := copilotCall(p)
		call.ID = pairedID(p, v.event.Kind)
		v.event.Calls = []wire.Call{call}
	case wire.Prompt:
		if repeatsHold(v.caller.Session, p.Prompt) {
			v.event.Kind = ""
		}
	case wire.AgentStop: // its subagents have no ids, and count as the main agent
		v.event.Kind = ""
	}
}

var copilotReaders = strings.Fields("view read glob task agent ask_user web_fetch report_intent")

// copilotCall knows the tools by the host's own names, and by Claude Code's.
func copilotCall(p *payload) wire.Call {
	call, arguments := p.begin(), p.Input
	if text := decode[string](p.Input); text != "" {
		arguments = json.RawMessage(text)
	}
	input := decode[struct {
		File          string `json:"file_path"`
		Path, Command string
	}](arguments)
	call.Failed, call.Output = p.Event == "PostToolUseFailure", clip(p.Error)
	switch tool := strings.ToLower(p.Tool); {
	case tool == "grep":
		claudeGrep(&call, arguments, "files_with_matches")
	case slices.Contains(copilotReaders, tool):
		reads(&call, cmp.Or(input.Path, input.File))
	case tool == "edit" || tool == "create" || tool == "write":
		writes(&call, cmp.Or(input.Path, input.File))
	case tool == "bash" || tool == "powershell":
		call.Command, call.Shell, call.Output = input.Command, shellOf(tool), clip(cmp.Or(p.Error, p.Result.Text))
		call.Failed = call.Failed || looksFailed(p.Result.Text)
	}
	return call
}

// toCopilot drops what is for the user, to whom a hook has no way there.
func toCopilot(reply wire.Reply) []byte {
	out := struct {
		Context    string `json:"additionalContext,omitempty"`
		Permission string `json:"permissionDecision,omitempty"`
		Why        string `json:"permissionDecisionReason,omitempty"`
		Decision   string `json:"decision,omitempty"`
		Reason     string `json:"reason,omitempty"`
	}{Context: reply.Model.Render(), Permission: string(reply.Decision), Why: reply.Reason.Render()}
	if reply.Hold {
		out.Context, out.Decision, out.Reason = "", "block", reply.Model.Render()
	}
	return marshal(out)
}
