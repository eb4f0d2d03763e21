package trace

import (
	"maps"
	"slices"
)

// A Coverage lists what a session has changed, or may have broken, and nothing has checked.
type Coverage struct {
	NotChecked []Gap `json:"not_checked"`
}

// A Gap is a file that is not checked.
type Gap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// coverage gives the last one of each workspace.
func (t *Trace) coverage() map[string][]Gap {
	last := map[string][]Gap{}
	for _, r := range t.Records {
		if r.Coverage != nil {
			last[r.Root] = r.Coverage.NotChecked
		}
	}
	return last
}

// NotChecked lists the gaps that the session has left.
func (t *Trace) NotChecked() (list []Gap) {
	last := t.coverage()
	for _, root := range slices.Sorted(maps.Keys(last)) {
		list = append(list, last[root]...)
	}
	return list
}

// cover gives the record that takes the trace to the present gaps, if it needs one.
func (m *traceState) cover(now []Gap, screen screen) []Record {
	const most = 200
	now = now[:min(len(now), most)]
	for i := range now {
		now[i].Reason = screen.text(now[i].Reason)
	}
	if slices.Equal(now, m.gaps) {
		return nil
	}
	m.gaps = now
	return []Record{{Kind: Covered, Coverage: &Coverage{append([]Gap{}, now...)}}}
}
