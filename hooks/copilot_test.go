package hooks

import (
	"encoding/json"
	"testing"

	"squiggle/internal/wire"
)

func TestCopilotPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"edit_missed":      `after-call Edit named a.txt failed missed "nine"`,
		"shell_exit3":      `after-call Bash any $ failed "no\n"`,
		"pre_grep":         "before-call Grep project",
		"pre_own":          "before-call read_file a.txt",
		"subagent_prompt":  "sub",
		"subagent_stop":    "agent-stop sub",
		"stop":             "turn-stop",
		"shell_background": `after-call Bash any $ background "<command started in background with shellId: 1>"`,
	} {
		wantRead(t, "copilot", name, want)
	}
	stop := captured(t, "copilot", "stop")
	if sub := captured(t, "copilot", "subagent_stop"); sub.caller.Session != stop.caller.Session {
		t.Errorf("a subagent is in the session %s", sub.caller.Session)
	}
	wantReply(t, stop, hold, `{"decision":"block","reason":"squiggle: news"}`)
	wantReply(t, captured(t, "copilot", "pre_grep"), question, `{"permissionDecision":"ask","permissionDecisionReason":"squiggle: why"}`)
}

// The tools that the scripted models of internal/e2e do not call, by the arguments that their hosts declare.
func TestToolsAreKnownByTheirArguments(t *testing.T) {
	const patch = `"*** Begin Patch\n*** Add File: a.go\n+x\n*** End Patch"`
	for _, c := range []struct{ host, tool, input, want string }{
		{"copilot", "Edit", patch, "Edit named a.go"},
		{"copilot", "files-write_file", `{"path": "a.go"}`, "files-write_file any a.go"},
		{"opencode", "apply_patch", `{"patchText": ` + patch + `}`, "apply_patch named a.go"},
		{"opencode", "read", `{"filePath": "/p/.env"}`, "read .env"},
		{"opencode", "write", `{"filePath": "/p/a.go"}`, "write named a.go"},
		{"vscode", "read_file", `{"filePath": "/p/.env"}`, "read_file .env"},
		{"vscode", "multi_replace_string_in_file", `{"replacements": [{"filePath": "a"}, {"filePath": "b"}]}`, "multi_replace_string_in_file named a b"},
	} {
		call := adapterOf(c.host).describe(&payload{toolUse: toolUse{Tool: c.tool, Input: json.RawMessage(c.input)}})
		if got := summary(visit{event: wire.Event{Calls: []wire.Call{call}}}); got != c.want {
			t.Errorf("%s: got %q; want %q", c.host, got, c.want)
		}
	}
}
