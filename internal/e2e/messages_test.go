package e2e

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/trace"
)

// Evals and hooks tell some of squiggle's messages apart by their codes. Each test here has the product say one, and names no code.

func TestMessagesOfAMissedEditAreCounted(t *testing.T) {
	w := newWorld(t, map[string]string{"a.py": "def a():\n\treturn 1\n\ndef b():\n\treturn 1\n", "Makefile": "all:\n\techo one\n\t\techo two\n"})
	server, before := w.serve(), 0
	for name, c := range map[string]struct {
		arguments args
		missed    int
	}{
		"nowhere":                  {change("a.py", "def c():", "def d():"), 1},
		"twice":                    {change("a.py", "return 1", "return 2"), 1},
		"twice but for blanks":     {change("a.py", "    return 1", "    return 2"), 1},
		"with unclear indentation": {change("Makefile", "  echo one\n  echo two", "  echo 1\n     echo 2"), 1},
		"in a list":                {args{"edits": []args{change("a.py", "def a", "def e"), change("a.py", "def c():", "def d():")}}, 1},
		"for another reason":       {change("a.py", "def a", "def a"), 0},
	} {
		result, err := server.Call(fakehost.NewCall("edit_file", c.arguments))
		if w.must(err); !result.Failed {
			t.Fatalf("%s: the edit was made: %s", name, result.Text)
		}
		recorded, err := trace.Read(strings.NewReader(w.squiggle(0, "trace", "show", "--json").text))
		w.must(err)
		if missed := recorded.RefusedEdits() - before; missed != c.missed {
			t.Errorf("%s: %d missed edits in %s", name, missed, result.Text)
		}
		before = recorded.RefusedEdits()
	}
}

func TestMessagesAboutOtherSessionsAreNotReplayed(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n", "more.txt": "a\n"})
	w.as("b", "").edit("notes.txt", "a", "b")
	w.as("b", "helper").edit("more.txt", "a", "b")
	w.edit("notes.txt", "b", "c").says("notes.txt")
	w.edit("more.txt", "b", "c").says("more.txt")
	w.squiggle(0, "eval", "replay", "a").says("the feedback is the same")
}

func TestMessagesOfALateResultExplainAReplay(t *testing.T) {
	w := newWorld(t, shop)
	w.widenInHaste().says("not checked")
	w.squiggle(1, "eval", "replay").says("a checker was late")
}

func TestMessagesForAHostThatCannotAskAreNoDifference(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n"})
	w.Hook = append(w.Hook, "--host", "codex")
	w.person("echo b > notes.txt")
	if reply := w.send(fakehost.Event{Name: "PreToolUse", Call: fakehost.Bash("git reset --hard")}); reply.Decision != "deny" {
		t.Fatalf("%+v", reply)
	}
	w.squiggle(0, "eval", "replay").says("the feedback is the same")
}

func TestAWithheldCommandIsNotReplayed(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n", ".env": "A=1\n"})
	w.edit("notes.txt", "a", "b")
	w.ran("echo B=2 >> .env")
	w.squiggle(0, "eval", "replay").says("not compared: 3 answers")
}

// geminiHook sends an event in Gemini CLI's form, and gives the reason of the reply.
func (w *world) geminiHook(event string, fields args) string {
	w.t.Helper()
	fields["hook_event_name"], fields["session_id"], fields["cwd"] = event, w.Session, w.Cwd
	cmd := w.Command(w.Hook[0], "--host", "gemini")
	cmd.Stdin = bytes.NewReader(fakehost.Encode(fields))
	out, err := cmd.Output()
	var reply struct{ Reason string }
	if w.must(err); len(out) > 0 {
		w.must(json.Unmarshal(out, &reply))
	}
	return reply.Reason
}

func TestMessagesAreAdaptedForGemini(t *testing.T) {
	w := newWorld(t, map[string]string{"a.json": "[1, 1]\n"})
	heard{t, w.geminiHook("AfterTool", args{
		"tool_name": "replace", "tool_input": change("a.json", "1", "2"),
		"tool_response": args{"error": args{"type": "edit_expected_occurrence_mismatch", "message": "found 2"}},
	})}.says("allow_multiple", "!replace_all")

	// The host submits the reason for a held stop as a prompt, which must not start the count of holds again.
	w.edit("a.json", "]", "")
	reason := w.geminiHook("AfterAgent", args{})
	heard{t, reason}.says("a.json:")
	w.geminiHook("BeforeAgent", args{"prompt": reason})
	w.squiggle(0, "trace", "stats").says("0 prompts")
}
