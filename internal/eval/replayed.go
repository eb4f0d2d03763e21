package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/config"
	"squiggle/internal/lazy"
	"squiggle/internal/message"
	"squiggle/internal/trace"
	"squiggle/internal/words"
)

var durations = lazy.Regexp(`\b((\d+m)?\d+(\.\d+)?(ms|s)|\d+ (second|minute|hour|day)s?)\b`)

// feedback gives a record's reply as lines to compare.
// It leaves out what a replay cannot repeat: lengths of time, whether a path is absolute, and news of other agents.
func feedback(r trace.Record) (text string) {
	if r.Kind != trace.Tool {
		aboutOthers := func(m message.Message) bool { return m.Code == message.OtherAgent }
		r.Told = slices.DeleteFunc(slices.Clone(r.Messages.Told), aboutOthers).Render()
	}
	if r.Verdict != "" && r.Verdict != trace.Allow {
		text = strings.TrimSpace("["+string(r.Verdict)+"] "+r.Reason) + "\n"
	}
	if told := strings.TrimSpace(r.Told); told != "" {
		text += told + "\n"
	}
	if r.User != "" {
		text += "[to the user] " + r.User + "\n"
	}
	return durations().ReplaceAllString(strings.ReplaceAll(text, r.Root+string(filepath.Separator), ""), "[time]")
}

// Replayed is a session with today's feedback.
type Replayed struct {
	trace   *trace.Trace
	now     map[int]trace.Record // with today's replies, by index
	skipped int                  // answers that could not be compared
	notes   []string
}

func (r *Replayed) note(text string) {
	text = words.Line(config.Visible(text), 300)
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// differing gives the records whose feedback is not the same today.
func (r *Replayed) differing() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.now)), func(i int) bool {
		return feedback(r.trace.Records[i]) == feedback(r.now[i])
	})
}

// Differs reports whether any feedback does.
func (r *Replayed) Differs() bool { return len(r.differing()) > 0 }

// Text shows each answer that differs, under its step, and ends with a count.
func (r *Replayed) Text() string {
	var b strings.Builder
	differing, steps, late := r.differing(), r.trace.Steps(), false
	for _, i := range differing {
		record := r.trace.Records[i]
		fmt.Fprintln(&b, heading(record, i, steps))
		hunks := string(diff.Diff("", []byte(feedback(record)), "", []byte(feedback(r.now[i]))))
		for line := range strings.Lines(hunks[strings.Index(hunks, "@@"):]) {
			if line[0] != '@' {
				fmt.Fprintf(&b, "  %c %s\n", line[0], config.Visible(strings.ReplaceAll(line[1:len(line)-1], "\t", "    ")))
			}
		}
		fmt.Fprintln(&b)
		late = late || record.Messages.Has(message.Pending)
	}
	const mostNotes = 10
	for _, note := range r.notes[:min(len(r.notes), mostNotes)] {
		fmt.Fprintln(&b, "note:", note)
	}
	if more := len(r.notes) - mostNotes; more > 0 {
		fmt.Fprintln(&b, "note: not shown:", words.Count(more, "more note"))
	}
	if r.skipped > 0 {
		fmt.Fprintf(&b, "note: not compared: %s that depended on something which is not replayed\n", words.Count(r.skipped, "answer"))
	}
	if late {
		fmt.Fprintln(&b, "note: a checker was late in the session, and a replay waits for it")
	}
	if len(differing) == 0 {
		return b.String() + fmt.Sprintf("the feedback is the same in %s\n", words.Count(len(r.now), "answer"))
	}
	return b.String() + fmt.Sprintf("the feedback differs in %d of %s (- recorded, + today)\n", len(differing),
		words.Count(len(r.now), "answer"))
}

// heading names a record by the step that `squiggle trace show` has it under.
func heading(r trace.Record, index int, steps []*trace.Step) string {
	var last *trace.Step
	for _, step := range steps {
		if step.First <= index && (len(r.Calls) == 0 || step.ID == r.Calls[len(r.Calls)-1].ID) {
			last = step
		}
	}
	when := "after"
	switch {
	case last == nil:
		return string(r.Kind)
	case len(r.Calls) == 0:
		return fmt.Sprintf("%s, after step %d", r.Kind, last.Number)
	case r.Kind == trace.BeforeCall:
		when = "before"
	}
	subject := cmp.Or(last.Command, words.Some(last.Paths, 3))
	return config.Visible(words.Line(fmt.Sprintf("%s step %d: %s %s", when, last.Number, last.Tool, subject), 120))
}

// WriteTrace writes what a later replay needs: the session's events and changes, with today's feedback.
// The records of squiggles and remarks, which are the old feedback's, are left out.
func (r *Replayed) WriteTrace(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for i, record := range r.trace.Records {
		if now, ok := r.now[i]; ok {
			record = now
		}
		if isPlayed(record) || record.Base != nil || record.Change != nil || record.Kind == trace.Full {
			if err := encoder.Encode(record); err != nil {
				return err
			}
		}
	}
	return nil
}
