package hooks

import (
	"cmp"
	"encoding/json"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/wire"
)

var codex = adapter{
	Host: &host.Codex, read: fromCodex, mcp: splitMCPName, call: codexCall, reply: toCodex,
	sent: func(p *payload) bool { return p.Turn != nil || p.names("rollout-") },
	readers: `view_image web_search tool_search update_plan request_user_input list_agent_models
		spawn_agent resume_agent close_agent wait_agent send_input send_message list_agents get_goal create_goal update_goal
		list_mcp_resources list_mcp_resource_templates read_mcp_resource`,
}

type codexFields struct {
	Turn json.RawMessage `json:"turn_id"`
}

func fromCodex(p *payload, v *visit) {
	// The project is the folder in which Codex started, or the workspace around it. A call's cwd is wherever that call runs.
	if p.Tool == "" && p.Agent == "" {
		v.caller.Project = cmp.Or(p.Cwd, v.caller.Project)
	} else if visited := fspath.Visit(p.Session, "", nil); len(visited) > 0 {
		v.caller.Project = visited[0]
	}
	if p.kind == wire.TurnStop || p.kind == wire.AgentStop { // no payload tells of the turn's sandbox
		v.caller.ReadOnly = v.caller.ReadOnly || codexRecord(p, `"type":"turn_context"`, 16<<20).Sandbox.Type == "read-only"
	}
}

// A codexEntry is what we read of any record of the transcript.
type codexEntry struct {
	Sandbox   struct{ Type string } `json:"sandbox_policy"`
	Arguments string
	Item      struct {
		Status *int `json:"exit_code"`
	}
}

func codexRecord(p *payload, text string, reach int64) codexEntry {
	return decode[struct{ Payload codexEntry }](lastRecord(p.Transcript, text, reach)).Payload
}

func codexCall(p *payload, in toolInput, call *wire.Call) {
	switch p.Tool {
	case "apply_patch":
		call.Reach, call.Paths = wire.NamedFiles, patchPaths(in.Command)
		result := decode[string](p.Response)
		if p.kind != wire.AfterCall {
			call.Patch = in.Command
		} else if strings.HasPrefix(result, "Exit code: ") && !strings.HasPrefix(result, "Exit code: 0") {
			call.Failed, call.Output = true, clip(result)
		}
	case "Bash":
		codexCommand(p, in.Command, call)
	}
}

// codexCommand takes from the transcript the shell that the model chose, and the exit status. Failing that, it goes by the output.
func codexCommand(p *payload, command string, call *wire.Call) {
	id, _ := json.Marshal(p.ID)
	output, arguments := decode[string](p.Response), codexRecord(p, `}","call_id":`+string(id), 256<<10).Arguments
	runs(call, command, "", output)
	call.Shell = cmp.Or(decode[struct{ Shell string }]([]byte(arguments)).Shell, call.Shell)
	if p.kind == wire.AfterCall {
		status := codexRecord(p, `"type":"CommandExecution","id":`+string(id), 2<<20).Item.Status
		call.Failed = status != nil && *status != 0 || status == nil && looksFailed(output)
	} else if patch, alone := heredocPatch(command); alone {
		call.Reach = wire.NoFiles // Codex makes it a call of apply_patch, with hooks of its own, and this one never ends
	} else {
		call.Patch = patch
	}
}

// heredocPatch gives the patch that a command starts by applying, and reports whether it does nothing else.
// The text is empty unless it is certain: the shell expands a heredoc whose word has no quotes.
func heredocPatch(command string) (patch string, alone bool) {
	first, body, _ := strings.Cut(strings.TrimSpace(command), "\n")
	program, word, _ := strings.Cut(first, "<<")
	before, last, moves := strings.Cut(program, "&&")
	if moves && strings.HasPrefix(before, "cd ") {
		program = last
	}
	word = strings.TrimSpace(word)
	end := strings.Trim(word, `'"`)
	patch, rest, closed := strings.Cut(body+"\n", "\n"+end+"\n")
	program = strings.TrimSpace(program)
	if program != "apply_patch" && program != "applypatch" || !closed {
		return "", false
	}
	if moves || end == word {
		patch = ""
	}
	return patch, rest == ""
}

// toCodex sends only what Codex takes for the event, since it drops a whole reply for one field too many.
func toCodex(p *payload, reply wire.Reply) []byte {
	out := nestedReply{User: reply.User.Render()}
	switch {
	case reply.Hold:
		out.Decision, out.Reason = "block", reply.Model.Render()
	case reply.Decision != "":
		out.Specific = specific{Context: reply.Model.Render(), Decision: "deny", Reason: refusal(reply)}.of(p.Event)
	case p.kind != wire.TurnStop && p.kind != wire.AgentStop && p.kind != wire.SessionEnd:
		out.Specific = specific{Context: reply.Model.Render()}.of(p.Event)
	}
	return marshal(out)
}
