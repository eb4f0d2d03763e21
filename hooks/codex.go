package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

var codex = adapter{
	read: fromCodex, call: func(p *payload) wire.Call { return codexCall(p, false) },
	can: wire.Abilities{
		NoQuestions: true,
		Loads:       wire.Loads{Skills: ".agents .codex", Instructions: "AGENTS.md"},
	},
}

type codexFields struct {
	Turn json.RawMessage `json:"turn_id"`
	// Remote is set for a call that runs on another machine.
	Remote bool `json:"tool_target_is_remote"`
}

func fromCodex(p *payload, v *visit) {
	v.encode = func(reply wire.Reply) []byte { return toCodex(p.Event, reply) }
	v.caller.Project = cmp.Or(codexProject(p), v.caller.Project)
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		v.event.Calls = []wire.Call{codexCall(p, v.event.Kind == wire.AfterCall)}
		if v.event.Kind == wire.BeforeCall && ownTool(p.Tool) != "" {
			v.announce = p.Session + " " + p.ID
		}
	case wire.TurnStop, wire.AgentStop:
		v.caller.ReadOnly = v.caller.ReadOnly || codexSandbox(p.Transcript) == "read-only"
	}
}

// codexProject is the folder in which Codex started, or the workspace around it. A call's cwd is wherever that call runs.
func codexProject(p *payload) string {
	if p.Tool == "" && p.Agent == "" {
		return p.Cwd
	}
	if visited := fspath.Visit(p.Session, "", nil); len(visited) > 0 {
		return visited[0]
	}
	return ""
}

// codexReaders write no file of the project. A subagent claims its own changes.
var codexReaders = strings.Fields(`view_image web_search tool_search update_plan request_user_input list_agent_models
	spawn_agent resume_agent close_agent wait_agent send_input send_message list_agents get_goal create_goal update_goal
	list_mcp_resources list_mcp_resource_templates read_mcp_resource`)

func codexCall(p *payload, ended bool) wire.Call {
	call := p.begin()
	input := decode[struct{ Command, Path string }](p.Input)
	switch name := ownTool(p.Tool); {
	case name != "":
		describeOwn(&call, name, p.Input)
	case p.Remote:
		reads(&call, "")
	case slices.Contains(codexReaders, p.Tool):
		reads(&call, input.Path)
	case mcpTool(p.Tool) != "":
		describeForeign(&call, mcpTool(p.Tool), p.Input)
	case p.Tool == "apply_patch":
		call.Reach, call.Paths = wire.NamedFiles, patchPaths(input.Command)
		result := decode[string](p.Response)
		if !ended {
			call.Patch = input.Command
		} else if strings.HasPrefix(result, "Exit code: ") && !strings.HasPrefix(result, "Exit code: 0") {
			call.Failed, call.Output = true, clip(result)
		}
	case p.Tool == "Bash" && ended:
		output := decode[string](p.Response)
		call.Shell = codexShell(p)
		call.Command, call.Output, call.Failed = input.Command, clip(output), codexFailed(p, output)
	case p.Tool == "Bash":
		call.Command, call.Shell = input.Command, codexShell(p)
		patch, alone := heredocPatch(input.Command)
		if alone { // Codex makes it a call of apply_patch, with hooks of its own, and this one never ends
			call.Reach = wire.NoFiles
		} else {
			call.Patch = patch
		}
	}
	return call
}

// codexShell gives the shell that the model chose for a command, which only the transcript tells, or else the system's.
func codexShell(p *payload) string {
	id, _ := json.Marshal(p.ID)
	call := decode[struct{ Payload struct{ Arguments string } }](lastRecord(p.Transcript, `}","call_id":`+string(id), 256<<10))
	return cmp.Or(decode[struct{ Shell string }](json.RawMessage(call.Payload.Arguments)).Shell, systemShell)
}

// patchPaths gives the files that a patch adds, changes, moves or deletes.
func patchPaths(patch string) (paths []string) {
	updating := false
	for line := range strings.Lines(patch) {
		if updating && line[0] == ' ' { // context, which elsewhere would be an indented header
			continue
		}
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch header {
		case "*** Add File", "*** Delete File", "*** Update File", "*** Move to":
			paths, updating = append(paths, path), header == "*** Update File" || header == "*** Move to"
		}
	}
	return paths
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

// codexFailed takes a command's exit status from the transcript, as the payload has none. Failing that, it goes by the output.
func codexFailed(p *payload, output string) bool {
	id, _ := json.Marshal(p.ID)
	record := decode[struct {
		Payload struct {
			Item struct {
				Status *int `json:"exit_code"`
			}
		}
	}](lastRecord(p.Transcript, `"type":"CommandExecution","id":`+string(id), 2<<20))
	if status := record.Payload.Item.Status; status != nil {
		return *status != 0
	}
	return looksFailed(output)
}

// failureMarks start the lines with which common tools end in failure.
var failureMarks = []string{
	"FAIL", "--- FAIL", "error:", "error[", "Error:", "ERROR ", "fatal:", "panic:",
	"Traceback (most recent call last)", "npm error", "make: ***", "exit status ",
}

func looksFailed(output string) bool {
	for line := range strings.Lines(output) {
		marked := slices.ContainsFunc(failureMarks, func(mark string) bool { return strings.HasPrefix(line, mark) })
		if marked || strings.HasSuffix(line, ": command not found\n") {
			return true
		}
	}
	return false
}

// codexSandbox gives the kind of the present turn's sandbox, which no payload tells.
func codexSandbox(transcript string) string {
	return decode[struct {
		Payload struct {
			Policy struct{ Type string } `json:"sandbox_policy"`
		}
	}](lastRecord(transcript, `"type":"turn_context"`, 16<<20)).Payload.Policy.Type
}

// toCodex sends only what Codex takes for the event, since it drops a whole reply for one field too many.
func toCodex(event string, reply wire.Reply) []byte {
	out := nestedReply{User: reply.User.Render()}
	switch kind := claudeEvents[event]; {
	case reply.Hold:
		out.Decision, out.Reason = "block", reply.Model.Render()
	case reply.Decision != "":
		out.Specific = specific{Context: reply.Model.Render(), Decision: "deny", Reason: refusal(reply)}.of(event)
	case kind != wire.TurnStop && kind != wire.AgentStop && kind != wire.SessionEnd:
		out.Specific = specific{Context: reply.Model.Render()}.of(event)
	}
	return marshal(out)
}
