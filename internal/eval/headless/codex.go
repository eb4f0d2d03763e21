package headless

import (
	"encoding/json"
	"strings"
)

type codexEvent struct {
	Type string
	Item struct {
		ID, Type, Tool, Status string
		Result                 json.RawMessage
	}
	Error struct{ Message string }
	Usage struct {
		Input  int `json:"input_tokens"` // with the cached ones
		Output int `json:"output_tokens"`
	}
}

func codexLine(t *tally, line []byte) {
	var e codexEvent
	_ = json.Unmarshal(line, &e) // a field of another type leaves the others readable
	switch e.Type {
	case "item.completed":
		switch e.Item.Type {
		case "agent_message", "reasoning":
			t.Answered = true
		case "command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search":
			t.call(e.Item.ID, e.Item.Tool)
			if e.Item.Status == "failed" {
				t.failed(e.Item.ID, string(e.Item.Result))
			}
		}
	case "turn.completed":
		t.Ended = true
		t.tokens += e.Usage.Input + e.Usage.Output
	case "turn.failed":
		t.Ended, t.Failure = true, e.Error.Message
	}
}

// codexLog counts the patches that did not apply, which the JSON leaves out.
func codexLog(t *tally, line string) {
	if strings.Contains(line, "error=apply_patch verification failed: Failed to find") {
		t.steps++
		t.missed++
	}
}
