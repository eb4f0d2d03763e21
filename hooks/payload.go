package hooks

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

// A payload is what we read of an event. The other hosts took its form from Claude Code, and each added to it.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Agent      string `json:"agent_id"`
	Cwd        string `json:"cwd"`
	Mode       string `json:"permission_mode"`
	Prompt     string `json:"prompt"`
	Source     string `json:"source"`
	Transcript string `json:"transcript_path"`
	// Timestamp is sent by Gemini CLI and Copilot CLI.
	Timestamp json.RawMessage `json:"timestamp"`
	toolUse
	claudeFields
	codexFields
	geminiFields
	copilotFields
	cursorFields
}

type toolUse struct {
	ID       string          `json:"tool_use_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
	Error    string          `json:"error"`
	Millis   float64         `json:"duration_ms"`
}

// An adapter is all that is special to one host.
type adapter struct {
	// read fills in a visit. It leaves no kind of event for one that is of no interest.
	read func(p *payload, v *visit)
	// call describes the payload's call.
	call func(p *payload) wire.Call
	can  wire.Abilities
	// approves is set if we know the host's permission rules, and so can spare a call its prompt.
	approves bool
}

var adapters = map[string]adapter{
	"claude": claude, "codex": codex, "gemini": gemini, "copilot": copilot, "opencode": opencode, "cursor": cursor, "vscode": vscode,
}

// maxPayload is far above the largest file that a host's tools will write.
const maxPayload = 64 << 20

var errNoPayload = errors.New("a hook was given something that is not a hook payload")

// readPayload returns one JSON value as soon as it is whole, since a host may leave the input open.
func readPayload(in io.Reader) ([]byte, error) {
	limited := &io.LimitedReader{R: in, N: maxPayload}
	text := bufio.NewReader(limited)
	if first, _, _ := text.ReadRune(); first != '\ufeff' {
		_ = text.UnreadRune() // fails only if nothing was read
	}
	var data json.RawMessage
	if json.NewDecoder(text).Decode(&data) == nil {
		return data, nil
	}
	drain(in)
	if limited.N == 0 {
		return nil, fmt.Errorf("a hook payload is over the limit of %d MiB", maxPayload>>20)
	}
	return nil, errNoPayload
}

// drain reads the rest of the input for a while, since a host that cannot finish writing reports an error.
func drain(in io.Reader) {
	done := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, in)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(2 * time.Second):
	}
}

func parse(args []string, data []byte) (v visit, err error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil || p.Event == "" {
		return v, errNoPayload
	}
	host := p.host(hostFlag(args))
	a, known := adapters[host]
	if !known {
		names := strings.Join(slices.Sorted(maps.Keys(adapters)), ", ")
		return v, fmt.Errorf("the host %q is not supported; those that are: %s", host, names)
	}
	v.caller = wire.Caller{Host: host, Abilities: a.can, Session: p.Session, Agent: p.Agent, Cwd: p.Cwd,
		Mode: p.Mode, ReadOnly: p.Mode == "plan", Project: wire.Project()}
	v.event = wire.Event{Prompt: clip(p.Prompt), Start: starts[p.Source]}
	a.read(&p, &v)
	if v.event.Kind != wire.Prompt {
		v.event.Prompt = ""
	}
	return v, nil
}

var starts = map[string]wire.Start{"resume": wire.Resumed, "compact": wire.Compacted}

func hostFlag(args []string) (host string) {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, "--host="); ok {
			host = value
		} else if arg == "--host" && i+1 < len(args) {
			host = args[i+1]
		}
	}
	return host
}

// host tells who sent the payload. Cursor, Copilot CLI and VS Code run the hooks that were wired for others, flag and all.
func (p *payload) host(named string) string {
	switch {
	case (named == "" || named == "claude" || named == "copilot") && p.fromVSCode():
		return "vscode"
	case named != "" && named != "claude":
		return named
	case p.CursorVersion != "":
		return "cursor"
	case p.Timestamp != nil && !p.names(p.Session+".jsonl") && (named != "" || !p.fromGemini()):
		return "copilot"
	case named != "":
		return named
	case p.fromGemini():
		return "gemini"
	case p.Turn != nil || p.names("rollout-"):
		return "codex"
	}
	return "claude"
}

// names reports whether the name of the transcript starts with a text.
func (p *payload) names(prefix string) bool {
	return strings.HasPrefix(filepath.Base(p.Transcript), prefix)
}

// begin describes a call that may change anything.
func (u toolUse) begin() wire.Call {
	took := time.Duration(u.Millis * float64(time.Millisecond))
	return wire.Call{ID: u.ID, Tool: u.Tool, Reach: wire.AnyFiles, Input: clip(string(u.Input)), Took: took}
}

// systemShell is the one that all hosts but Claude Code use unless they are told otherwise.
var systemShell = map[string]string{"windows": "powershell"}[runtime.GOOS]

// shellOf gives the shell of a tool that is named after it.
func shellOf(tool string) string {
	if strings.EqualFold(tool, "powershell") {
		return "powershell"
	}
	return ""
}

// reads marks a call that changes no file. An empty path is none.
func reads(call *wire.Call, path string) {
	call.Reach = wire.NoFiles
	if path != "" {
		call.Paths = []string{path}
	}
}

// writes marks a call that changes just the files that it names, if it names any. An empty path is none.
func writes(call *wire.Call, paths ...string) {
	for _, path := range paths {
		if path != "" {
			call.Reach, call.Paths = wire.NamedFiles, append(call.Paths, path)
		}
	}
}

// decode fills in as much of a value as the JSON has. What cannot be read of a call only leaves its reach wider.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// pairedID makes up an id, for a host that sends none, that the events before and after a call share.
// Without a record of the first, calls with the same arguments have the same id.
func pairedID(p *payload, kind wire.EventKind) string {
	likeness := digest([]byte(wire.CallKey(p.Cwd, p.Tool, p.Input)))
	key := strings.Join([]string{"id", p.Session, wiring(), likeness}, " ")
	if kind == wire.AfterCall {
		return cmp.Or(string(fspath.TakeCall(key)), likeness)
	}
	if id := likeness + "-" + digest(p.Timestamp); fspath.PutCall(key, []byte(id)) == nil {
		return id
	}
	return likeness
}
