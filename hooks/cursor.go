package hooks

import (
	"cmp"
	"encoding/json"

	"squiggle/internal/host"
	"squiggle/internal/wire"
)

var cursor = adapter{
	Host: &host.Cursor, read: fromCursor, call: cursorCall, reply: toCursor,
	sent:    func(p *payload) bool { return p.CursorVersion != "" },
	readers: "Read Glob LS Task WebFetch WebSearch ReadLints SemanticSearch TodoWrite",
	writers: "Write Edit StrReplace Delete",
}

type cursorFields struct {
	CursorVersion string          `json:"cursor_version"`
	Conversation  string          `json:"conversation_id"`
	Roots         []string        `json:"workspace_roots"`
	ToolOutput    json.RawMessage `json:"tool_output"`
	Status        string          `json:"status"`
}

func fromCursor(p *payload, v *visit) {
	v.caller.Session = cmp.Or(p.Conversation, p.Session)
	if len(p.Roots) > 0 {
		v.caller.Cwd, v.caller.Project = cmp.Or(p.Cwd, p.Roots[0]), p.Roots[0]
	}
	p.kind = cmp.Or(p.kind, kindOf(host.Claude.Events, p.Event))
	if p.kind == wire.TurnStop && (p.Status == "aborted" || p.Status == "error") { // the agent did not say that it was done
		p.kind = ""
	}
}

func cursorCall(p *payload, in toolInput, call *wire.Call) {
	switch p.Tool {
	case "Grep":
		claudeGrep(call, p.Input, "content")
	case "Shell", "Bash":
		own := decode[struct {
			Dir string `json:"working_directory"`
		}](p.Input)
		result := decode[struct {
			ExitCode               int
			Output, Stdout, Stderr string
		}]([]byte(decode[string](p.ToolOutput)))
		runs(call, in.Command, own.Dir, cmp.Or(result.Output, result.Stdout), result.Stderr)
		call.Failed = result.ExitCode != 0
	}
}

// toCursor never asks, since Cursor would let the call through.
func toCursor(_ *payload, reply wire.Reply) []byte {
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
