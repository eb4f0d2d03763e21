package observe

import (
	"cmp"
	"maps"
	"slices"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/loop"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/redact"
	"squiggle/internal/trace"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Loops notices an agent that goes in circles.
type Loops struct {
	*records[loopRecord]
	screen *trace.Screen
}

type loopRecord struct {
	Loops loop.Tracker `json:"loops,omitzero"`
	// CommandChangedFiles is set once the command in progress has.
	CommandChangedFiles bool `json:"stirred,omitempty"`
	// Failing is the last command that failed, until it passes.
	Failing *loop.Failing `json:"failing,omitempty"`
}

// OpenLoops keeps its state in a workspace's state folder.
func OpenLoops(stateDir string, screen *trace.Screen) Loops {
	return Loops{openRecords[loopRecord](stateDir, "loops.1.json"), screen}
}

// Failing gives an agent's last command that failed, or nil if it has passed since.
func (l Loops) Failing(agent ledger.Key) (failing *loop.Failing) {
	l.update(agent, func(record *loopRecord) { failing = record.Failing })
	return failing
}

// Changed counts a change as progress, unless the agent's own command made it and then fails again.
func (l Loops) Changed(u tracker.Update) {
	l.retain(func(agent ledger.Key, record *loopRecord) bool {
		for _, c := range u.Changes {
			switch {
			case c.Ignored():
			case c.Certain && c.Agent == agent && c.Claim.Command():
				record.CommandChangedFiles = true
			default:
				record.Loops.Changed()
			}
		}
		return true
	})
}

// Observe implements Observer.
func (l Loops) Observe(r *request.Request, now *workspace.Snapshot) {
	if r.Kind == wire.Prompt || r.Kind == wire.SessionEnd { // the user has had their say
		l.update(r.Agent.Key, func(record *loopRecord) { record.Loops = loop.Tracker{} })
	}
	for _, call := range r.Calls {
		switch {
		case r.Away && call.Command != "":
		case r.Kind == wire.BeforeCall && call.Command != "":
			l.beforeCommand(r, call)
		case r.Kind != wire.AfterCall:
		case call.Command != "" && !call.Background:
			l.afterCommand(r, now, call)
		case call.Reach == wire.NamedFiles && !call.Failed: // perhaps of a file that is ignored, or elsewhere
			l.update(r.Agent.Key, func(record *loopRecord) { record.Loops.Changed() })
		}
	}
	l.countMisses(r, now)
	const mostFlips = 4 // more files at once are a checkout or a generator
	if r.Reports && !usesStash(r) && len(r.Step.Earlier) <= mostFlips {
		l.countFlips(r, now)
	}
}

// Finish implements Observer.
func (l Loops) Finish(r *request.Request, _ *workspace.Snapshot) { l.prune(r) }

func (l Loops) beforeCommand(r *request.Request, call request.Call) {
	l.update(r.Agent.Key, func(record *loopRecord) {
		if why, halts := record.Loops.Halt(call.Command); halts {
			r.Hold(wire.AskUser, why)
		}
		if !r.Denied() {
			record.Loops.Begin(call.Line)
		}
	})
}

func (l Loops) afterCommand(r *request.Request, now *workspace.Snapshot, call request.Call) {
	var tests []string
	if call.Failed || call.Line.HidesStatus() {
		for _, name := range verify.FailedTests(call.Output) {
			tests = append(tests, redact.Text(name))
		}
	}
	failed, command := call.Failed || len(tests) > 0, ""
	if failed || l.Failing(r.Agent.Key) != nil { // or else it is not needed, and screening takes time
		command = loop.Quote(l.screen.Text(now, r.Policy, call.Command, cmp.Or(call.Dir, r.Caller.Cwd)))
	}
	l.update(r.Agent.Key, func(record *loopRecord) {
		record.ran(command, failed, tests)
		if failed {
			warn(r, command, record.Loops.Command(r.Settings.Limits.Limits, call.Line, command, call.Output, tests))
		}
	})
}

func (record *loopRecord) ran(command string, failed bool, tests []string) {
	same := record.Failing != nil && record.Failing.Command == command
	// What a command writes as it fails again, such as a log, is no progress.
	if record.CommandChangedFiles && (!same || !failed) || same && !failed {
		record.Loops.Changed()
	}
	record.CommandChangedFiles = false
	count := 1
	if same {
		count, record.Failing = record.Failing.Count+1, nil
	}
	if failed {
		record.Failing = &loop.Failing{Command: command, Tests: tests[:min(len(tests), 5)], Count: count}
	}
}

func (l Loops) countMisses(r *request.Request, now *workspace.Snapshot) {
	warned := false
	for _, miss := range r.Missed {
		path := r.ShowReal(r.Abs(miss.Path))
		r.Remark(trace.MissedEdit, path, "")
		miss.Old = l.screen.Text(now, r.Policy, miss.Old, "")
		if !r.MayRead(miss.Path) {
			miss.Old = ""
		}
		l.update(r.Agent.Key, func(record *loopRecord) {
			w := record.Loops.Miss(r.Settings.Limits.Limits, path, miss.Old)
			warned = warned || warn(r, path, w)
		})
	}
}

func (l Loops) countFlips(r *request.Request, now *workspace.Snapshot) {
	warned := false
	for _, path := range slices.Sorted(maps.Keys(r.Step.Earlier)) {
		before, after := ledger.SumOf(r.Step.Earlier[path]), ledger.SumOf(now.File(path))
		if before == after || before == "" || after == "" {
			continue
		}
		l.update(r.Agent.Key, func(record *loopRecord) {
			w := record.Loops.Change(r.Settings.Limits.Limits, r.Show(path), before, after)
			warned = warned || warn(r, path, w)
		})
	}
}

// warn reports whether there was anything to say.
func warn(r *request.Request, name string, w loop.Warning) bool {
	if len(w.Model) > 0 {
		r.Remark(trace.Loop, name, w.Model.Render())
		r.Tell(w.Model...)
		r.TellUser(w.User...)
	}
	return len(w.Model) > 0
}

// usesStash reports whether a request's changes may only have gone to git's stash, or come back.
func usesStash(r *request.Request) bool {
	return slices.ContainsFunc(r.Calls, func(call request.Call) bool {
		pushes, pops := call.Line.Stash()
		return pushes || pops
	})
}
