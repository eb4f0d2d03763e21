package observe

import (
	"encoding/json"
	"path/filepath"
	"sync"
	"time"

	"squiggle/internal/agent/request"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/fspath"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Trace feeds the sessions' traces.
type Trace struct {
	noop
	recorder *trace.Recorder

	mu  sync.Mutex // keeps changes and requests in the order of the snapshots
	now *workspace.Snapshot
}

// OpenTrace starts from the workspace as it is before the first sync.
func OpenTrace(stateDir string, ws *workspace.Workspace) *Trace {
	now := ws.Last()
	return &Trace{now: now, recorder: trace.NewRecorder(trace.In(fspath.State()), now.Root(), ws, filepath.Join(stateDir, "traced.json"))}
}

// Changed implements Observer.
func (t *Trace) Changed(u tracker.Update) {
	seen, at := make([]trace.Seen, 0, len(u.Changes)), time.Now()
	for _, c := range u.Changes {
		s := trace.Seen{Change: c.Change, Time: at}
		if c.Certain {
			s.Session, s.Agent, s.Call, s.Tool = c.Agent.Session, c.Agent.ID, c.Claim.Call, c.Claim.Tool
		}
		// A command's ignored output is no part of the project.
		if c.Certain && !c.Claim.Command() || c.Before != nil && !c.Before.Ignored || c.After != nil && !c.After.Ignored {
			seen = append(seen, s)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.now = u.Now
	t.recorder.Saw(seen)
}

// Finish implements Observer.
func (t *Trace) Finish(r *request.Request, _ *workspace.Snapshot) {
	if r.Settings.NoTrace {
		t.recorder.Pause()
		return
	}
	if r.Status { // which is how a reader waits for the trace
		t.recorder.Flush()
	}
	record := recordOf(r)
	// Opening a host is not yet a session worth a trace.
	if r.Caller.Session == "" || record.Kind == "" || record.Kind == trace.SessionStart && record.Start == "" && record.Told == "" {
		return
	}
	traced := trace.Request{Session: r.Caller.Session, Host: r.Caller.Host, Project: r.Caller.Project,
		Record: record, Remarks: r.Remarks, Policy: r.Policy}
	t.mu.Lock()
	defer t.mu.Unlock()
	for agent, squiggles := range r.Agent.SessionSquiggles() {
		for _, s := range squiggles {
			traced.Open = append(traced.Open, trace.Current{Agent: agent, Told: s.Told, Squiggle: trace.Squiggle{
				Path: s.Path, Line: s.Line, Col: s.Col, Kind: string(s.Kind),
				Checker: s.Checker, Code: s.Code, Message: s.Message, Help: s.Help,
			}})
		}
	}
	for _, skip := range r.Agent.SessionSkipped() {
		traced.Unchecked = append(traced.Unchecked, trace.Gap{Path: skip.Path, Reason: skip.Reason})
	}
	traced.Now = t.now
	t.recorder.Answered(traced)
}

// Close implements Observer.
func (t *Trace) Close() error {
	t.recorder.Close()
	return nil
}

// recordOf has no kind for a request that is no part of a session.
func recordOf(r *request.Request) trace.Record {
	reply, at := r.Reply, r.Answered
	if at.IsZero() {
		at = time.Now()
	}
	record := trace.Record{Time: at, Spent: at.Sub(r.Began), Agent: r.Caller.Agent, Cwd: r.Caller.Cwd, Mode: r.Caller.Mode}
	record.SetReply(reply)
	switch e := r.Event; {
	case e != nil:
		record.Kind, record.Text, record.Start = trace.Kind(e.Kind), e.Prompt, string(e.Start)
		for _, c := range e.Calls {
			record.Calls = append(record.Calls, trace.Call{
				ID: c.ID, Tool: c.Tool, Reach: string(c.Reach), Paths: c.Paths, Background: c.Background,
				Command: c.Command, Shell: c.Shell, Dir: c.Dir,
				Input: c.Input, Output: c.Output, Failed: c.Failed, Missed: c.Missed != nil, Took: c.Took,
			})
		}
	case r.Mend != nil:
		record.Kind, record.Name, record.Mended = trace.Mend, r.Abs(r.Mend.Path), reply.Mended != nil
	default:
		if call := toolCallOf(r); call.Tool != "" {
			call.ID, call.Failed, call.Took = r.Caller.Call, reply.Error != nil, record.Spent
			record.Kind, record.Calls = trace.Tool, []trace.Call{call}
		}
	}
	return record
}

// toolCallOf describes the call of one of our tools.
func toolCallOf(r *request.Request) trace.Call {
	switch {
	case r.Edit != nil:
		var paths []string
		for _, e := range r.Edit.Edits {
			paths = append(paths, e.Path)
		}
		return toolCall(r, "edit_file", wire.NamedFiles, r.Edit, paths...)
	case r.Rename != nil:
		return toolCall(r, "rename_symbol", wire.AnyFiles, r.Rename, r.Rename.Path)
	case r.Search != nil:
		return toolCall(r, "search_code", wire.NoFiles, r.Search, r.Search.Path)
	case r.Read != nil:
		return toolCall(r, "read_file", wire.NoFiles, r.Read, r.Read.Path)
	case r.Find != nil:
		return toolCall(r, "find_symbol", wire.NoFiles, r.Find, r.Find.Path)
	case r.Checks != nil:
		return toolCall(r, "run_checks", wire.NoFiles, r.Checks, r.Checks.Paths...)
	case r.Goal != nil:
		return toolCall(r, "set_goal", wire.NoFiles, r.Goal)
	}
	return trace.Call{}
}

func toolCall[T any](r *request.Request, tool string, reach wire.Reach, arguments *T, paths ...string) trace.Call {
	call := trace.Call{Tool: tool, Reach: string(reach)}
	for _, path := range paths {
		if path != "" {
			call.Paths = append(call.Paths, r.Abs(path))
		}
	}
	if !r.Caller.Hooked { // or else the hook has recorded them as they were sent
		if input, err := json.Marshal(arguments); err == nil && len(input) <= wire.MaxText {
			call.Input = string(input)
		}
	}
	return call
}
