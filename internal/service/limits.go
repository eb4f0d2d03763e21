package service

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/loop"
	"squiggle/internal/agent/report"
	"squiggle/internal/redact"
	"squiggle/internal/tools/edit"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// countFailures records the commands that have ended, and words a loop among them.
func (r *request) countFailures(agent *ledger.Agent, calls []wire.Call) (text string) {
	for _, call := range calls {
		if call.Command == "" || call.Background {
			continue
		}
		var tests []string
		if call.Failed || hidesStatus(call.Command) {
			for _, name := range verify.FailedTests(call.Output) {
				tests = append(tests, redact.Text(name))
			}
		}
		failed, quoted := call.Failed || len(tests) > 0, loop.Quote(call.Command)
		r.locked(func() {
			if agent.Ran(quoted, failed, tests); failed {
				text = report.Join(text, r.warn(quoted, agent.Loops.Command(r.settings.Limits.Limits, call.Command, call.Output, tests)))
			}
		})
	}
	return text
}

// hidesStatus reports whether a command may run tests and exit 0 all the same, and does not just show an earlier run's log.
func hidesStatus(command string) bool {
	program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	return strings.ContainsAny(command, "|;") && !slices.Contains(strings.Fields("cat head tail grep rg sed awk less git gh curl"), program)
}

// countMiss records an edit that missed, and words a loop.
func (r *request) countMiss(agent *ledger.Agent, miss edit.Edit) (text string) {
	path := r.showReal(r.abs(miss.Path))
	r.remark(missedEdit, path, "")
	if _, err := r.policy.Read(r.abs(miss.Path)); err != nil {
		miss.Old = ""
	}
	r.locked(func() { text = r.warn(path, agent.Loops.Miss(r.settings.Limits.Limits, path, miss.Old)) })
	return text
}

func (r *request) warn(name string, w loop.Warning) string {
	if w.Model != "" {
		r.remark(looped, name, w.Model)
		r.person = report.Join(r.person, w.Person)
	}
	return w.Model
}

// review looks at what an agent has changed since its last report, for files that flip and errors that were silenced.
func (r *request) review(agent *ledger.Agent) (text string) {
	var (
		stepped ledger.Versions
		marked  map[string][]int
		now     *workspace.Snapshot
		session *ledger.Session
	)
	r.locked(func() {
		session = r.ledger.Sessions[agent.Session]
		stepped, marked, now = agent.Stepped, agent.Marked, r.now
		agent.Stepped, agent.Marked = nil, nil
	})
	stashing := r.Event != nil && slices.ContainsFunc(r.Event.Calls, func(c wire.Call) bool { return strings.Contains(c.Command, "git stash") })
	if len(stepped) == 0 || session == nil || stashing {
		return ""
	}
	notices := r.silencings(stepped, now, marked)
	notices = r.stillSilenced(session, notices) // to remove a test that it has just written is no silencing
	r.locked(func() {
		notices = slices.DeleteFunc(notices, func(s ledger.Silencing) bool {
			return !agent.FirstTime("silenced", s.Path, s.What, strconv.Itoa(s.Line))
		})
		session.Silenced = append(session.Silenced, notices...)
	})
	for _, s := range notices {
		r.remark(silenced, s.Path, s.What)
	}
	return report.Join(r.style(report.HookBudget/3).Silenced(notices), r.countFlips(agent, stepped, now))
}

func (r *request) countFlips(agent *ledger.Agent, stepped ledger.Versions, now *workspace.Snapshot) (text string) {
	const most = 4 // more files at once are a checkout or a generator
	if len(stepped) > most {
		return ""
	}
	for _, path := range slices.Sorted(maps.Keys(stepped)) {
		if before, after := ledger.SumOf(stepped[path]), ledger.SumOf(now.File(path)); before != after && before != "" && after != "" {
			var w loop.Warning
			if r.locked(func() { w = agent.Loops.Change(r.settings.Limits.Limits, r.show(path), before, after) }); text == "" {
				text = r.warn(path, w)
			}
		}
	}
	return text
}
