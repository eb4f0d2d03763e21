package service

import (
	"encoding/json"
	"time"
	"unicode/utf8"

	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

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
