package headless

import (
	"cmp"
	"encoding/json"
)

type claudeEvent struct {
	Type    string
	Message struct {
		Model   string
		Content []struct {
			Type, ID, Name string
			Call           string `json:"tool_use_id"`
			Failed         bool   `json:"is_error"`
			Content        json.RawMessage
		}
	}
	Result string
	Reason string `json:"terminal_reason"`
	// ModelUsage, unlike the usage beside it, includes subagents.
	ModelUsage map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int }
}

func claudeLine(t *tally, line []byte) {
	e := decode[claudeEvent](line)
	for _, block := range e.Message.Content {
		if block.Type == "tool_use" {
			t.call(block.ID, block.Name)
		} else if block.Failed {
			t.failed(block.Call, string(block.Content))
		}
	}
	switch e.Type {
	case "assistant":
		t.Answered = t.Answered || e.Message.Model != "<synthetic>" // as the host's own errors are
	case "result":
		t.Ended, t.tokens, t.Failure = true, 0, "" // each result has the totals so far
		for _, used := range e.ModelUsage {
			t.tokens += used.InputTokens + used.OutputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens
		}
		if e.Reason == "api_error" {
			t.Failure = e.Result
		}
	}
}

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
	e := decode[codexEvent](line)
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
	e := decode[geminiEvent](line)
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
