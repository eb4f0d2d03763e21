package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// A turn is some tool calls. With none, the model says that it is done.
type turn []toolUse

// A toolUse is named as its host shows the tool to the model.
type toolUse struct {
	Name  string
	Input args
}

func use(name string, input args) turn { return turn{{name, input}} }

// fillsContext is a command after which the model reports so many tokens that Codex and Gemini CLI summarise.
const fillsContext = "true # and fill the context"

func (t turn) tokens() int {
	if len(t) > 0 && (t[0].Input["cmd"] == fillsContext || t[0].Input["command"] == fillsContext) {
		return 900_000
	}
	return 1
}

// A model answers, from a script, in the API of each host's maker.
type model struct {
	mu    sync.Mutex
	lanes map[string][]turn
	seen  map[string][]string
	ids   int
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ids++
	var err error
	switch path := r.URL.Path; {
	case path == "/v1/messages":
		err = m.messages(w, json.NewDecoder(r.Body))
	case path == "/v1/responses":
		err = m.responses(w, json.NewDecoder(r.Body))
	case path == "/v1/chat/completions":
		err = m.chat(w, json.NewDecoder(r.Body))
	case strings.HasPrefix(path, "/v1beta/models/"):
		err = m.generate(w, path, json.NewDecoder(r.Body))
	default:
		http.NotFound(w, r)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// An utterance is one message of a conversation.
type utterance struct {
	byModel bool
	text    string
}

// next records what is new in a conversation, and gives the turn that answers it.
func (m *model) next(conversation []utterance, tools []json.RawMessage) (next turn) {
	var lane, opening, fresh string
	begun := false
	for _, s := range conversation {
		if begun = begun || s.byModel; !begun {
			opening += s.text
		}
		if fresh += s.text; s.byModel {
			fresh = ""
		}
	}
	for key := range m.lanes {
		if key != "" && strings.Contains(opening, key) {
			lane = key
		}
	}
	if len(m.seen[lane]) == 0 {
		fresh += fmt.Sprintf("%s", tools)
	}
	if m.seen[lane] = append(m.seen[lane], fresh); len(m.lanes[lane]) > 0 {
		next, m.lanes[lane] = m.lanes[lane][0], m.lanes[lane][1:]
	}
	return next
}

func textOf(content any) (text string) {
	switch content := content.(type) {
	case string:
		return content + "\n"
	case []any:
		for _, block := range content {
			text += textOf(block)
		}
	case map[string]any:
		return textOf(content["text"]) + textOf(content["content"]) + textOf(content["output"]) + textOf(content["error"])
	}
	return text
}

// eventStream starts a stream of server-sent events, and gives what sends one.
func eventStream(w http.ResponseWriter) func(kind string, fields args) {
	w.Header().Set("Content-Type", "text/event-stream")
	return func(kind string, fields args) {
		fields["type"] = kind
		data, _ := json.Marshal(fields)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
}

// messages answers Claude Code.
func (m *model) messages(w http.ResponseWriter, body *json.Decoder) error {
	var request struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content any
		}
	}
	if err := body.Decode(&request); err != nil {
		return err
	}
	var conversation []utterance
	for _, message := range request.Messages {
		conversation = append(conversation, utterance{message.Role == "assistant", textOf(message.Content)})
	}
	var calls turn
	if len(request.Tools) > 0 { // and so not a request for a title or the like
		calls = m.next(conversation, request.Tools)
	}
	m.streamMessage(w, request.Model, calls)
	return nil
}

func (m *model) streamMessage(w http.ResponseWriter, name string, calls turn) {
	send := eventStream(w)
	block := func(i int, start, delta args) {
		send("content_block_start", args{"index": i, "content_block": start})
		send("content_block_delta", args{"index": i, "delta": delta})
		send("content_block_stop", args{"index": i})
	}
	usage := args{"input_tokens": 1, "output_tokens": 1}
	send("message_start", args{"message": args{"id": fmt.Sprint("msg_", m.ids), "type": "message", "role": "assistant", "model": name, "content": []args{}, "usage": usage}})
	reason := "tool_use"
	if len(calls) == 0 {
		reason = "end_turn"
		block(0, args{"type": "text", "text": ""}, args{"type": "text_delta", "text": "done"})
	}
	for i, call := range calls {
		input, _ := json.Marshal(call.Input)
		block(i, args{"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", m.ids, i), "name": call.Name, "input": args{}},
			args{"type": "input_json_delta", "partial_json": string(input)})
	}
	send("message_delta", args{"delta": args{"stop_reason": reason}, "usage": usage})
	send("message_stop", args{})
}

// responses answers Codex. The tools apply_patch and exec take free text, which a script gives as "input".
func (m *model) responses(w http.ResponseWriter, body *json.Decoder) error {
	var request struct {
		Tools []json.RawMessage
		Input []struct {
			Type, Role      string
			Content, Output any
		}
	}
	if err := body.Decode(&request); err != nil {
		return err
	}
	var conversation []utterance
	for _, item := range request.Input {
		conversation = append(conversation, utterance{item.Role == "assistant" || strings.HasSuffix(item.Type, "_call"), textOf(item.Content) + textOf(item.Output)})
	}
	calls, send, response := m.next(conversation, request.Tools), eventStream(w), args{"id": fmt.Sprint("resp_", m.ids)}
	send("response.created", args{"response": response})
	if len(calls) == 0 {
		send("response.output_item.done", args{"item": args{"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", m.ids),
			"content": []args{{"type": "output_text", "text": "done"}}}})
	}
	for i, call := range calls {
		item := args{"type": "custom_tool_call", "call_id": fmt.Sprintf("call_%d_%d", m.ids, i), "name": call.Name}
		if call.Name == "apply_patch" || call.Name == "exec" {
			item["input"] = call.Input["input"]
		} else {
			input, _ := json.Marshal(call.Input)
			item["type"], item["arguments"] = "function_call", string(input)
		}
		if i := strings.LastIndex(call.Name, "__"); i >= 0 {
			item["namespace"], item["name"] = call.Name[:i], call.Name[i+2:]
		}
		send("response.output_item.done", args{"item": item})
	}
	response["usage"] = args{"input_tokens": calls.tokens(), "output_tokens": 1, "total_tokens": calls.tokens() + 1}
	send("response.completed", args{"response": response})
	return nil
}

// generate answers Gemini CLI. Only its streamed requests are the agent's.
func (m *model) generate(w http.ResponseWriter, path string, body *json.Decoder) error {
	var request struct {
		Tools    []json.RawMessage
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse struct{ Response any }
			}
		}
	}
	if err := body.Decode(&request); err != nil {
		return err
	}
	var calls turn
	answer := func(parts ...args) []byte {
		data, _ := json.Marshal(args{"totalTokens": 1, "usageMetadata": args{"promptTokenCount": calls.tokens(), "totalTokenCount": calls.tokens() + 1},
			"candidates": []args{{"content": args{"role": "model", "parts": parts}, "finishReason": "STOP"}}})
		return data
	}
	if !strings.HasSuffix(path, ":streamGenerateContent") {
		w.Header().Set("Content-Type", "application/json")
		_, err := w.Write(answer(args{"text": "{}"}))
		return err
	}
	var conversation []utterance
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			conversation = append(conversation, utterance{content.Role == "model", part.Text + textOf(part.FunctionResponse.Response)})
		}
	}
	var parts []args
	calls = m.next(conversation, request.Tools)
	for _, call := range calls {
		parts = append(parts, args{"functionCall": args{"name": call.Name, "args": call.Input}})
	}
	if parts == nil {
		parts = []args{{"text": "done"}}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, err := fmt.Fprintf(w, "data: %s\n\n", answer(parts...))
	return err
}

// chat answers Copilot CLI and OpenCode.
func (m *model) chat(w http.ResponseWriter, body *json.Decoder) error {
	var request struct {
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content any
		}
	}
	if err := body.Decode(&request); err != nil {
		return err
	}
	var conversation []utterance
	for _, message := range request.Messages {
		conversation = append(conversation, utterance{message.Role == "assistant", textOf(message.Content)})
	}
	choice := args{"index": 0, "delta": args{"role": "assistant", "content": "done"}, "finish_reason": "stop"}
	var calls []args
	if len(request.Tools) > 0 {
		for i, call := range m.next(conversation, request.Tools) {
			input, _ := json.Marshal(call.Input)
			calls = append(calls, args{"index": i, "id": fmt.Sprintf("call_%d_%d", m.ids, i), "type": "function",
				"function": args{"name": call.Name, "arguments": string(input)}})
			choice["delta"], choice["finish_reason"] = args{"role": "assistant", "tool_calls": calls}, "tool_calls"
		}
	}
	chunk, _ := json.Marshal(args{"id": fmt.Sprint("chat_", m.ids), "object": "chat.completion.chunk", "created": 1, "model": "scripted",
		"choices": []args{choice}, "usage": args{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}})
	w.Header().Set("Content-Type", "text/event-stream")
	_, err := fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
	return err
}
