package hooks

import (
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/wire"
)

// The names of VS Code's tools are from its documentation and its source.
var vscode = adapter{
	Host: &host.VSCode, sent: sentByVSCode, read: func(*payload, *visit) {}, call: vscodeCall, reply: toVSCode,
	readers: `read_file view_image list_dir file_search semantic_search search_workspace_symbols get_errors
		get_changed_files fetch_webpage manage_todo_list get_terminal_output`,
	writers: "create_file replace_string_in_file insert_edit_into_file edit_notebook_file",
}

// sentByVSCode tells its payloads from those of Copilot CLI, which gives a call no id.
func sentByVSCode(p *payload) bool {
	inItsStorage := strings.Contains(strings.ToLower(p.Transcript), "github.copilot-chat")
	return p.Timestamp != nil && (inItsStorage || p.ID != "" && p.Transcript == "")
}

func vscodeCall(p *payload, in toolInput, call *wire.Call) {
	own := decode[struct {
		Input, Query, IncludePattern                string
		IsBackground, IsRegexp, IncludeIgnoredFiles bool
		Files                                       []string
		Replacements                                []struct{ FilePath string }
	}](p.Input)
	switch p.Tool {
	case "multi_replace_string_in_file", "editFiles":
		for _, r := range own.Replacements {
			own.Files = append(own.Files, r.FilePath)
		}
		writes(call, append(own.Files, in.FilePath)...)
	case "apply_patch":
		writes(call, patchPaths(own.Input)...)
	case "grep_search":
		search(call, "", "includePattern", own.IncludePattern,
			wire.Grep{Pattern: own.Query, Literal: !own.IsRegexp, IgnoreCase: true, Ignored: own.IncludeIgnoredFiles})
	case "run_in_terminal":
		runs(call, in.Command, "", decode[string](p.Response))
		call.Background, call.Failed = own.IsBackground, looksFailed(decode[string](p.Response))
	}
}

func toVSCode(p *payload, reply wire.Reply) []byte {
	if !reply.Hold {
		return toNested(p, reply)
	}
	return marshal(nestedReply{User: reply.User.Render(), Specific: specific{Event: p.Event, Stop: "block", Why: reply.Model.Render()}})
}
