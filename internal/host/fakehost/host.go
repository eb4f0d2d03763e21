// Package fakehost plays Claude Code's part, for the demo, doctor and tests: it runs
// the real hook and the real MCP server around the tool calls that it is told to make.
package fakehost

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"squiggle/internal/words"
)

// A Host is one agent of one session. A copy with other fields is another agent.
type Host struct {
	// Hook is the hook's command line, and Program is squiggle.
	Hook    []string
	Program string
	Env     []string

	Session, Agent string
	Cwd            string
	Mode           string
	// Batches makes the host send PostToolBatch after each call, as Claude Code does.
	Batches bool
}

// A Call is a tool call as hooks see it.
type Call struct {
	Tool     string          `json:"tool_name,omitempty"`
	Input    json.RawMessage `json:"tool_input,omitempty"`
	ID       string          `json:"tool_use_id,omitempty"`
	Response json.RawMessage `json:"tool_response,omitempty"`
}

var callIDs atomic.Int64

// NewCall makes a call with a new id. input is anything that encodes as a JSON object.
func NewCall[T any](tool string, input T) Call {
	return Call{Tool: tool, Input: Encode(input), ID: fmt.Sprintf("toolu_%d_%d", os.Getpid(), callIDs.Add(1))}
}

// Encode gives the JSON of a value that is sure to have one.
func Encode[T any](value T) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// An Event is the part of a payload that differs from one to the next.
type Event struct {
	Name string `json:"hook_event_name"`
	Call
	Calls  []Call `json:"tool_calls,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	// Source says how a session starts, and Error how a call failed.
	Source string `json:"source,omitempty"`
	Error  string `json:"error,omitempty"`
}

// A Reply is what a hook said.
type Reply struct {
	Model, User string
	Allow       bool
	// Decision is "ask" or "deny" if the call is held, for the Reason given.
	Decision, Reason string
}

// Send runs the hook on one event.
func (h Host) Send(e Event) (Reply, error) {
	cmd := h.Command(h.Hook...)
	cmd.Stdin = bytes.NewReader(h.Payload(e))
	output, err := cmd.Output()
	if err != nil {
		return Reply{}, fmt.Errorf("the %s hook: %w", e.Name, err)
	}
	return ParseReply(output)
}

// Payload gives the hook's input for an event.
func (h Host) Payload(e Event) []byte {
	payload := struct {
		Event
		Session   string `json:"session_id"`
		Agent     string `json:"agent_id,omitempty"`
		AgentType string `json:"agent_type,omitempty"`
		Cwd       string `json:"cwd"`
		Mode      string `json:"permission_mode,omitempty"`
	}{e, h.Session, h.Agent, "", h.Cwd, h.Mode}
	if h.Agent != "" {
		payload.AgentType = "general-purpose"
	}
	return Encode(payload)
}

// ParseReply reads the hook's output, which may be empty.
func ParseReply(output []byte) (Reply, error) {
	var reply struct {
		SystemMessage, AdditionalContext string
		HookSpecificOutput               struct{ AdditionalContext, PermissionDecision, PermissionDecisionReason string }
	}
	if len(output) > 0 && json.Unmarshal(output, &reply) != nil {
		return Reply{}, fmt.Errorf("the reply is not JSON: %s", words.Line(string(output), 200))
	}
	specific := reply.HookSpecificOutput
	said := Reply{
		Model: reply.AdditionalContext + specific.AdditionalContext, User: reply.SystemMessage,
		Allow: specific.PermissionDecision == "allow",
	}
	if !said.Allow {
		said.Decision, said.Reason = specific.PermissionDecision, specific.PermissionDecisionReason
	}
	return said, nil
}

// Command prepares a program to run in the agent's folder.
func (h Host) Command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = h.Cwd, h.Env
	return cmd
}

// Do performs a call between its hooks, and returns all that they told the model.
func (h Host) Do(call Call, perform func() error) (string, error) {
	events := []Event{{Name: "PreToolUse", Call: call}, {Name: "PostToolUse", Call: call}}
	if h.Batches {
		events = append(events, Event{Name: "PostToolBatch", Calls: []Call{call}})
	}
	var told string
	for i, e := range events {
		reply, err := h.Send(e)
		if err == nil && i == 0 {
			err = perform()
		}
		if err != nil {
			return "", err
		}
		told = strings.TrimSpace(told + "\n" + reply.Model)
	}
	return told, nil
}

// A Replacement is the input of an edit tool.
type Replacement struct {
	Path string `json:"file_path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
}

// NotFound is the result of an Edit whose text is not in the file.
const NotFound = "<tool_use_error>String to replace not found in file.</tool_use_error>"

// Edit is the host's own Edit. If old does not occur once, only PostToolBatch is sent.
func (h Host) Edit(path, old, now string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Cwd, path)
	}
	call := NewCall("Edit", Replacement{path, old, now})
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	switch n := strings.Count(string(text), old); n {
	case 1:
		return h.Do(call, func() error { return os.WriteFile(path, []byte(strings.Replace(string(text), old, now, 1)), 0o644) })
	case 0:
		call.Response = Encode(NotFound)
	default:
		const several = "<tool_use_error>Found %d matches of the string to replace, but replace_all is false.</tool_use_error>"
		call.Response = Encode(fmt.Sprintf(several, n))
	}
	reply, err := h.Send(Event{Name: "PostToolBatch", Calls: []Call{call}})
	return reply.Model, err
}

// Bash makes the call that the host's shell tool makes for a command.
func Bash(command string) Call {
	return NewCall("Bash", struct {
		Command string `json:"command"`
	}{command})
}
