package trace

import (
	"slices"
	"strconv"
	"time"
)

// A timeline is a trace with its steps and squiggles looked up by the index of a record.
type timeline struct {
	*Trace
	steps        []*Step
	lifetimes    []*Lifetime
	begins, ends map[int][]*Step
	fixes        map[int]*Lifetime
}

func timelineOf(t *Trace) *timeline {
	s := &timeline{Trace: t, steps: t.Steps(), lifetimes: t.Lifetimes(), begins: map[int][]*Step{}, ends: map[int][]*Step{},
		fixes: map[int]*Lifetime{}}
	for _, step := range s.steps {
		s.begins[step.First] = append(s.begins[step.First], step)
		if step.Ended {
			s.ends[step.Last] = append(s.ends[step.Last], step)
		}
	}
	for _, life := range s.lifetimes {
		s.fixes[life.Fixed] = life
	}
	return s
}

// ofStep names a step before its result, if another has begun since.
func (s *timeline) ofStep(step *Step, index int) string {
	if step.Number < len(s.steps) && s.steps[step.Number].First <= index {
		return "(step " + strconv.Itoa(step.Number) + ") "
	}
	return ""
}

// A group is a step, or an event outside any step, with the records that resulted from it.
type group struct {
	step       *Step // or nil
	agent      string
	start, end time.Time
	records    []int // indexes; with no step, the first is the event
}

// groups puts the records together. of gives, by record, the index of its group, or -1 if there is nothing to show of it.
func (s *timeline) groups() (list []*group, of []int) {
	add := func(r Record, step *Step) int {
		list = append(list, &group{step: step, agent: r.Agent, start: r.Time.Add(-r.Spent)})
		return len(list) - 1
	}
	byCall := map[string]int{}
	latest := map[[2]string]int{} // by workspace and agent, the group of its last request
	asked := map[string]int{}     // by workspace, the same
	previous := -1
	for i, r := range s.Records {
		for _, step := range s.begins[i] {
			byCall[step.ID] = add(r, step)
		}
		at, known := 0, false
		switch {
		case len(r.Calls) > 0 && r.Kind != TaskDone:
			at, known = byCall[r.Calls[len(r.Calls)-1].ID]
		case r.Change != nil && r.Change.By == ByAgent:
			at, known = byCall[r.Change.Call]
		case r.Change != nil && previous >= 0: // a run of changes is one group
			before := s.Records[i-1]
			at, known = previous, before.Base != nil && r.Change.By == Earlier || before.Change != nil && before.Change.By == r.Change.By
		case r.Kind == Mend && r.Mended || r.Kind == AfterBatch:
			at, known = latest[[2]string{r.Root, r.Agent}]
		case !r.IsRequest() && r.Base == nil && r.Change == nil && r.Kind != Full:
			at, known = asked[r.Root]
		}
		silent := r.Told == "" && r.User == "" && !slices.ContainsFunc(s.Records[i+1:min(i+2, len(s.Records))], Record.follows)
		switch {
		case known:
		case (r.Away || r.Kind == Mend && !r.Mended) && silent:
			of, previous = append(of, -1), -1
			continue
		default:
			at = add(r, nil)
		}
		if r.IsRequest() {
			latest[[2]string{r.Root, r.Agent}], asked[r.Root] = at, at
		}
		list[at].records, list[at].end = append(list[at].records, i), r.Time
		of, previous = append(of, at), at
	}
	for _, m := range list {
		if m.step != nil && m.step.Ended {
			m.end = s.Records[m.step.Last].Time
		}
		if m.end.Before(m.start) {
			m.end = m.start
		}
	}
	return list, of
}

// follows reports whether a record belongs to the request before it.
func (r Record) follows() bool { return !r.IsRequest() && r.Base == nil && r.Change == nil }
