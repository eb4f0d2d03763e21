package trace

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// A Step is a tool call, as all of its records together tell it.
type Step struct {
	Call
	Number int // from 1
	Agent  string
	// First and Last are the indexes of its first record and of the one that ended it.
	First, Last int
	// Ended is set if the call has a result.
	Ended bool
}

// Steps gives the tool calls in order.
func (t *Trace) Steps() []*Step {
	var steps []*Step
	byID := map[string]*Step{}
	// A host with no ids of its own gives a repeated call the same one. Only the agent's own
	// workspace can tell that, since another may write a call's end before it writes the start.
	announced := map[*Step]bool{}
	for i, r := range t.Records {
		for _, c := range r.Calls {
			step := byID[c.ID]
			switch {
			case r.Kind == TaskDone:
				continue
			case step == nil || r.Kind == BeforeCall && !r.Away && announced[step] || r.Kind == Tool && c.ID == "":
				step = &Step{Call: c, Number: len(steps) + 1, Agent: r.Agent, First: i, Last: i}
				steps, byID[c.ID] = append(steps, step), step
			}
			announced[step] = announced[step] || !r.Away
			if r.Kind != BeforeCall && !step.Ended {
				step.Last, step.Ended = i, true
			}
			step.Output, step.Took = cmp.Or(step.Output, c.Output), cmp.Or(step.Took, c.Took)
			step.Failed, step.Missed = step.Failed || c.Failed, step.Missed || c.Missed
		}
	}
	return steps
}

// A Lifetime is a squiggle from when it was opened.
type Lifetime struct {
	Squiggle
	Root, Agent string
	// Opened, Told and Fixed are the indexes of its records, or -1.
	Opened, Told, Fixed int
	// Steps counts the calls that began while it was open: its own agent's, if that fixed it, and else all.
	Steps int
}

// Lifetimes gives the squiggles in order.
func (t *Trace) Lifetimes() []*Lifetime {
	type mark struct {
		*Lifetime
		all, own int
	}
	var lifetimes []*Lifetime
	open, steps := map[string]mark{}, t.Steps()
	all, own := 0, map[string]int{}
	for i, r := range t.Records {
		for ; all < len(steps) && steps[all].First <= i; all++ {
			own[steps[all].Agent]++
		}
		if r.Squiggle == nil {
			continue
		}
		key := strconv.Itoa(r.Squiggle.ID) + r.Root
		switch m, ok := open[key]; {
		case r.Kind == Opened:
			life := &Lifetime{Squiggle: *r.Squiggle, Root: r.Root, Agent: r.Agent, Opened: i, Told: -1, Fixed: -1}
			lifetimes, open[key] = append(lifetimes, life), mark{life, all, own[r.Agent]}
		case ok && r.Kind == Told:
			m.Told = i
		case ok && r.Kind == Fixed:
			m.Fixed, m.Steps = i, all-m.all
			if r.Agent == m.Agent {
				m.Steps = own[m.Agent] - m.own
			}
			delete(open, key)
		}
	}
	for _, m := range open {
		m.Steps = all - m.all
	}
	return lifetimes
}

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
		case r.follows() && r.Kind != Full:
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
