package hooks

import (
	"strings"
	"testing"

	"squiggle/internal/wire"
)

func TestGeminiPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"session_start":        "session-start",
		"before_agent":         "prompt",
		"before_read_file":     "before-call read_file main.go",
		"before_write_file":    "before-call write_file named util.go",
		"after_replace":        "after-call replace named main.go",
		"after_replace_failed": `after-call replace named main.go failed missed "nothing like it"`,
		"after_shell":          `after-call run_shell_command any $ "hi"`,
		"after_shell_exit3":    `after-call run_shell_command any $ failed "bad"`,
		"before_mcp":           "before-call mcp_probe_search any",
		"after_mcp_error":      "after-call mcp_probe_search any failed",
		"after_agent":          "turn-stop",
		"session_end":          "session-end",
	} {
		wantRead(t, "gemini", name, want)
	}
	if prompt := captured(t, "gemini", "before_agent").event.Prompt; prompt != "Do the task." {
		t.Errorf("the prompt is %q", prompt)
	}
}

func TestGeminiReplies(t *testing.T) {
	wantReply(t, captured(t, "gemini", "before_mcp"), denial, `{"decision":"deny","reason":"squiggle: why"}`)
	wantReply(t, captured(t, "gemini", "after_shell_exit3"), news, `{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":"squiggle: news"}}`)
	failed := captured(t, "gemini", "after_replace_failed")
	wantReply(t, failed, wire.Reply{}, "")
	if got := string(failed.encode(news)); !strings.HasPrefix(got, `{"decision":"deny","reason":"Could not find`) || !strings.HasSuffix(got, `\nsquiggle: news"}`+"\n") {
		t.Errorf("the host's error should come first: %s", got)
	}
}

func TestGeminiCallsGetIDs(t *testing.T) {
	id := func(event, time string) string {
		return captured(t, "gemini", "after_shell", "AfterTool", event, "50.050Z", time).event.Calls[0].ID
	}
	first, firstEnd, second, secondEnd := id("BeforeTool", "01Z"), id("AfterTool", "02Z"), id("BeforeTool", "03Z"), id("AfterTool", "04Z")
	if first != firstEnd || second != secondEnd || first == second {
		t.Errorf("one command run twice has the ids %s %s, and %s %s", first, firstEnd, second, secondEnd)
	}
}
