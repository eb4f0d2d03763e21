package hooks

import (
	"cmp"
	"encoding/json"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/wire"
)

var copilot = adapter{
	Host: &host.Copilot, read: fromCopilot, call: copilotCall, reply: toCopilot,
	sent: func(p *payload) bool { return p.Timestamp != nil && !p.names(p.Session+".jsonl") },
	mcp: func(p *payload) (server, tool string) {
		server, tool, _ = strings.Cut(p.Tool, "-")
		return server, tool
	},
	readers: `Read Glob Agent Task AskUserQuestion WebFetch WebSearch TodoWrite skill sql session_store_sql
		report_intent list_bash read_agent write_agent list_agents fetch_copilot_cli_documentation`,
	writers: "Write",
}

type copilotFields struct {
	Parent string `json:"parent_agent_id"`
	Result struct {
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

func fromCopilot(p *payload, v *visit) {
	v.caller.Session = cmp.Or(p.Parent, p.Session) // a subagent has a session of its own
	p.missed = p.Tool == "Edit" && p.Error == "No match found"
	if p.Agent != "" && p.kind == wire.Prompt {
		p.kind = ""
	} else if p.Agent != "" && p.kind == wire.TurnStop {
		p.kind = wire.AgentStop
	}
}

// copilotCall reads a call, which has Claude Code's name for the tool and Copilot's own arguments.
func copilotCall(p *payload, in toolInput, call *wire.Call) {
	own := decode[struct {
		Input string
		Paths json.RawMessage
	}](p.Input)
	switch {
	case p.Tool == "Grep": // a search of several paths is taken for one of the whole folder
		claudeGrep(call, p.Input, "files_with_matches")
		reads(call, append(decode[[]string](own.Paths), cmp.Or(decode[string](own.Paths), call.Dir))...)
		if len(call.Paths) == 1 {
			call.Dir = call.Paths[0]
		}
	case p.Tool == "Edit" && in.Command == "view":
		reads(call, in.Path)
	case p.Tool == "Edit":
		writes(call, append(patchPaths(cmp.Or(decode[string](p.Input), own.Input)), in.Path)...)
	case p.Tool == "Bash": // also where it is PowerShell
		output, end, _ := strings.Cut(p.Result.Text, "<shellId: ")
		ended := strings.Contains(end, " completed with exit code ")
		runs(call, in.Command, "", output)
		call.Failed = call.Failed || ended && !strings.Contains(end, " exit code 0>")
		call.Background = !ended && strings.Contains(p.Result.Text, "shellId: ")
	}
}

// toCopilot drops what is for the user, to whom a hook has no way there.
func toCopilot(_ *payload, reply wire.Reply) []byte {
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
