package headless

import (
	"cmp"
	"encoding/json"
)

type geminiEvent struct {
	Type, Role, Status, Output string
	Call                       string `json:"tool_id"`
	Tool                       string `json:"tool_name"`
	Error                      struct{ Type, Message string }
	Stats                      struct {
		Tokens int `json:"total_tokens"`
	}
}

func geminiLine(t *tally, line []byte) {
	var e geminiEvent
	_ = json.Unmarshal(line, &e) // a field of another type leaves the others readable
	switch e.Type {
	case "message":
		t.Answered = t.Answered || e.Role == "assistant"
	case "tool_use":
		t.call(e.Call, e.Tool)
	case "tool_result":
		if e.Status == "error" {
			t.failed(e.Call, e.Error.Type+e.Error.Message+e.Output)
		}
	case "result":
		t.Ended, t.tokens = true, e.Stats.Tokens
		if e.Status == "error" && e.Error.Type != "FatalTurnLimitedError" { // that is the agent's doing
			t.Failure = cmp.Or(e.Error.Message, "the run ended in an error")
		}
	}
}
