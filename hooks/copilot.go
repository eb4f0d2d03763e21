package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/wire"
)

var copilot = adapter{
	read: fromCopilot, call: copilotCall,
	can: wire.Abilities{
		Loads: wire.Loads{Skills: ".github .agents .claude", Instructions: "AGENTS.md"},
	},
}

type copilotFields struct {
	Parent string `json:"parent_agent_id"`
	Result struct {
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

func fromCopilot(p *payload, v *visit) {
	v.encode = toCopilot
	v.caller.Session = cmp.Or(p.Parent, p.Session) // a subagent has a session of its own
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		call := copilotCall(p)
		call.ID = pairedID(p, v.event.Kind)
		v.event.Calls = []wire.Call{call}
		v.announceByArguments(p, ownAfter("squiggle-", p.Tool))
	case wire.Prompt:
		if p.Agent != "" || repeatsHold(v.caller.Session, p.Prompt) {
			v.event.Kind = ""
		}
	case wire.TurnStop:
		if p.Agent != "" {
			v.event.Kind = wire.AgentStop
		}
	case wire.AgentStop: // the subagent has sent a Stop
		v.event.Kind = ""
	}
}

var copilotReaders = strings.Fields(`Read Glob Agent Task AskUserQuestion WebFetch WebSearch TodoWrite skill sql session_store_sql
	report_intent list_bash read_agent write_agent list_agents fetch_copilot_cli_documentation`)

// copilotCall reads a call, which has Claude Code's name for the tool and Copilot's own arguments.
func copilotCall(p *payload) wire.Call {
	call := p.begin()
	input := decode[struct {
		Old                  string `json:"old_str"`
		New                  string `json:"new_str"`
		Path, Command, Input string
		Paths                json.RawMessage
	}](p.Input)
	call.Failed, call.Output = p.Event == "PostToolUseFailure", clip(p.Error)
	_, foreign, _ := strings.Cut(p.Tool, "-")
	switch own := ownAfter("squiggle-", p.Tool); {
	case own != "":
		describeOwn(&call, own, p.Input)
	case foreign != "":
		describeForeign(&call, foreign, p.Input)
	case p.Tool == "Grep":
		copilotGrep(&call, p.Input, input.Paths)
	case slices.Contains(copilotReaders, p.Tool), p.Tool == "Edit" && input.Command == "view":
		reads(&call, input.Path)
	case p.Tool == "Edit" && input.Path == "":
		writes(&call, patchPaths(cmp.Or(decode[string](p.Input), input.Input))...)
	case p.Tool == "Edit" || p.Tool == "Write":
		writes(&call, input.Path)
		if p.Error == "No match found" {
			call.Missed = &wire.Replacement{Path: input.Path, Old: input.Old, New: input.New}
		}
	case p.Tool == "Bash": // also where it is PowerShell
		output, end, _ := strings.Cut(p.Result.Text, "<shellId: ")
		ended := strings.Contains(end, " completed with exit code ")
		call.Command, call.Shell, call.Output = input.Command, systemShell, cmp.Or(call.Output, clip(output))
		call.Failed = call.Failed || ended && !strings.Contains(end, " exit code 0>")
		call.Background = !ended && strings.Contains(p.Result.Text, "shellId: ")
	}
	return call
}

// copilotGrep takes a search of several paths for one of the whole folder.
func copilotGrep(call *wire.Call, arguments, paths json.RawMessage) {
	claudeGrep(call, arguments, "files_with_matches")
	if path := decode[string](paths); path != "" {
		call.Paths = []string{path}
	}
	call.Paths = append(call.Paths, decode[[]string](paths)...)
	if len(call.Paths) == 1 {
		call.Dir = call.Paths[0]
	}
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
