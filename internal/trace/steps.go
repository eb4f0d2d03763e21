package trace

import (
	"cmp"
	"strconv"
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
