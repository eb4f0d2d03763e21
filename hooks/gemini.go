package hooks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/wire"
)

var gemini = adapter{
	Host: &host.Gemini, sent: sentByGemini, read: fromGemini, call: geminiCall, reply: toGemini,
	mcp: func(p *payload) (server, tool string) { return p.MCP.Server, p.MCP.Tool },
	readers: `read_file list_directory glob google_web_search web_fetch
		write_todos get_internal_docs activate_skill ask_user enter_plan_mode exit_plan_mode update_topic complete_task invoke_agent
		read_mcp_resource list_mcp_resources list_background_processes read_background_output`,
	writers: "replace write_file", allName: "allow_multiple",
}

type geminiFields struct {
	MCP struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
}

func sentByGemini(p *payload) bool {
	ownEvent := kindOf(host.Claude.Events, p.Event) == ""
	return p.Timestamp != nil && (ownEvent || p.names("session-") || os.Getenv("GEMINI_SESSION_ID") == p.Session)
}

func fromGemini(p *payload, v *visit) {
	v.caller.Project = p.Cwd // which never follows the agent
	failure := decode[struct {
		Error struct{ Message, Type string }
	}](p.Response).Error
	p.Error, p.missed = failure.Message, failure.Type == "edit_no_occurrence_found" || failure.Type == "edit_expected_occurrence_mismatch"
	if _, rest, ok := strings.Cut(p.Prompt, "</hook_context>\n\n"); ok && strings.HasPrefix(p.Prompt, "<hook_context>") {
		p.Prompt = rest
	}
	asks := p.kind == wire.Prompt && !repeatsHold(p.Session, clip(p.Prompt))
	v.compacted = (asks || p.kind == wire.AfterCall) && geminiCompacted(p.Transcript)
}

// geminiCompacted reports, once for each, that the history has been replaced by a summary. No event says so:
// PreCompress comes before every model turn. But the transcript gets the answer that is put in the model's mouth.
func geminiCompacted(transcript string) bool {
	record := lastRecord(transcript, `"text":"Got it. Thanks for the additional context!"`, 2<<20)
	return record != nil && fspath.FirstTime("compacted "+digest(record))
}

func geminiCall(p *payload, in toolInput, call *wire.Call) {
	switch {
	case p.Tool == "read_many_files":
		geminiReadMany(call, p)
	case p.Tool == "grep_search" || p.Tool == "search_file_content":
		geminiGrep(call, p.Input)
	case strings.HasPrefix(p.Tool, "tracker_"):
		reads(call)
	case p.Tool == "run_shell_command":
		output, failed := geminiOutput(decode[struct{ LLMContent string }](p.Response).LLMContent)
		runs(call, in.Command, in.Dir, output)
		call.Failed = call.Failed || failed
		call.Background = strings.HasPrefix(output, "Command moved to background") || decode[struct {
			Background bool `json:"is_background"`
		}](p.Input).Background
	}
}

// geminiOutput takes what a command printed out of the report around it, whose process numbers differ in every run.
func geminiOutput(report string) (output string, failed bool) {
	output = strings.TrimSuffix(strings.TrimPrefix(report, "<untrusted_context>\n"), "\n</untrusted_context>")
	for _, label := range []string{"Process Group PGID", "Background PIDs", "Signal", "Exit Code"} { // from the end
		if i := strings.LastIndexByte(output, '\n'); i >= 0 && strings.HasPrefix(output[i+1:], label+": ") {
			output, failed = output[:i], failed || label == "Signal" || label == "Exit Code"
		}
	}
	return strings.TrimPrefix(output, "Output: "), failed
}

// geminiGrep describes grep_search, which is ripgrep where that is installed, and else git grep. It counts what either would print.
func geminiGrep(call *wire.Call, arguments json.RawMessage) {
	in := decode[struct {
		Pattern       string
		Dir           string `json:"dir_path"`
		Include       string `json:"include_pattern"`
		NamesOnly     bool   `json:"names_only"`
		CaseSensitive bool   `json:"case_sensitive"`
		Literal       bool   `json:"fixed_strings"`
		NoIgnore      bool   `json:"no_ignore"`
	}](arguments)
	search(call, in.Dir, "include_pattern", in.Include,
		wire.Grep{Pattern: in.Pattern, Literal: in.Literal, IgnoreCase: !in.CaseSensitive, NamesOnly: in.NamesOnly, Ignored: in.NoIgnore})
	call.Grep.Without = "search again with an include_pattern or a dir_path that leaves out {}"
}

// geminiReadMany describes read_many_files as a search that every line matches.
func geminiReadMany(call *wire.Call, p *payload) {
	in := decode[struct {
		Include, Exclude   []string
		UseDefaultExcludes *bool
		Filtering          struct {
			GitIgnore *bool `json:"respect_git_ignore"`
		} `json:"file_filtering_options"`
	}](p.Input)
	isOff := func(option *bool) bool { return option != nil && !*option }
	anchored := func(glob string) string {
		return "/" + strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(glob, p.Cwd+string(filepath.Separator))), "./")
	}
	grep := &wire.Grep{AnyCase: true, Ignored: isOff(in.Filtering.GitIgnore), Without: `add "**/{}" to exclude`}
	for _, glob := range in.Include {
		grep.Globs = append(grep.Globs, anchored(glob))
		if !strings.ContainsAny(glob, "*?[{") {
			call.Paths = append(call.Paths, glob)
		}
	}
	for _, glob := range in.Exclude {
		grep.Globs = append(grep.Globs, "!"+anchored(glob))
	}
	if !isOff(in.UseDefaultExcludes) {
		grep.Globs = append(grep.Globs, "!.env", "!dist/", "!build/")
	}
	call.Reach = wire.NoFiles
	if len(in.Include) > len(call.Paths) { // files that are all named are judged one by one
		call.Grep = grep
	}
}

// toGemini sends the text for a call that failed as a denial that repeats the host's error, since added context is dropped there.
func toGemini(p *payload, reply wire.Reply) []byte {
	out := nestedReply{User: reply.User.Render()}
	switch {
	case reply.Hold:
		out.Decision, out.Reason = "block", reply.Model.Render()
	case reply.Decision != "":
		out.Decision, out.Reason = "deny", refusal(reply)
	case p.Error != "" && len(reply.Model) > 0:
		out.Decision, out.Reason = "deny", p.Error+"\n"+reply.Model.Render()
	case p.kind == wire.SessionStart || p.kind == wire.Prompt || p.kind == wire.AfterCall:
		out.Specific = specific{Context: reply.Model.Render()}.of(p.Event)
	}
	return marshal(out)
}
