package observe

import (
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Rivals tells an agent of the files that it is about to edit and that another has just changed.
type Rivals struct{ deaf }

// Finish implements Observer.
func (Rivals) Finish(r *request.Request, _ *workspace.Snapshot) {
	if r.Kind != wire.BeforeCall || r.Denied() {
		return
	}
	left := 3
	for _, call := range r.Calls {
		for _, path := range call.Files {
			if call.Reach == wire.NamedFiles && left > 0 && tellRival(r, path) {
				left--
			}
		}
	}
}

func tellRival(r *request.Request, path string) bool {
	rivals, ago := r.Agent.Rivals(path)
	for _, other := range rivals {
		if !r.Agent.FirstTime("rival", path, other.Session, other.ID) {
			continue
		}
		notice := report.Rival(r.Show(path), other.Summary(), ago[other.Key])
		if !r.Caller.Abilities().NoContextBeforeCall {
			r.Tell(notice)
		} else {
			r.Agent.Note(notice.Text)
		}
		return true
	}
	return false
}
