package hooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"squiggle/internal/host"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

func TestMain(m *testing.M) {
	state, err := os.MkdirTemp("", "squiggle-hooks-")
	if err != nil || os.Setenv("SQUIGGLE_HOME", state) != nil {
		os.Exit(1)
	}
	status := m.Run()
	os.RemoveAll(state)
	os.Exit(status)
}

func summary(v visit) string {
	parts := []string{string(v.event.Kind), string(v.event.Start)}
	add := func(holds bool, part string) {
		if holds {
			parts = append(parts, part)
		}
	}
	add(v.caller.Agent != "", "sub")
	for _, c := range v.event.Calls {
		parts = append(parts, c.Tool, string(c.Reach))
		for _, path := range c.Paths {
			parts = append(parts, filepath.Base(path))
		}
		add(c.Command != "", "$")
		add(c.Patch != "", "patch")
		add(c.Background, "background")
		add(c.Failed, "failed")
		add(c.Command != "" && c.Output != "", fmt.Sprintf("%q", c.Output))
		add(c.Tool == "", c.ID)
		if c.Missed != nil {
			parts = append(parts, fmt.Sprintf("missed %q", c.Missed.Old))
		}
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// captured reads a payload that a host really sent, with some of its text replaced, and leaves the host to be told from it.
func captured(t *testing.T, host, name string, replacements ...string) visit {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", host, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	v, err := parse(nil, []byte(strings.NewReplacer(replacements...).Replace(string(data))))
	if err != nil || v.caller.Host != host || v.caller.Session == "" {
		t.Fatalf("%s: %v, from %+v", name, err, v.caller)
	}
	return v
}

func wantRead(t *testing.T, host, name, want string) {
	t.Helper()
	if got := summary(captured(t, host, name)); got != want {
		t.Errorf("%s: got %q; want %q", name, got, want)
	}
}

func wantReply(t *testing.T, v visit, reply wire.Reply, want string) {
	t.Helper()
	if got := strings.TrimSpace(string(v.encode(reply))); got != want {
		t.Errorf("%s %s:\ngot  %s\nwant %s", v.caller.Host, v.event.Kind, got, want)
	}
}

func said(text string) message.List { return message.List{{Text: text}} }

var (
	question = wire.Reply{Decision: wire.AskUser, Reason: said("why")}
	denial   = wire.Reply{Decision: wire.Deny, Reason: said("why")}
	hold     = wire.Reply{Hold: true, Model: said("news")}
	news     = wire.Reply{Model: said("news")}
)

// TestDocumentedHosts has payloads in the form that the hosts' makers describe, under the flag of Claude Code's settings.
func TestDocumentedHosts(t *testing.T) {
	const (
		vscode = `{"session_id": "s", "transcript_path": "/GitHub.copilot-chat/transcripts/s.jsonl", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/p", "hook_event_name": `
		cursor = `{"conversation_id": "s", "cursor_version": "3", "workspace_roots": ["/p"], "hook_event_name": `
	)
	for _, c := range []struct {
		payload, read string
		reply         wire.Reply
		wrote         string
	}{
		{vscode + `"PreToolUse", "tool_name": "run_in_terminal", "tool_input": {"command": "ls"}}`, "before-call run_in_terminal any $", question, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"squiggle: why"}}`},
		{vscode + `"PostToolUse", "tool_name": "replace_string_in_file", "tool_input": {"filePath": "a.go"}}`, "after-call replace_string_in_file named a.go", news, `{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"squiggle: news"}}`},
		{vscode + `"Stop"}`, "turn-stop", hold, `{"hookSpecificOutput":{"hookEventName":"Stop","decision":"block","reason":"squiggle: news"}}`},
		{vscode + `"UserPromptSubmit", "prompt": "squiggle: why is it slow?"}`, "prompt", wire.Reply{}, ""},
		{cursor + `"preToolUse", "tool_name": "Write", "tool_input": {"file_path": "a.go"}}`, "before-call Write named a.go", denial, `{"permission":"deny","agent_message":"squiggle: why","user_message":"squiggle: why"}`},
		{cursor + `"postToolUse", "tool_name": "Shell", "tool_input": {"command": "x"}, "tool_output": "{\"exitCode\":1,\"stdout\":\"no\"}"}`, `after-call Shell any $ failed "no"`, news, `{"additional_context":"squiggle: news"}`},
		{cursor + `"stop", "status": "completed"}`, "turn-stop", hold, `{"followup_message":"squiggle: news"}`},
		{cursor + `"stop", "status": "aborted"}`, "", wire.Reply{}, ""},
	} {
		v, err := parse([]string{"--host", "claude"}, []byte(c.payload))
		if got := summary(v); err != nil || got != c.read || v.caller.Session != "s" || v.caller.Cwd != "/p" {
			t.Fatalf("%s: got %q, %v; want %q", c.payload, got, err, c.read)
		}
		wantReply(t, v, c.reply, c.wrote)
	}
}

func TestMerge(t *testing.T) {
	other := wire.Reply{Decision: wire.Deny, Reason: said("other")}
	for _, c := range []struct{ first, second, want wire.Reply }{
		{question, other, other},
		{other, question, other},
		{denial, denial, denial},
		{denial, other, wire.Reply{Decision: wire.Deny, Reason: append(said("why"), said("other")...)}},
		{wire.Reply{Allow: true}, question, question},
		{wire.Reply{}, wire.Reply{Allow: true}, wire.Reply{}},
		{wire.Reply{Duplicate: true, Allow: true, Model: said("again")}, news, news},
	} {
		if got := merge([]wire.Answer{{Reply: c.first}, {Reply: c.second}}); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v and %+v: got %+v", c.first, c.second, got)
		}
	}
}

func TestClipKeepsBothEnds(t *testing.T) {
	text := "first" + strings.Repeat("é", wire.MaxText) + "last!"
	got := clip(text)
	head, rest, _ := strings.Cut(got, "\n[")
	count, tail, _ := strings.Cut(rest, " bytes left out]\n")
	if len(got) > wire.MaxText || !utf8.ValidString(got) || !strings.HasPrefix(head, "first") || !strings.HasSuffix(tail, "last!") ||
		count != fmt.Sprint(len(text)-len(head)-len(tail)) {
		t.Errorf("got %d bytes, with a count of %s", len(got), count)
	}
}

func TestCallsThatRunCommandsAreAnnouncedAndNeverApproved(t *testing.T) {
	for input, own := range map[string]bool{
		`run_checks", "tool_input": {}`: true, `run_checks", "tool_input": {"tests": true}`: false, `set_goal", "tool_input": {"goal": "g"}`: false,
	} {
		v, err := parse(nil, []byte(`{"hook_event_name": "PreToolUse", "tool_use_id": "1", "tool_name": "mcp__squiggle__`+input+"}"))
		if err != nil || v.announce != "1" || v.event.Calls[0].Own != own || v.event.Calls[0].Reach != wire.NoFiles {
			t.Errorf("%s: %v, %+v", input, err, v)
		}
	}
}

func FuzzPayload(f *testing.F) {
	names, _ := filepath.Glob("testdata/*/*.json")
	for _, name := range names {
		data, _ := os.ReadFile(name)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, a := range adapters {
			host := a.Name
			v, err := parse([]string{"--host=" + host}, data)
			if err != nil {
				return
			}
			if reply := v.encode(wire.Reply{Model: said(string(data)), Hold: true}); !json.Valid(reply) || v.encode(wire.Reply{}) != nil {
				t.Errorf("%s: a reply is JSON, and an empty one is nothing: %s", host, reply)
			}
			if v.announce != "" && len(v.event.Calls) != 1 {
				t.Errorf("%s: announced %d calls", host, len(v.event.Calls))
			}
			for _, call := range v.event.Calls {
				if max(len(call.Input), len(call.Output), len(v.event.Prompt)) > wire.MaxText {
					t.Errorf("%s: a text was not clipped", host)
				}
			}
		}
	})
}

func TestAPayloadIsReadThoughTheInputStaysOpen(t *testing.T) {
	const payload = `{"hook_event_name": "Stop", "prompt": "}"}`
	for _, sent := range []string{payload, "\ufeff" + payload + "\r\n"} {
		in, host := io.Pipe()
		go func() { _, _ = io.WriteString(host, sent) }()
		if got, err := readPayload(in); string(got) != payload || err != nil {
			t.Errorf("%q: got %q, %v", sent, got, err)
		}
		in.Close()
	}
	for _, sent := range []string{"", "text", payload[:20]} {
		if _, err := readPayload(strings.NewReader(sent)); !errors.Is(err, errNoPayload) {
			t.Errorf("%q: got %v", sent, err)
		}
	}
}

func TestEveryHostHasAnAdapter(t *testing.T) {
	for _, h := range host.All {
		if a := adapterOf(h.Name); a == nil || a.Host != h {
			t.Errorf("%s has none", h.Name)
		}
	}
}

func TestAReplayGetsAMissedEditInItsHostsSpelling(t *testing.T) {
	for _, c := range []struct {
		host, tool, input string
		want              wire.Replacement
	}{
		{"claude", "Edit", `{"file_path":"f","old_string":"a","new_string":"b"}`, wire.Replacement{Path: "f", Old: "a", New: "b"}},
		{"copilot", "Edit", `{"path":"f","old_str":"a","new_str":"b"}`, wire.Replacement{Path: "f", Old: "a", New: "b"}},
		{"gemini", "replace", `{"file_path":"f","old_string":"a","allow_multiple":true}`,
			wire.Replacement{Path: "f", Old: "a", All: true, AllName: "allow_multiple"}},
	} {
		if got := Describe(wire.Caller{Host: c.host}, c.tool, c.input, false, true).Missed; got == nil || *got != c.want {
			t.Errorf("%s: %+v", c.host, got)
		}
	}
}
