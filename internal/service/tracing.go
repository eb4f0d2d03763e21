package service

import (
	"path/filepath"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/fspath"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A tracer feeds the sessions' traces.
type tracer struct{ recorder *trace.Recorder }

func openTracer(s *Service) *tracer {
	return &tracer{trace.NewRecorder(trace.In(fspath.State()), s.root, s.ws, filepath.Join(s.options.StateDir, "traced.json"))}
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

// trace records a request that an open service has answered.
func (r *request) trace(reply wire.Reply) {
	if r.policy != nil && !reply.Duplicate {
		r.record(r.traceRecord(reply))
	}
}

func (r *request) record(record trace.Record) {
	recorder := r.tracer.recorder
	if r.settings.NoTrace {
		recorder.Pause()
		return
	}
	if r.Status { // which is how a reader waits for the trace
		recorder.Flush()
	}
	// Opening a host is not yet a session worth a trace.
	if r.Caller.Session == "" || record.Kind == "" || record.Kind == trace.SessionStart && record.Start == "" && record.Told == "" {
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
