package trace

import (
	"cmp"
	"maps"
	"slices"
)

// A Current squiggle is one that an agent has now. It has no ID yet.
type Current struct {
	Squiggle
	Agent string
	Told  bool
}

// squiggles are those that a trace has open in one workspace.
type squiggles struct {
	open   map[int]Current // by id
	lastID int
}

// readOpenSquiggles finds out from a trace what an earlier process left open.
func readOpenSquiggles(path, root string) squiggles {
	s := squiggles{open: map[int]Current{}}
	for _, r := range skim(path, "squiggle", nil).Records {
		if r.Root != root || r.Squiggle == nil {
			continue
		}
		s.lastID = max(s.lastID, r.Squiggle.ID)
		if r.Kind == Fixed {
			delete(s.open, r.Squiggle.ID)
		} else {
			s.open[r.Squiggle.ID] = Current{*r.Squiggle, r.Agent, r.Kind == Told}
		}
	}
	return s
}

// identities are the keys, strictest first, that match a squiggle to an earlier one: it can move, or be reworded, but not both.
var identities = []func(Squiggle) Squiggle{
	func(s Squiggle) Squiggle { s.ID = 0; return s },
	func(s Squiggle) Squiggle { s.ID, s.Line, s.Col = 0, 0, 0; return s },
	func(s Squiggle) Squiggle { s.ID, s.Message, s.Help = 0, "", ""; return s },
}

// update gives the records that take the trace to the present, which a request of the agent's has found.
func (s *squiggles) update(now []Current, agent string) (records []Record) {
	slices.SortFunc(now, func(a, b Current) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Col-b.Col, cmp.Compare(a.Message, b.Message))
	})
	gone := s.open
	s.open = make(map[int]Current, len(now))
	for _, like := range identities {
		waiting := map[Squiggle][]int{}
		for _, id := range slices.Sorted(maps.Keys(gone)) {
			key := like(gone[id].Squiggle)
			waiting[key] = append(waiting[key], id)
		}
		for i := range now {
			if key := like(now[i].Squiggle); now[i].ID == 0 && len(waiting[key]) > 0 {
				now[i].ID, waiting[key] = waiting[key][0], waiting[key][1:]
				s.open[now[i].ID] = gone[now[i].ID]
				delete(gone, now[i].ID)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(gone)) {
		records = append(records, Record{Kind: Fixed, Agent: agent, Squiggle: new(gone[id].Squiggle)})
	}
	for _, c := range now {
		if c.ID == 0 {
			s.lastID++
			c.ID = s.lastID
			records = append(records, Record{Kind: Opened, Agent: c.Agent, Squiggle: new(c.Squiggle)})
		}
		if c.Told && !s.open[c.ID].Told {
			records = append(records, Record{Kind: Told, Agent: c.Agent, Squiggle: new(c.Squiggle)})
		}
		c.Told = c.Told || s.open[c.ID].Told
		s.open[c.ID] = c
	}
	return records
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
