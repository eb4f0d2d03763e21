package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"squiggle/hooks"
	"squiggle/internal/fspath"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

// request starts one as the hook of the record's agent did. It waits for checkers that may have been late in the session.
func (p *player) request(r trace.Record) wire.Request {
	request := wire.NewRequest(p.Tree)
	request.Wait = 2 * time.Minute
	c := &request.Caller
	c.Host, c.Session, c.Agent, c.Project, c.Hooked = p.result.trace.Host, "replay", r.Agent, p.Tree, true
	c.Mode, c.ReadOnly = r.Mode, r.Mode == "plan"
	if rel, ok := fspath.Rel(p.root, r.Cwd); ok && !r.Away && fspath.IsDir(filepath.Join(p.Tree, rel)) {
		c.Cwd = filepath.Join(p.Tree, rel)
	}
	return request
}

// ask sends a request from a child process, since the copy's state folder and daemon go by its environment.
func (p *player) ask(ctx context.Context, request wire.Request) (reply wire.Reply, err error) {
	input, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	var output, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, wire.Program(), "daemon", "ask")
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Env, bytes.NewReader(input), &output, &stderr
	if err := cmd.Run(); err != nil {
		return reply, fmt.Errorf("the replay got no answer (%w) %s", err, outputTail(stderr.String()))
	}
	err = json.Unmarshal(output.Bytes(), &reply)
	return reply, err
}

// send plays a recorded event.
func (p *player) send(ctx context.Context, r trace.Record) (wire.Reply, error) {
	request := p.request(r)
	request.Event = &wire.Event{Kind: wire.EventKind(r.Kind), Prompt: p.moved(r.Text), Start: wire.Start(r.Start)}
	for _, c := range r.Calls {
		request.Event.Calls = append(request.Event.Calls, p.call(c, r.Kind, request.Caller))
	}
	return p.ask(ctx, request)
}

// call gives a recorded call as its hook sent it.
func (p *player) call(c trace.Call, in trace.Kind, caller wire.Caller) wire.Call {
	call := wire.Call{
		ID: c.ID, Tool: c.Tool, Reach: wire.Reach(c.Reach), Background: c.Background, Failed: c.Failed, Took: c.Took,
		Command: p.moved(c.Command), Shell: c.Shell, Dir: p.moved(c.Dir), Input: p.input(c), Output: p.moved(c.Output),
	}
	for _, path := range c.Paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Tree, path)
		}
		call.Paths = append(call.Paths, path)
	}
	// A trace leaves out what follows from the input.
	described := hooks.Describe(caller, c.Tool, call.Input, p.own[c.ID], c.Missed)
	if isObject(call.Input) {
		call.Own, call.Grep, call.Shows = described.Own, described.Grep, described.Shows
	}
	if in == trace.BeforeCall {
		call.Patch = described.Patch
	}
	if described.Missed != nil && len(call.Paths) > 0 {
		call.Missed, described.Missed.Path = described.Missed, call.Paths[0]
	}
	return call
}

// callTool makes again the calls of squiggle's tools on which later feedback depends. The others
// give no feedback: lookups change nothing, and the changes of edits are in the trace.
func (p *player) callTool(ctx context.Context, r trace.Record) (wire.Reply, error) {
	if len(r.Calls) != 1 || r.Calls[0].Failed {
		return wire.Reply{}, nil
	}
	c, request := r.Calls[0], p.request(r)
	request.Caller.Call = c.ID
	switch input := []byte(p.input(c)); c.Tool {
	case "run_checks":
		if json.Unmarshal(input, &request.Checks) == nil && request.Checks != nil {
			return p.ask(ctx, request)
		}
	case "set_goal":
		p.goalLeftOut = json.Unmarshal(input, &request.Goal) != nil || request.Goal == nil ||
			slices.ContainsFunc(request.Goal.Criteria, func(c wire.Criterion) bool { return c.Command != "" })
		if !p.goalLeftOut {
			return p.ask(ctx, request)
		}
		p.result.note("the session set a goal with commands, which are not run; its stops are not compared")
	}
	return wire.Reply{}, nil
}

// moved turns the paths of the recorded workspace into the copy's.
func (p *player) moved(text string) string { return swapPath(text, p.root, p.Tree) }

// input is moved for a call's arguments, which are JSON.
func (p *player) input(c trace.Call) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	return swapPath(c.Input, quote(p.root), quote(p.Tree))
}

func isObject(input string) bool { return strings.HasPrefix(input, "{") && json.Valid([]byte(input)) }

// swapPath replaces a folder's path, but not the start of a longer name.
func swapPath(text, from, to string) string {
	folder := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(from, "\ufffd")) + "([/\\\\ \t\n\"'`:;,)&|]|$)")
	return folder.ReplaceAllString(text, strings.ReplaceAll(to, "$", "$$")+"${1}")
}
