package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

var colours = lazy.Regexp(`\x1b\[[0-9;]*[mK]`)

// plain drops a text's colours, and spells out all else that is not just text.
func plain(text string) string {
	var out strings.Builder
	escaper := words.NewTerminalWriter(&out)
	fmt.Fprint(escaper, colours().ReplaceAllString(strings.ReplaceAll(text, "\r\n", "\n"), ""))
	_ = escaper.Flush() // it writes to memory
	return out.String()
}

// oneLine is plain, and cut to about a number of bytes.
func oneLine(text string, most int) string { return words.Line(plain(text), most) }

// subject says what a call is about: its command, its files, or its chief argument.
func (c Call) subject() string {
	var in struct{ Pattern, Name, Description, Query, URL, Goal string }
	_ = json.Unmarshal([]byte(c.Input), &in) // a cut input is shown as it is
	about := strings.TrimSpace(cmp.Or(in.Pattern, in.Name) + " " + words.Some(c.Paths, 4))
	return cmp.Or(c.Command, about, in.Description, in.Query, in.URL, in.Goal, strings.TrimPrefix(c.Input, "{}"))
}

// headline says what a change did, as in "api.go +2 -1".
func (c *Change) headline() string {
	added, removed := c.Lines()
	switch {
	case c.Deleted:
		return c.Path + " (deleted)"
	case c.Omitted != "":
		return c.Path + " (" + string(c.Omitted) + ")"
	case c.Created:
		return fmt.Sprintf("%s +%d (new)", c.Path, added)
	}
	return fmt.Sprintf("%s +%d -%d", c.Path, added, removed)
}

var authorWords = map[Author]string{ByOther: "by someone else", ByGit: "by git", Earlier: "not committed"}

// kindWords name the kinds of record that the user is shown by name.
var kindWords = map[Kind]string{
	Prompt: "prompt", TurnStop: "stop", AgentStop: "stop", SessionEnd: "end", SessionStart: "start", TaskDone: "task done",
	Mend: "corrected", Full: "full", MissedEdit: "missed", Loop: "loop", Silenced: "silenced", Guide: "guide",
	VerifyPassed: "verified", VerifyFailed: "not passing", Unverified: "not verified",
}

var verdictWords = map[Verdict]string{Deny: "denied", Ask: "asked", Hold: "held"}

// IsRequest reports whether a record is of something that squiggle answered.
func (r Record) IsRequest() bool {
	switch r.Kind {
	case SessionStart, Prompt, TaskDone, BeforeCall, AfterCall, AfterBatch, AgentStop, TurnStop, SessionEnd, Tool, Mend:
		return true
	}
	return false
}

// description is the text of a record that is not of a call, a change or a squiggle.
func (r Record) description() string {
	switch {
	case r.Kind == Full:
		return fmt.Sprintf("the trace reached its limit of %d MiB, and the rest was not recorded", maxTrace>>20)
	case r.Base != nil && r.Base.Commit != "":
		return r.Root + " at commit " + r.Base.Commit[:min(12, len(r.Base.Commit))]
	case r.Base != nil:
		return r.Root
	case r.Name != "" && r.Text != "":
		return r.Name + ": " + r.Text
	}
	return cmp.Or(r.Name, r.Text, r.Start)
}

// formatDuration gives a duration to about three digits.
func formatDuration(d time.Duration) string {
	for _, unit := range []time.Duration{time.Second, 100 * time.Millisecond, time.Millisecond} {
		if d >= 10*unit {
			return d.Round(unit).String()
		}
	}
	return d.Round(100 * time.Microsecond).String()
}

// shortID is enough of an id to name a session or an agent.
func shortID(id string) string {
	id = oneLine(id, 80)
	if runes := []rune(id); len(runes) > 16 {
		return string(runes[:13])
	}
	return id
}

// Gaps says what could not be read of the file, or nothing.
func (t *Trace) Gaps() string {
	var gaps []string
	if t.Damaged > 0 {
		gaps = append(gaps, words.Count(t.Damaged, "damaged line"))
	}
	if t.Newer > 0 {
		gaps = append(gaps, words.Count(t.Newer, "record")+" of a newer squiggle")
	}
	if gaps == nil {
		return ""
	}
	return "left out: " + strings.Join(gaps, " and ")
}

// encoded gives the JSON of a value that is made of strings and numbers. It escapes <, so that nothing in it can end an element.
func encoded[T any](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}
