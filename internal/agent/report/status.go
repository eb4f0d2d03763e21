package report

import (
	"fmt"
	"strings"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/loop"
	"squiggle/internal/message"
	"squiggle/internal/words"
)

// An AgentStatus is where an agent stands, by the record.
type AgentStatus struct {
	ledger.Summary
	ledger.Coverage
	Failing *loop.Failing
}

// Note tells an agent that has lost its context where it stood. It is empty if the record is.
func (s Style) Note(st AgentStatus) message.List {
	var parts []string
	if st.Goal.Open() {
		parts = append(parts, "goal: "+words.Line(st.Goal.Text, 200))
		var unmet []string
		for _, c := range st.Goal.Unmet() {
			unmet = append(unmet, `"`+words.Line(c.Text, 100)+`"`)
		}
		if len(unmet) > 0 {
			parts = append(parts, "not yet met: "+some(unmet, 250))
		}
	}
	if changed := s.recent(st); len(changed) > 0 {
		parts = append(parts, "files you changed, latest first: "+clip(some(changed, 200), 260))
	}
	if f := st.Failing; f != nil {
		parts = append(parts, "last failing command: "+failing(f))
	}
	if attempts := attempts(st); attempts != "" {
		parts = append(parts, attempts)
	}
	if unchecked := st.Unchecked(); len(unchecked) > 0 {
		parts = append(parts, "not checked: "+s.gaps(unchecked, 300))
	}
	if len(parts)+len(st.Open) == 0 {
		return nil
	}
	budget := s.Budget - len(message.Prefix)
	text := join("where you stood, from the record", join(parts...))
	if len(st.Open) > 0 {
		text = join(text, s.list("still open: "+tally(st.Open, ""), st.Open, max(200, budget-len(text)-1)))
	}
	return message.List{{Text: words.Clip(text, budget)}}
}

func (s Style) recent(st AgentStatus) (names []string) {
	for _, path := range st.Changed {
		names = append(names, s.Show(path))
	}
	return names
}

func failing(f *loop.Failing) string {
	text := f.Command + ", " + words.Count(f.Count, "time")
	if len(f.Tests) > 0 {
		text += " (" + words.Line(words.Some(f.Tests, 3), 100) + ")"
	}
	return text
}

func attempts(st AgentStatus) string {
	if len(st.Changed) == 0 && st.Failing == nil {
		return ""
	}
	text := "so far: " + words.Count(st.Steps, "step")
	if st.Holds > 0 {
		text += ", and " + words.Count(st.Holds, "stop") + " refused"
	}
	if n := len(st.Verified); n > 0 {
		text += "; last verification: " + verdict(st.Verified[n-1])
	}
	return text
}

func verdict(v ledger.Verification) string {
	switch name := words.Line(v.Name, 60); {
	case v.Unchecked:
		return name + " was not checked"
	case v.Passed():
		return name + " passed"
	default:
		return name + " had " + words.Count(len(v.Failures), "new failure")
	}
}

// LeftOver names to a new session a goal that another has not finished, if there is one.
func LeftOver(goal *ledger.Goal) message.List {
	if goal == nil {
		return nil
	}
	const text = "another session has not finished its goal here, \"%s\"; if that is your task, `squiggle status` has its criteria"
	return message.List{message.New(text, words.Line(goal.Text, 160))}
}

// OtherAgent says that another agent has just changed a file.
func OtherAgent(path string, other ledger.Summary, since time.Duration) message.Message {
	text := fmt.Sprintf("another agent (%s) changed %s %s", nameOf(other.Key), path, ago(since))
	if other.Goal.Open() {
		text += `, for "` + words.Line(other.Goal.Text, 80) + `"`
	}
	return message.Message{Code: message.OtherAgent, Text: text + "; read it again, and keep that work"}
}

func nameOf(st ledger.Key) string {
	short := func(id string) string { return strings.TrimSuffix(words.Line(id, 12), "…") }
	if st.ID != "" {
		return "subagent " + short(st.ID) + " of session " + short(st.Session)
	}
	return "session " + short(st.Session)
}

func ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return words.Count(int(d.Seconds()), "second") + " ago"
	case d < time.Hour:
		return words.Count(int(d.Minutes()), "minute") + " ago"
	case d < 48*time.Hour:
		return words.Count(int(d.Hours()), "hour") + " ago"
	}
	return words.Count(int(d.Hours()/24), "day") + " ago"
}

// Status shows an agent to the user.
func (s Style) Status(st AgentStatus, now time.Time) string {
	state := "last active "
	if st.Ended {
		state = "ended "
	}
	lines := []string{"  " + nameOf(st.Key) + ", " + state + ago(now.Sub(st.Seen))}
	row := func(label, text string) { lines = append(lines, fmt.Sprintf("    %-10s %s", label, text)) }
	if goal := st.Goal; goal != nil {
		text := words.Line(goal.Text, 300)
		if goal.Done {
			text += " (done)"
		}
		row("goal", text)
		for _, c := range goal.Criteria {
			row("", criterion(c))
		}
	}
	if changed := s.recent(st); len(changed) > 0 {
		row("changed", clip(some(changed, 200), 400))
	}
	switch {
	case len(st.Open) > 0:
		row("squiggles", tally(st.Open, "open ")+": "+s.places(st.Open))
	case len(st.Unchecked()) == 0:
		row("squiggles", "none open")
	}
	for _, group := range s.byReason(st.Unchecked()) {
		row("unchecked", group.text(200, 200))
	}
	if st.Failing != nil {
		row("failing", failing(st.Failing))
	}
	for _, v := range st.Verified[max(0, len(st.Verified)-5):] {
		row("verified", verdict(v)+", "+ago(now.Sub(v.At)))
	}
	return join(lines...)
}

func criterion(c ledger.Criterion) string {
	mark := "[ ] "
	if c.Met && c.Command != "" {
		mark = "[x] "
	} else if c.Met {
		mark = "[?] " // put to the model, which alone vouches for it
	}
	if c.Command == "" {
		return mark + words.Line(c.Text, 200)
	}
	return mark + words.Line(c.Text, 200) + " (`" + words.Line(c.Command, 200) + "`)"
}
