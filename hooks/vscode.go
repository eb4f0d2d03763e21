package hooks

import (
	"slices"
	"strings"

	"squiggle/internal/wire"
)

// This adapter follows VS Code's documentation of hooks, and the names in its source. It has not met the host.
var vscode = adapter{read: fromVSCode, call: vscodeCall, can: copilot.can}

// fromVSCode tells its payloads from those of Copilot CLI, which gives a call no id.
func (p *payload) fromVSCode() bool {
	inItsStorage := strings.Contains(strings.ToLower(p.Transcript), "github.copilot-chat")
	return p.Timestamp != nil && (inItsStorage || p.ID != "" && p.Transcript == "")
}

func fromVSCode(p *payload, v *visit) {
	v.encode = func(reply wire.Reply) []byte { return toVSCode(p.Event, reply) }
	switch v.event.Kind = claudeEvents[p.Event]; v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		v.event.Calls = []wire.Call{vscodeCall(p)}
	case wire.AgentStop: // its subagents count as the main agent
		v.event.Kind = ""
	}
}

var (
	vscodeReaders = strings.Fields(`read_file view_image list_dir file_search semantic_search search_workspace_symbols get_errors
		get_changed_files fetch_webpage manage_todo_list get_terminal_output`)
	vscodeWriters = strings.Fields(`create_file replace_string_in_file multi_replace_string_in_file insert_edit_into_file
		edit_notebook_file editFiles`)
)

func vscodeCall(p *payload) wire.Call {
	call := p.begin()
	input := decode[struct {
		FilePath, Command, Input, Query, IncludePattern string
		IsBackground, IsRegexp, IncludeIgnoredFiles     bool
		Files                                           []string
		Replacements                                    []struct{ FilePath string }
	}](p.Input)
	switch {
	case slices.Contains(vscodeReaders, p.Tool):
		reads(&call, input.FilePath)
	case slices.Contains(vscodeWriters, p.Tool):
		for _, r := range input.Replacements {
			input.Files = append(input.Files, r.FilePath)
		}
		writes(&call, append(input.Files, input.FilePath)...)
	case p.Tool == "apply_patch":
		writes(&call, patchPaths(input.Input)...)
	case p.Tool == "grep_search":
		search(&call, "", "includePattern", input.IncludePattern,
			wire.Grep{Pattern: input.Query, Literal: !input.IsRegexp, IgnoreCase: true, Ignored: input.IncludeIgnoredFiles})
	case p.Tool == "run_in_terminal":
		output := decode[string](p.Response)
		call.Command, call.Shell, call.Background = input.Command, systemShell, input.IsBackground
		call.Output, call.Failed = clip(output), looksFailed(output)
	}
	return call
}

func toVSCode(event string, reply wire.Reply) []byte {
	if !reply.Hold {
		return toClaude(event, reply)
	}
	return marshal(nestedReply{User: reply.User.Render(), Specific: specific{Event: event, Stop: "block", Why: reply.Model.Render()}})
}
