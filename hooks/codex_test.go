package hooks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/wire"
)

func TestCodexPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"session_start":                      "session-start",
		"user_prompt_submit":                 "prompt",
		"pre_apply_patch_all_ops":            "before-call apply_patch named dup.txt ws.txt crlf.txt ex.txt mv.txt mv2.txt del.txt uni.txt patch",
		"post_apply_patch":                   "after-call apply_patch named main.go util.go",
		"pre_shell_heredoc_patch":            "before-call Bash $",
		"post_apply_patch_from_shell_subdir": "after-call apply_patch named h.go",
		"post_shell_exit3":                   `after-call Bash any $ "bad\n"`,
		"pre_mcp":                            "before-call mcp__probe__search any",
		"stop":                               "turn-stop",
		"session_end":                        "session-end",
	} {
		wantRead(t, "codex", name, want)
	}
}

func TestCodexReplies(t *testing.T) {
	before, stop := captured(t, "codex", "pre_mcp"), captured(t, "codex", "stop")
	wantReply(t, before, wire.Reply{Allow: true}, "")
	wantReply(t, before, denial, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"squiggle: why"}}`)
	wantReply(t, stop, hold, `{"decision":"block","reason":"squiggle: news"}`)
	wantReply(t, stop, wire.Reply{Model: said("news"), User: said("hello")}, `{"systemMessage":"squiggle: hello"}`)
}

func TestHeredocs(t *testing.T) {
	for _, c := range []struct {
		command, patch string
		alone          bool
	}{
		{"apply_patch <<'EOF'\nP\nEOF\n", "P", true},
		{"cd sub && apply_patch <<'EOF'\nP\nEOF", "", true},
		{"apply_patch << \"END\"\nP\nEND\ngo test", "P", false},
		{"apply_patch <<EOF\n$P\nEOF\ngo test", "", false},
		{"gofmt -w . && apply_patch <<'EOF'\nP\nEOF", "", false},
		{"apply_patch <<'EOF' && go test\nP\nEOF", "", false},
		{"cat <<'EOF'\nP\nEOF", "", false},
	} {
		if patch, alone := heredocPatch(c.command); patch != c.patch || alone != c.alone {
			t.Errorf("%q: got %q, %v", c.command, patch, alone)
		}
	}
}

// withTranscript gives the replacements that point a captured payload at a transcript with some records.
func withTranscript(t *testing.T, name string, records ...string) []string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(records, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	quoted, _ := json.Marshal(path)
	return []string{`"transcript_path"`, `"transcript_path": ` + string(quoted) + `, "was"`}
}

func TestCodexFailureIsTakenFromItsTranscript(t *testing.T) {
	ended := func(id, output, status string) string {
		return `{"payload":{"item":{"type":"CommandExecution","id":"` + id + `","aggregated_output":"` + output + `","exit_code":` + status + `}}}`
	}
	for _, c := range []struct {
		output  string
		records []string
		failed  bool
	}{
		{"bad", []string{ended("call_3_0", strings.Repeat("x", 100_000), "3"), ended("call_4_0", "", "0")}, true},
		{"FAIL", []string{ended("call_3_0", "", "0")}, false},
		{"FAIL", nil, true},
		{"bad", []string{ended("call_2_0", "", "1")}, false},
	} {
		v := captured(t, "codex", "post_shell_exit3", append(withTranscript(t, "rollout-1", c.records...), `"bad\n"`, `"`+c.output+`\n"`)...)
		if v.event.Calls[0].Failed != c.failed {
			t.Errorf("%q with %d records: failed is not %v", c.output, len(c.records), c.failed)
		}
	}
}

func TestTheShellOfACommandIsTold(t *testing.T) {
	defer func(usual string) { systemShell = usual }(systemShell)
	systemShell = "powershell" // as on Windows
	chosen := `{"payload":{"type":"function_call","arguments":"{\"cmd\":\"dir\",\"shell\":\"cmd.exe\"}","call_id":"call_3_0"}}`
	for i, c := range []struct {
		visit
		want string
	}{
		{captured(t, "codex", "post_shell_exit3", withTranscript(t, "rollout-1", chosen)...), "cmd.exe"},
		{captured(t, "codex", "post_shell_exit3"), "powershell"},
		{captured(t, "gemini", "after_shell"), "powershell"},
		{captured(t, "claude", "PostToolUseFailure.Bash"), ""},
		{captured(t, "claude", "PostToolUseFailure.Bash", `"Bash"`, `"PowerShell"`), "powershell"},
	} {
		if got := c.event.Calls[0].Shell; got != c.want {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestCodexSandboxIsTakenFromItsTranscript(t *testing.T) {
	turn := func(kind string) string {
		return `{"type":"turn_context","payload":{"sandbox_policy":{"type":"` + kind + `"}}}`
	}
	for last, want := range map[string]bool{"read-only": true, "workspace-write": false} {
		if v := captured(t, "codex", "stop", withTranscript(t, "rollout-1", turn("read-only"), turn(last), "{}")...); v.caller.ReadOnly != want {
			t.Errorf("%s: read-only is not %v", last, want)
		}
	}
}
