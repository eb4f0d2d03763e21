package hooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/wire"
)

// An adapter is the code that goes with a host's declaration.
type adapter struct {
	*host.Host
	// sent, if set, tells the host's payloads from those of the hosts after it in adapters.
	sent func(p *payload) bool
	// read brings a payload to the common form, and adds to the visit what only this host has.
	// It leaves no kind of event for one that is of no interest.
	read func(p *payload, v *visit)

	// mcp, if set, gives the server and the tool of a call that goes to an MCP server.
	mcp func(p *payload) (server, tool string)
	// readers are its tools that write no file of the project, and writers those that write the files which they name.
	// A subagent claims its own changes.
	readers, writers lang.List
	// allName is what its edit tool calls replace_all, if it has another word.
	allName string
	// call describes a call of any other tool of its own.
	call func(p *payload, in toolInput, call *wire.Call)

	reply func(p *payload, reply wire.Reply) []byte
}

var adapters = []*adapter{&vscode, &cursor, &gemini, &copilot, &codex, &opencode, &claude}

// hostFields are what single hosts add to a payload.
type hostFields struct {
	claudeFields
	codexFields
	geminiFields
	copilotFields
	cursorFields
}

// adapterOf gives nil for a host that is unknown, and the default for no name.
func adapterOf(name string) *adapter {
	if i := slices.IndexFunc(adapters, func(a *adapter) bool { return a.Name == cmp.Or(name, host.Default.Name) }); i >= 0 {
		return adapters[i]
	}
	return nil
}

// sender tells who sent a payload. Some hosts run the hooks that were wired for others, flag and all.
func sender(p *payload, named string) *adapter {
	for _, a := range adapters {
		if a.sent != nil && (named == "" || a.Borrows.Has(named)) && a.sent(p) {
			return a
		}
	}
	return adapterOf(named)
}

func hostFlag(args []string) (name string) {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, "--host="); ok {
			name = value
		} else if arg == "--host" && i+1 < len(args) {
			name = args[i+1]
		}
	}
	return name
}

var starts = map[string]wire.Start{"resume": wire.Resumed, "compact": wire.Compacted}

func parse(args []string, data []byte) (v visit, err error) {
	p := new(payload)
	if err := json.Unmarshal(data, p); err != nil || p.Event == "" {
		return v, errNoPayload
	}
	a := sender(p, hostFlag(args))
	if a == nil {
		names := slices.Sorted(slices.Values(host.Gather(func(h *host.Host) string { return h.Name })))
		return v, fmt.Errorf("the host %q is not supported; those that are: %s", hostFlag(args), strings.Join(names, ", "))
	}
	p.kind, p.failed = kindOf(a.Events, p.Event), p.Event == a.Events.AfterFailure
	v.encode = func(reply wire.Reply) []byte { return a.reply(p, reply) }
	v.caller = wire.Caller{
		Host: a.Name, Session: p.Session, Agent: p.Agent, Hooked: true,
		Cwd: p.Cwd, Mode: p.Mode, ReadOnly: p.Mode == "plan", Project: wire.Project(),
	}
	a.read(p, &v)
	v.event.Kind, v.event.Start = p.kind, starts[p.Source]
	switch p.kind {
	case wire.BeforeCall, wire.AfterCall:
		v.event.Calls = []wire.Call{a.describe(p)}
		if a.NoCallIDs {
			v.event.Calls[0].ID = pairedID(p)
		}
		if tool, own := a.mcpTool(p); own && p.kind == wire.BeforeCall {
			v.announce = a.callKey(p, tool)
		}
	case wire.AfterBatch:
		for _, p.toolUse = range p.Calls {
			v.event.Calls = append(v.event.Calls, a.describe(p))
		}
	case wire.Prompt:
		v.event.Prompt = clip(p.Prompt)
		if a.RepeatsHolds && repeatsHold(v.caller.Session, v.event.Prompt) {
			v.event.Kind = ""
		}
	}
	return v, nil
}

// kindOf gives the kind of an event, by a host's name for it.
func kindOf(e host.Events, name string) wire.EventKind {
	return map[string]wire.EventKind{
		e.SessionStart: wire.SessionStart, e.Prompt: wire.Prompt, e.BeforeCall: wire.BeforeCall, e.AfterCall: wire.AfterCall,
		e.AfterFailure: wire.AfterCall, e.AfterBatch: wire.AfterBatch, e.AgentStop: wire.AgentStop, e.TurnStop: wire.TurnStop,
		e.SessionEnd: wire.SessionEnd,
	}[name]
}

// callKey is made of what the host tells the MCP server too about a call.
func (a *adapter) callKey(p *payload, tool string) string {
	switch {
	case a.MCP.Session != "":
		return p.Session + " " + p.ID
	case a.MCP.Call != "":
		return p.ID
	}
	return wire.CallKey(p.Cwd, tool, p.Input)
}

// pairedID makes up an id, for a host that sends none, that the events before and after a call share.
// Without a record of the first, calls with the same arguments have the same id.
func pairedID(p *payload) string {
	likeness := digest([]byte(wire.CallKey(p.Cwd, p.Tool, p.Input)))
	key := strings.Join([]string{"id", p.Session, wiring(), likeness}, " ")
	if p.kind == wire.AfterCall {
		return cmp.Or(string(fspath.TakeCall(key)), likeness)
	}
	if id := likeness + "-" + digest(p.Timestamp); fspath.PutCall(key, []byte(id)) == nil {
		return id
	}
	return likeness
}
