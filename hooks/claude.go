package hooks

import (
	"cmp"
	_ "embed" // for ClaudeModule
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/wire"
)

// ClaudeModule is the source of the hook module that mends Claude Code's own Edit.
//
//go:embed register.ts
var ClaudeModule string

var claude = adapter{
	Host: &host.Claude, read: fromClaude, mcp: splitMCPName, call: claudeCall, reply: toNested,
	readers: `Read Glob LS LSP WebFetch WebSearch Agent Task Skill ToolSearch AskUserQuestion TodoWrite
		TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell SendMessage
		EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree ListMcpResourcesTool ReadMcpResourceTool`,
	writers: "Edit MultiEdit Write NotebookEdit",
}

type claudeFields struct {
	AgentType  string            `json:"agent_type"`
	Background []json.RawMessage `json:"background_tasks"`
}

const claudeShells lang.List = "Bash Monitor PowerShell"

func fromClaude(p *payload, v *visit) {
	if p.Event == "SquiggleMend" { // which register.ts sends for an Edit whose text the host did not find
		v.mend = decode[toolInput](p.Input).replacement("")
	}
	switch p.kind {
	case wire.SessionStart:
		addToPath(os.Getenv("CLAUDE_ENV_FILE"))
	case wire.AfterBatch:
		for i := range p.Calls {
			claudeResult(&p.Calls[i])
		}
	case wire.Prompt:
		if strings.HasPrefix(p.Prompt, "<task-notification>") {
			p.kind = wire.TaskDone
			for _, part := range strings.Split(p.Prompt, "<tool-use-id>")[1:] {
				id, _, _ := strings.Cut(part, "</tool-use-id>")
				v.event.Calls = append(v.event.Calls, wire.Call{ID: id})
			}
		}
	case wire.TurnStop:
		v.event.Alone = p.Background != nil && len(p.Background) == 0
	case wire.AgentStop:
		if p.AgentType == "" { // a compaction
			p.kind = ""
		}
	}
}

// addToPath lets the model's shell find squiggle, by way of the script that the host runs before each command.
func addToPath(script string) {
	if script == "" || wire.Command() == "squiggle" {
		return
	}
	f, err := os.OpenFile(script, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return // messages still give the program's path
	}
	defer f.Close()
	// The function wins over another program of that name. The folder goes last, where it hides nothing, and in Git Bash's form.
	fmt.Fprintf(f, "squiggle() { %s \"$@\"; }\nexport PATH=\"$PATH:$(cd %s && pwd)\" %s=1\n",
		wire.QuoteSh(wire.Program()), wire.QuoteSh(filepath.Dir(wire.Program())), wire.AddedToPath)
}

// claudeResult reads the result of a call in a batch, which has no error flag. An edit has missed only if the host
// found its text nowhere, or more than once. No other refusal is explained: the host may have denied access to the file.
func claudeResult(u *toolUse) {
	result := decode[string](u.Response)
	reason, refused := strings.CutPrefix(result, "<tool_use_error>")
	if refused || claudeShells.Has(u.Tool) && strings.HasPrefix(result, "Exit code ") {
		u.Error = result
	}
	first, _, _ := strings.Cut(reason, "\n")
	u.missed = u.Tool == "Edit" && (strings.HasPrefix(first, "String to replace not found") ||
		strings.HasPrefix(first, "Found ") && strings.Contains(first, "matches of the string to replace"))
}

func claudeCall(p *payload, in toolInput, call *wire.Call) {
	if p.Tool == "Grep" {
		claudeGrep(call, p.Input, "files_with_matches")
		return
	}
	result := decode[struct{ Stdout, Stderr, BackgroundTaskID string }](p.Response)
	// A command that takes too long is moved to the background, which only its response shows.
	call.Background = result.BackgroundTaskID != "" || decode[struct {
		Background bool `json:"run_in_background"`
	}](p.Input).Background
	if claudeShells.Has(p.Tool) {
		runs(call, in.Command, "", result.Stdout, result.Stderr, decode[string](p.Response))
		call.Shell = map[string]string{"PowerShell": "powershell"}[p.Tool] // Bash is Bash on every system
	}
}

// claudeGrep describes Claude Code's Grep, and the tools that other hosts modelled on it. mode is the host's default for output_mode.
func claudeGrep(call *wire.Call, arguments json.RawMessage, mode string) {
	in := decode[struct {
		Pattern, Path, Glob, Type string
		Mode                      string `json:"output_mode"`
		IgnoreCase                bool   `json:"-i"`
		Multiline                 bool
	}](arguments)
	if home, err := os.UserHomeDir(); err == nil && (in.Path == "~" || strings.HasPrefix(in.Path, "~/")) {
		in.Path = home + in.Path[1:]
	}
	reads(call, in.Path)
	call.Dir, call.Grep = in.Path, &wire.Grep{
		Pattern: in.Pattern, IgnoreCase: in.IgnoreCase, Multiline: in.Multiline, Type: in.Type, Ripgrep: true,
		NamesOnly: cmp.Or(in.Mode, mode) != "content", Without: `search again with glob: "` + strings.TrimSpace(in.Glob+" !{}") + `"`,
	}
	for word := range strings.FieldsSeq(in.Glob) {
		if strings.Contains(word, "{") {
			call.Grep.Globs = append(call.Grep.Globs, word)
		} else {
			call.Grep.Globs = append(call.Grep.Globs, strings.FieldsFunc(word, func(r rune) bool { return r == ',' })...)
		}
	}
}
