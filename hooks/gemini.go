package hooks

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

var gemini = adapter{
	read: fromGemini, call: func(p *payload) wire.Call { return geminiCall(p, geminiResult{}) },
	can: wire.Abilities{
		NoQuestions: true, NoContextBeforeCall: true,
		Loads: wire.Loads{Skills: ".agents .gemini", Instructions: "GEMINI.md", OnOpen: true},
	},
}

type geminiFields struct {
	MCP struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
}

var geminiEvents = map[string]wire.EventKind{
	"SessionStart": wire.SessionStart,
	"BeforeAgent":  wire.Prompt,
	"BeforeTool":   wire.BeforeCall,
	"AfterTool":    wire.AfterCall,
	"AfterAgent":   wire.TurnStop,
	"SessionEnd":   wire.SessionEnd,
}

func (p *payload) fromGemini() bool {
	return p.Timestamp != nil && (claudeEvents[p.Event] == "" || p.names("session-") || os.Getenv("GEMINI_SESSION_ID") == p.Session)
}

type geminiResult struct {
	Content string `json:"llmContent"`
	Error   struct{ Message, Type string }
}

func fromGemini(p *payload, v *visit) {
	result := decode[geminiResult](p.Response)
	v.encode = func(reply wire.Reply) []byte { return toGemini(p.Event, result.Error.Message, reply) }
	v.caller.Project = p.Cwd // which never follows the agent
	switch v.event.Kind = geminiEvents[p.Event]; v.event.Kind {
	case wire.BeforeCall, wire.AfterCall:
		call := geminiCall(p, result)
		call.ID = pairedID(p, v.event.Kind)
		v.event.Calls = []wire.Call{call}
		if geminiOwn(p) {
			v.announceByArguments(p, p.MCP.Tool)
		}
	case wire.Prompt:
		v.event.Prompt = clip(withoutHookContext(p.Prompt))
		if repeatsHold(v.caller.Session, v.event.Prompt) {
			v.event.Kind = ""
		}
	}
	v.compacted = (v.event.Kind == wire.Prompt || v.event.Kind == wire.AfterCall) && geminiCompacted(p.Transcript)
}

func withoutHookContext(prompt string) string {
	if _, rest, ok := strings.Cut(prompt, "</hook_context>\n\n"); ok && strings.HasPrefix(prompt, "<hook_context>") {
		return rest
	}
	return prompt
}

// geminiCompacted reports, once for each, that the history has been replaced by a summary. No event says so:
// PreCompress comes before every model turn. But the transcript gets the answer that is put in the model's mouth.
func geminiCompacted(transcript string) bool {
	record := lastRecord(transcript, `"text":"Got it. Thanks for the additional context!"`, 2<<20)
	return record != nil && fspath.FirstTime("compacted "+digest(record))
}

var geminiReaders = strings.Fields(`read_file list_directory glob google_web_search web_fetch
	write_todos get_internal_docs activate_skill ask_user enter_plan_mode exit_plan_mode update_topic complete_task invoke_agent
	read_mcp_resource list_mcp_resources list_background_processes read_background_output`)

func geminiOwn(p *payload) bool { return ownTool("mcp__"+p.MCP.Server+"__"+p.MCP.Tool) != "" }

func geminiCall(p *payload, result geminiResult) wire.Call {
	call := p.begin()
	call.Failed, call.Output = result.Error.Message != "", clip(result.Error.Message)
	input := decode[struct {
		File       string `json:"file_path"`
		Dir        string `json:"dir_path"`
		Old        string `json:"old_string"`
		New        string `json:"new_string"`
		All        bool   `json:"allow_multiple"`
		Background bool   `json:"is_background"`
		Command    string
	}](p.Input)
	switch {
	case geminiOwn(p):
		describeOwn(&call, p.MCP.Tool, p.Input)
	case p.MCP.Tool != "":
		describeForeign(&call, p.MCP.Tool, p.Input)
	case p.Tool == "read_many_files":
		geminiReadMany(&call, p)
	case p.Tool == "grep_search" || p.Tool == "search_file_content":
		geminiGrep(&call, p.Input)
	case slices.Contains(geminiReaders, p.Tool) || strings.HasPrefix(p.Tool, "tracker_"):
		reads(&call, cmp.Or(input.File, input.Dir))
	case p.Tool == "replace" || p.Tool == "write_file":
		writes(&call, input.File)
		if result.Error.Type == "edit_no_occurrence_found" || result.Error.Type == "edit_expected_occurrence_mismatch" {
			call.Missed = &wire.Replacement{Path: input.File, Old: input.Old, New: input.New, All: input.All, AllName: "allow_multiple"}
		}
	case p.Tool == "run_shell_command":
		output, failed := geminiOutput(result.Content)
		call.Command, call.Shell, call.Dir = input.Command, systemShell, input.Dir
		call.Output, call.Failed = cmp.Or(call.Output, clip(output)), call.Failed || failed
		call.Background = input.Background || strings.HasPrefix(output, "Command moved to background")
	}
	return call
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

// toGemini never asks: there a hook's question overrides the user's own rule that denies the call.
// Added context is dropped from a call that failed, so the text then goes as a denial that repeats the host's error.
func toGemini(event, failure string, reply wire.Reply) []byte {
	out := nestedReply{User: reply.User.Render()}
	switch kind := geminiEvents[event]; {
	case reply.Hold:
		out.Decision, out.Reason = "block", reply.Model.Render()
	case reply.Decision != "":
		out.Decision, out.Reason = "deny", refusal(reply)
	case failure != "" && len(reply.Model) > 0:
		out.Decision, out.Reason = "deny", failure+"\n"+reply.Model.Render()
	case kind == wire.SessionStart || kind == wire.Prompt || kind == wire.AfterCall:
		out.Specific = specific{Context: reply.Model.Render()}.of(event)
	}
	return marshal(out)
}
