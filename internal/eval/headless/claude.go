package headless

import "encoding/json"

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
	var e claudeEvent
	_ = json.Unmarshal(line, &e) // a field of another type leaves the others readable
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
