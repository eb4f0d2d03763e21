package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"squiggle/internal/message"
)

// A Summary is a session in figures.
type Summary struct {
	Session string    `json:"session"`
	Host    string    `json:"host,omitempty"`
	Roots   []string  `json:"roots"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	Prompt  string    `json:"prompt,omitempty"` // the first
	Counts
}

// Counts are the figures that add up over sessions.
type Counts struct {
	Prompts int `json:"prompts"`
	Steps   int `json:"steps"` // tool calls, of all agents
	Files   int `json:"files"` // that its agents changed

	// Caught counts the squiggles that the model was told of, and Fixed those of them that went.
	Caught int `json:"caught"`
	Fixed  int `json:"fixed"`
	// Open counts the squiggles that were left at the end.
	Open int `json:"open"`
	// NotChecked counts the files that were left with no result.
	NotChecked int `json:"not_checked"`

	MissedEdits  int `json:"missed_edits"`
	MendedEdits  int `json:"mended_edits"`
	Denials      int `json:"denials"`
	Questions    int `json:"questions"` // calls that the user was asked about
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
	s := Summary{Session: t.Session, Host: t.Host, Roots: t.Roots}
	s.add(t)
	for _, r := range t.Records {
		if s.Began.IsZero() || r.Time.Before(s.Began) {
			s.Began = r.Time
		}
		if r.Time.After(s.Ended) {
			s.Ended = r.Time
		}
		if r.Kind == Prompt && !r.Away {
			s.Prompt = cmp.Or(s.Prompt, r.Text)
		}
	}
	return s
}

// add adds a session's figures.
func (c *Counts) add(t *Trace) {
	remarks := map[Kind]*int{
		MissedEdit: &c.MissedEdits, Loop: &c.Loops, Silenced: &c.Silencings, VerifyPassed: &c.VerifyPassed, VerifyFailed: &c.VerifyFailed,
	}
	verdicts := map[Verdict]*int{Deny: &c.Denials, Ask: &c.Questions, Hold: &c.Holds}
	files := map[[2]string]bool{}
	for i, r := range t.Records {
		if count := cmp.Or(remarks[r.Kind], verdicts[r.Verdict]); count != nil && !t.deniesMissedEdit(i) {
			*count++
		}
		switch {
		case r.Kind == Prompt && !r.Away:
			c.Prompts++
		case r.Kind == Changed && r.Change.By == ByAgent:
			files[[2]string{r.Root, r.Change.Path}] = true
		case r.Mended:
			c.MendedEdits++
		}
		if r.Kind != Tool {
			c.Chars, c.Spent = c.Chars+r.Chars, c.Spent+r.Spent
		}
	}
	c.Steps, c.Files = c.Steps+len(t.Steps()), c.Files+len(files)
	unchecked := map[string]bool{}
	for _, gap := range t.NotChecked() {
		unchecked[gap.Path] = true
	}
	c.NotChecked += len(unchecked)
	for _, life := range t.Lifetimes() {
		if life.Told >= 0 {
			c.Caught++
		}
		if life.Fixed < 0 {
			c.Open++
		} else if life.Told >= 0 {
			c.Fixed++
		}
	}
}

// deniesMissedEdit reports whether a record denies an edit only because it would miss. That counts as the miss alone.
func (t *Trace) deniesMissedEdit(index int) bool {
	return t.Records[index].Verdict == Deny && index+1 < len(t.Records) && t.Records[index+1].Kind == MissedEdit
}

// RefusedEdits counts the edits that squiggle itself refused because their text was not found just once.
// The host sees only that those calls failed.
func (t *Trace) RefusedEdits() (n int) {
	for i, r := range t.Records {
		if t.deniesMissedEdit(i) || r.Kind == Tool && r.Messages.Has(message.MissedEdit) {
			n++
		}
	}
	return n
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
