package eval

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/hooks"
	"squiggle/internal/fspath"
	"squiggle/internal/host/fakehost"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

// A trace is in no host's terms. It is played in Claude Code's, which can say
// all of it but a patch. So Codex's calls go in its own, which are nearly the same.
var eventNames = map[trace.Kind]string{
	trace.SessionStart: "SessionStart", trace.Prompt: "UserPromptSubmit", trace.TaskDone: "UserPromptSubmit",
	trace.BeforeCall: "PreToolUse", trace.AfterCall: "PostToolUse", trace.AfterBatch: "PostToolBatch",
	trace.AgentStop: "SubagentStop", trace.TurnStop: "Stop", trace.SessionEnd: "SessionEnd",
}

// send runs the hook on a recorded event.
func (p *player) send(r trace.Record) (reply wire.Reply, err error) {
	host, form := p.agent(r), "claude"
	e := fakehost.Event{Name: eventNames[r.Kind], Prompt: p.moved(r.Text), Source: r.Start}
	if r.Kind == trace.TaskDone {
		e.Prompt = "<task-notification>"
	}
	for _, c := range r.Calls {
		switch call := p.call(c, r); r.Kind {
		case trace.TaskDone:
			e.Prompt += "<tool-use-id>" + c.ID + "</tool-use-id>"
		case trace.AfterBatch:
			e.Calls = append(e.Calls, call)
		default:
			e.Call = call
			if c.Failed {
				e.Name, e.Error = "PostToolUseFailure", p.moved(c.Output)
			}
		}
	}
	if p.result.trace.Host == "codex" && slices.Contains([]string{"PreToolUse", "PostToolUse", "UserPromptSubmit"}, e.Name) {
		form = "codex"
	}
	host.Hook = []string{wire.Program(), "hook", "--host", form, hooks.DataFlag}
	events := []fakehost.Event{e}
	if p.batchEach && r.Kind == trace.AfterCall {
		events = append(events, fakehost.Event{Name: eventNames[trace.AfterBatch], Calls: []fakehost.Call{e.Call}})
	}
	for _, e := range events {
		earlier := reply.Model
		reply.Model = nil
		output, err := host.Run(e)
		if err == nil && len(output) > 0 {
			err = json.Unmarshal(output, &reply)
		}
		if err != nil {
			return reply, err
		}
		reply.Model = append(earlier, reply.Model...)
	}
	return reply, nil
}

// moved turns the paths of the recorded workspace into the copy's.
func (p *player) moved(text string) string { return swapPath(text, p.root, p.Tree) }

// input gives a call's arguments, which must be an object.
func (p *player) input(c trace.Call) json.RawMessage {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	return json.RawMessage(swapPath(c.Input, quote(p.root), quote(p.Tree)))
}

func isObject(input string) bool { return strings.HasPrefix(input, "{") && json.Valid([]byte(input)) }

// hasCommands reports whether the arguments of set_goal may have a command.
func hasCommands(input string) bool {
	var goal struct{ Criteria []struct{ Command string } }
	return json.Unmarshal([]byte(input), &goal) != nil ||
		slices.ContainsFunc(goal.Criteria, func(c struct{ Command string }) bool { return c.Command != "" })
}

// toolInput has the arguments that Claude Code's hooks look at.
type toolInput struct {
	Path       string `json:"file_path,omitempty"`
	Old        string `json:"old_string,omitempty"`
	New        string `json:"new_string,omitempty"`
	All        bool   `json:"replace_all,omitempty"`
	Command    string `json:"command,omitempty"`
	Background bool   `json:"run_in_background,omitempty"`
}

// call gives a recorded call as it was sent if it can, and else one of Claude Code's that has the same reach.
func (p *player) call(c trace.Call, r trace.Record) fakehost.Call {
	call := fakehost.Call{ID: c.ID, Tool: c.Tool}
	switch host := p.result.trace.Host; {
	case c.Reach == string(wire.NamedFiles) && slices.ContainsFunc(c.Paths, elsewhere):
		call.Tool, call.Input = "TodoWrite", fakehost.Encode(toolInput{}) // or the hook would go to the real workspace of that file
		return call
	case p.own[c.ID] && isObject(c.Input):
		call.Tool, call.Input = "mcp__squiggle__"+c.Tool, p.input(c)
	case (host == "claude" || host == "codex") && isObject(c.Input) && !c.Background:
		call.Input = p.input(c)
	default:
		call.Tool, call.Input = p.substitute(c)
	}
	switch output := p.moved(c.Output); {
	case r.Kind == trace.BeforeCall:
	case c.Missed:
		call.Response = fakehost.Encode(fakehost.NotFound)
	case c.Failed && !strings.HasPrefix(output, "Exit code ") && !strings.HasPrefix(output, "<tool_use_error>"):
		call.Response = fakehost.Encode("<tool_use_error>" + output)
	default:
		call.Response = fakehost.Encode(output)
	}
	return call
}

func (p *player) substitute(c trace.Call) (tool string, input json.RawMessage) {
	var in toolInput
	if isObject(c.Input) {
		_ = json.Unmarshal(p.input(c), &in) // for the texts of an edit; what does not fit is not needed
	}
	in.Path, in.Command, in.Background = "", p.moved(c.Command), c.Background
	if len(c.Paths) > 0 {
		in.Path = c.Paths[0]
		if !filepath.IsAbs(in.Path) {
			in.Path = filepath.Join(p.Tree, in.Path)
		}
	}
	switch tool = "Bash"; {
	case c.Command != "":
	case c.Reach == string(wire.NoFiles):
		tool = "Read"
	case len(c.Paths) == 1 && c.Reach == string(wire.NamedFiles):
		tool = "Edit"
	}
	return tool, fakehost.Encode(in)
}

// elsewhere reports whether a path, as a record has it, may be in another workspace.
func elsewhere(path string) bool {
	if !filepath.IsAbs(path) {
		return !filepath.IsLocal(path)
	}
	_, held := fspath.Holding(fspath.Real(path), "")
	return held
}

// swapPath replaces a folder's path, but not the start of a longer name.
func swapPath(text, from, to string) string {
	parts := strings.Split(text, from)
	var out strings.Builder
	for i, part := range parts {
		switch {
		case i == 0:
		case part == "" || strings.ContainsRune("/\\ \t\n\"'`:;,)&|", rune(part[0])):
			out.WriteString(to)
		default:
			out.WriteString(from)
		}
		out.WriteString(part)
	}
	return out.String()
}
