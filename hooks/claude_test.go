package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/wire"
)

func summary(v visit) string {
	parts := []string{string(v.event.Kind)}
	if v.caller.Agent != "" {
		parts = append(parts, "sub")
	}
	for _, c := range v.event.Calls {
		parts = append(parts, c.Tool, string(c.Reach))
		for _, path := range c.Paths {
			parts = append(parts, filepath.Base(path))
		}
		if c.Background {
			parts = append(parts, "background")
		}
		if c.Missed != nil {
			parts = append(parts, fmt.Sprintf("missed %q", c.Missed.Old))
		}
		if c.Tool == "" {
			parts = append(parts, c.ID)
		}
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// TestCapturedPayloads reads what Claude Code 2.1.358 really sent.
func TestCapturedPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"SessionStart.startup":               "session-start",
		"UserPromptSubmit":                   "prompt",
		"UserPromptSubmit.task-notification": "task-done toolu_17981714393886327970",
		"PreToolUse.Read":                    "before-call Read a.go",
		"PreToolUse.Write":                   "before-call Write named new.go",
		"PreToolUse.NotebookEdit":            "before-call NotebookEdit named n.ipynb",
		"PreToolUse.Edit.subagent":           "before-call sub Edit named c.txt",
		"PreToolUse.Agent":                   "before-call Agent",
		"PreToolUse.mcp":                     "before-call mcp__plugin_probe_srv__echo any",
		"PostToolUse.Bash.background":        "after-call Bash any background",
		"PostToolUseFailure.Bash":            "after-call Bash any",
		"PostToolBatch.Edit.not-found":       `after-batch Edit named a.go missed "func A() int {\n x := 1"`,
		"PostToolBatch.Edit.ambiguous":       `after-batch Edit named a.go missed "\tx := 1"`,
		"PostToolBatch.Edit.denied-by-rule":  "after-batch Edit named x.txt",
		"PostToolBatch.Edit.not-read":        "after-batch Edit named unread.txt",
		"PostToolBatch.parallel-edits":       `after-batch Edit named a.txt Edit named b.txt missed "zzz" Edit named c.txt`,
		"SubagentStop":                       "agent-stop sub",
		"SubagentStop.compaction":            "sub",
		"Stop":                               "turn-stop",
		"SessionEnd":                         "session-end",
		"PreCompact":                         "",
	} {
		payload, err := os.ReadFile("testdata/claude/" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		v, err := parse(nil, payload)
		if got := summary(v); err != nil || got != want || v.caller.Session == "" {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func FuzzPayload(f *testing.F) {
	names, _ := filepath.Glob("testdata/claude/*.json")
	for _, name := range names {
		payload, _ := os.ReadFile(name)
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		v, err := parse(nil, payload)
		if err != nil {
			return
		}
		if reply := v.encode(wire.Reply{Text: string(payload)}); !json.Valid(reply) {
			t.Errorf("the reply is not JSON: %s", reply)
		}
		if v.announce != "" && len(v.event.Calls) != 1 {
			t.Errorf("announced %d calls", len(v.event.Calls))
		}
	})
}

func TestManifests(t *testing.T) {
	var manifest struct {
		Version string
		Hooks   map[string]json.RawMessage
	}
	for _, name := range []string{"../plugin.json", "../.claude-plugin/plugin.json", "hooks.json"} {
		manifest.Version = ""
		text, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(text, &manifest)
		}
		if err != nil || name != "hooks.json" && manifest.Version != wire.Version {
			t.Errorf("%s: version %q, %v", name, manifest.Version, err)
		}
	}
	if wired, known := slices.Sorted(maps.Keys(manifest.Hooks)), slices.Sorted(maps.Keys(claudeEvents)); !slices.Equal(wired, known) {
		t.Errorf("hooks.json wires %v, and the hook knows %v", wired, known)
	}
}
