package service

import (
	"encoding/json"
	"path/filepath"
	"time"
	"unicode/utf8"

	"squiggle/internal/ledger"
	"squiggle/internal/place"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A tracer feeds the sessions' traces.
type tracer struct{ recorder *trace.Recorder }

func openTracer(s *Service) *tracer {
	return &tracer{trace.NewRecorder(trace.In(place.State()), s.root, s.ws, filepath.Join(s.options.StateDir, "traced.json"))}
}

// changed hears of all changes, and of those among them whose agent is known. It is called with mu held.
func (t *tracer) changed(changes []workspace.Change, owned []ledger.Owned) {
	owners := make(map[string]*ledger.Owned, len(owned))
	for i := range owned {
		owners[owned[i].Path] = &owned[i]
	}
	seen, now := make([]trace.Seen, 0, len(changes)), time.Now()
	for _, c := range changes {
		s, named := trace.Seen{Change: c, Time: now}, false
		if o := owners[c.Path]; o != nil {
			s.Session, s.Agent, s.Call, s.Tool, named = o.Agent.Session, o.Agent.ID, o.Claim.Call, o.Claim.Tool, len(o.Claim.Paths) > 0
		}
		// A command's ignored output is no part of the project.
		if named || c.Before != nil && !c.Before.Ignored || c.After != nil && !c.After.Ignored {
			seen = append(seen, s)
		}
	}
	t.recorder.Saw(seen)
}

func (t *tracer) close() { t.recorder.Close() }

// trace records a request that has been answered. The service may still be opening, or have failed to.
func (r *request) trace(reply wire.Reply) {
	if r.policy == nil { // it was answered without the workspace
		return
	}
	recorder := r.tracer.recorder
	if r.checkers.Settings().NoTrace {
		recorder.Pause()
		return
	}
	if r.Status { // which is how a reader waits for the trace
		recorder.Flush()
	}
	if r.Caller.Session == "" || reply.Duplicate {
		return
	}
	record := r.traceRecord(reply)
	// Opening a host is not yet a session worth a trace.
	if record.Kind == "" || record.Kind == trace.SessionStart && record.Start == "" && record.Told == "" {
		return
	}
	request := trace.Request{Session: r.Caller.Session, Host: r.Caller.Host, Project: r.Caller.Project, Record: record, Policy: r.policy}
	for _, remark := range r.remarks {
		request.Remarks = append(request.Remarks, trace.Record{Kind: trace.Kind(remark.kind), Agent: r.Caller.Agent, Name: remark.name, Text: remark.text})
	}
	r.locked(func() {
		request.Now, request.Open = r.now, tracedSquiggles(r.ledger.Sessions[r.Caller.Session])
		recorder.Answered(request)
	})
}

// tracedSquiggles gives those that a session's agents answer for. It needs mu.
func tracedSquiggles(session *ledger.Session) (list []trace.Current) {
	if session == nil {
		return nil
	}
	for id, agent := range session.Agents {
		for _, lane := range agent.Lanes {
			for _, s := range lane.Open {
				if !s.Uncertain && !s.Doubtful && !s.Echo {
					list = append(list, trace.Current{Agent: id, Told: s.Told, Squiggle: trace.Squiggle{
						Path: s.Path, Line: s.Line, Col: s.Col, Kind: string(s.Kind), Checker: s.Checker, Code: s.Code, Message: s.Message, Help: s.Help,
					}})
				}
			}
		}
	}
	return list
}

// traceRecord has no kind for a request that is no part of a session.
func (r *request) traceRecord(reply wire.Reply) trace.Record {
	now := time.Now()
	record := trace.Record{
		Time: now, Spent: now.Sub(r.began), Agent: r.Caller.Agent, Cwd: r.Caller.Cwd, Mode: r.Caller.Mode,
		Told: reply.Text, Person: reply.Person, Verdict: trace.Verdict(reply.Decision), Reason: reply.Reason, Chars: utf8.RuneCountInString(reply.Text),
	}
	switch {
	case reply.Decision == wire.Deny:
		record.Chars += utf8.RuneCountInString(reply.Reason)
	case reply.Hold:
		record.Verdict = trace.Hold
	case reply.Allow && reply.Decision == "":
		record.Verdict = trace.Allow
	}
	switch e := r.Event; {
	case e != nil:
		record.Kind, record.Text, record.Start = trace.Kind(e.Kind), e.Prompt, string(e.Start)
		for _, c := range e.Calls {
			record.Calls = append(record.Calls, trace.Call{
				ID: c.ID, Tool: c.Tool, Reach: string(c.Reach), Paths: c.Paths, Background: c.Background,
				Command: c.Command, Dir: c.Dir, Input: c.Input, Output: c.Output, Failed: c.Failed, Missed: c.Missed != nil, Took: c.Took,
			})
		}
	case r.Mend != nil:
		record.Kind, record.Name, record.Mended = trace.Mend, r.abs(r.Mend.Path), reply.Mended != nil
	default:
		if call := r.tracedTool(); call.Tool != "" {
			call.ID, call.Failed, call.Took = r.Caller.Call, reply.Failed, record.Spent
			record.Kind, record.Calls = trace.Tool, []trace.Call{call}
		}
	}
	return record
}

// tracedTool describes the call of one of our tools.
func (r *request) tracedTool() trace.Call {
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

func toolCall[T any](r *request, tool string, reach wire.Reach, arguments *T, paths ...string) trace.Call {
	call := trace.Call{Tool: tool, Reach: string(reach)}
	for _, path := range paths {
		if path != "" {
			call.Paths = append(call.Paths, r.abs(path))
		}
	}
	if !r.Caller.Hooked { // or else the hook has recorded them as they were sent
		if input, err := json.Marshal(arguments); err == nil && len(input) <= wire.MaxText {
			call.Input = string(input)
		}
	}
	return call
}
