package observe

import (
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/generated"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Edits warns an agent of edits that may be lost or may lose another's work.
type Edits struct{ noop }

// Observe tells an agent, once for each file, that it has edited a generated one.
func (Edits) Observe(r *request.Request, now *workspace.Snapshot) {
	left := 2
	for _, name := range slices.Sorted(maps.Keys(r.Step.Earlier)) {
		if !r.Reports || left == 0 || r.Step.Earlier[name] == nil || !editedByHand(r, name) || r.Policy.Hidden(name) {
			continue
		}
		if f, ok := generated.Of(now, name); ok && r.Agent.FirstTime("generated", name) {
			r.Tell(message.New("%s, so this edit will be overwritten", f.Describe(r.Show(name))).
				WithHelp("change what it is generated from, and %s", f.Regenerate(now)))
			left--
		}
	}
}

// editors change a file's text as they are told. Any other program that names one may be its generator.
const editors = "sed perl awk sd ed ex patch tee echo printf cat"

func editedByHand(r *request.Request, name string) bool {
	return r.Edit != nil || slices.ContainsFunc(r.Calls, func(call request.Call) bool {
		inline := strings.Contains(call.Command, "<<") || strings.Contains(call.Command, " -c ") || strings.Contains(call.Command, " -e ")
		edits := func(c *shell.Command) bool {
			return shell.Among(c.Args[0], editors) || inline && shell.Among(c.Args[0], "python python3 node")
		}
		generates := strings.Contains(strings.ReplaceAll(strings.ToLower(call.Command), strings.ToLower(name), ""), "gen")
		byCommand := strings.Contains(call.Command, path.Base(name)) && slices.ContainsFunc(call.Line.Commands, edits) && !generates
		return byCommand || call.Reach == wire.NamedFiles && slices.Contains(call.Files, name)
	})
}

// Finish tells an agent of the files that it is about to edit and that another has just changed.
func (Edits) Finish(r *request.Request, _ *workspace.Snapshot) {
	if r.Kind != wire.BeforeCall || r.Denied() {
		return
	}
	left := 3
	for _, call := range r.Calls {
		for _, path := range call.Files {
			if call.Reach == wire.NamedFiles && left > 0 && tellOfConflict(r, path) {
				left--
			}
		}
	}
}

func tellOfConflict(r *request.Request, path string) bool {
	others, ago := r.Agent.RecentEditors(path)
	for _, other := range others {
		if !r.Agent.FirstTime("rival", path, other.Session, other.ID) {
			continue
		}
		notice := report.OtherAgent(r.Show(path), other.Summary(), ago[other.Key])
		if !r.Caller.Abilities().NoContextBeforeCall {
			r.Tell(notice)
		} else {
			r.Agent.Note(notice.Text)
		}
		return true
	}
	return false
}
