package trace

import (
	"cmp"
	"strconv"
	"time"
)

// A Summary is a session in figures.
type Summary struct {
	Session string    `json:"session"`
	Host    string    `json:"host,omitempty"`
	Roots   []string  `json:"roots"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	Prompt  string    `json:"prompt,omitempty"` // the first

	Prompts int `json:"prompts"`
	Steps   int `json:"steps"` // tool calls, of all agents
	Files   int `json:"files"` // that its agents changed

	// Caught counts the squiggles that the model was told of, and Fixed those of them that went.
	Caught int `json:"caught"`
	Fixed  int `json:"fixed"`
	// Open counts the squiggles that were left at the end.
	Open int `json:"open"`

	MissedEdits  int `json:"missed_edits"`
	MendedEdits  int `json:"mended_edits"`
	Denials      int `json:"denials"`
	Questions    int `json:"questions"` // calls that the person was asked about
	Loops        int `json:"loops"`
	Silencings   int `json:"silencings"`
	Holds        int `json:"holds"` // stops that were held
	VerifyPassed int `json:"verify_passed"`
	VerifyFailed int `json:"verify_failed"`

	// Chars and Spent are what squiggle's hooks added. Its tools, which the model calls in place of others, are not in them.
	Chars int           `json:"chars"`
	Spent time.Duration `json:"spent_ns"`
}

// Summary counts what happened.
func (t *Trace) Summary() Summary {
	s := Summary{Session: t.Session, Host: t.Host, Roots: t.Roots, Steps: len(t.Steps())}
	remarks := map[Kind]*int{MissedEdit: &s.MissedEdits, Loop: &s.Loops, Silenced: &s.Silencings, VerifyPassed: &s.VerifyPassed, VerifyFailed: &s.VerifyFailed}
	verdicts := map[Verdict]*int{Deny: &s.Denials, Ask: &s.Questions, Hold: &s.Holds}
	files := map[[2]string]bool{}
	for _, r := range t.Records {
		if s.Began.IsZero() || r.Time.Before(s.Began) {
			s.Began = r.Time
		}
		if r.Time.After(s.Ended) {
			s.Ended = r.Time
		}
		if count := cmp.Or(remarks[r.Kind], verdicts[r.Verdict]); count != nil {
			*count++
		}
		switch {
		case r.Kind == Prompt && !r.Away:
			s.Prompts, s.Prompt = s.Prompts+1, cmp.Or(s.Prompt, r.Text)
		case r.Kind == Changed && r.Change.By == ByAgent:
			files[[2]string{r.Root, r.Change.Path}] = true
		case r.Kind == Mend && r.Name != "":
			s.MendedEdits++
		}
		if r.Kind != Tool {
			s.Chars, s.Spent = s.Chars+r.Chars, s.Spent+r.Spent
		}
	}
	s.Files = len(files)
	for _, life := range t.Lives() {
		if life.Told >= 0 {
			s.Caught++
		}
		if life.Fixed < 0 {
			s.Open++
		} else if life.Told >= 0 {
			s.Fixed++
		}
	}
	return s
}

// A Step is a tool call, as all of its records together tell it.
type Step struct {
	Call
	Agent string
	// First and Last are the indexes of its first record and of the one that ended it.
	First, Last int
	// Ended is set if the call has a result.
	Ended bool
}

// Steps gives the tool calls in order.
func (t *Trace) Steps() []*Step {
	var steps []*Step
	byID := map[string]*Step{}
	for i, r := range t.Records {
		for _, c := range r.Calls {
			step := byID[c.ID]
			switch {
			case r.Kind == TaskDone:
				continue
			case step == nil || r.Kind == BeforeCall && !r.Away && (step.Ended || c.ID == "") || r.Kind == Tool && c.ID == "":
				step = &Step{Call: c, Agent: r.Agent, First: i, Last: i}
				steps, byID[c.ID] = append(steps, step), step
			}
			if r.Kind != BeforeCall && !step.Ended {
				step.Last, step.Ended = i, true
			}
			step.Output, step.Took = cmp.Or(step.Output, c.Output), cmp.Or(step.Took, c.Took)
			step.Failed, step.Missed = step.Failed || c.Failed, step.Missed || c.Missed
		}
	}
	return steps
}

// A Life is a squiggle from when it was opened.
type Life struct {
	Squiggle
	Root, Agent string
	// Opened, Told and Fixed are the indexes of its records, or -1.
	Opened, Told, Fixed int
	// Steps counts the calls that began while it was open: its own agent's, if that fixed it, and else all.
	Steps int
}

// Lives gives the squiggles in order.
func (t *Trace) Lives() []*Life {
	type mark struct {
		*Life
		all, own int
	}
	var lives []*Life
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
			life := &Life{Squiggle: *r.Squiggle, Root: r.Root, Agent: r.Agent, Opened: i, Told: -1, Fixed: -1}
			lives, open[key] = append(lives, life), mark{life, all, own[r.Agent]}
		case ok && r.Kind == Told:
			m.Told = i
		case ok && r.Kind == Fixed:
			if m.Fixed, m.Steps = i, all-m.all; r.Agent == m.Agent {
				m.Steps = own[m.Agent] - m.own
			}
			delete(open, key)
		}
	}
	for _, m := range open {
		m.Steps = all - m.all
	}
	return lives
}
