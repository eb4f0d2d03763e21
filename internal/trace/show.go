package trace

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"squiggle/internal/words"
)

// A Printer writes a trace for a terminal, as far as it has been read. No text of the trace can act on the terminal.
type Printer struct {
	Out io.Writer
	// Full adds diffs, inputs and outputs, and cuts nothing. JSON gives the records instead, one a line.
	Full, JSON bool

	w     *bufio.Writer
	next  int    // the first record that is not printed yet
	clock string // the time last shown
	day   string
}

// Print writes the records that it has not written yet.
func (p *Printer) Print(t *Trace) error {
	p.w = bufio.NewWriter(p.Out)
	if p.next == 0 && !p.JSON && len(t.Records) > 0 {
		fmt.Fprintln(p.w, strings.TrimSpace("session "+oneLine(t.Session, 200)+"  "+oneLine(t.Host, 40)))
	}
	view := timelineOf(t)
	for ; p.next < len(t.Records); p.next++ {
		if !p.JSON {
			p.record(view, p.next)
		} else if err := WriteJSON(p.w, t.Records[p.next]); err != nil {
			return err
		}
	}
	return p.w.Flush()
}

// WriteJSON writes a value as one line that is safe for a terminal.
func WriteJSON[T any](out io.Writer, value T) error {
	return json.NewEncoder(words.NewTerminalWriter(out)).Encode(value) // it holds nothing back after a line end
}

// Finish writes the squiggles that are still open, and the session's figures.
func (p *Printer) Finish(t *Trace) error {
	if p.JSON {
		return nil
	}
	fmt.Fprintln(p.w)
	for _, life := range t.Lifetimes() {
		if life.Fixed < 0 {
			fmt.Fprintln(p.w, "still open:", oneLine(life.Place()+": "+life.Message, 400))
		}
	}
	for _, gap := range t.NotChecked() {
		fmt.Fprintln(p.w, "not checked:", oneLine(gap.Path+" ("+gap.Reason+")", 400))
	}
	s := t.Summary()
	fmt.Fprintf(p.w, "%s in %s; %s caught, %d fixed; squiggle added %s and %s\n",
		words.Count(s.Steps, "step"), formatDuration(s.Ended.Sub(s.Began)), words.Count(s.Caught, "error"), s.Fixed,
		formatDuration(s.Spent), words.Count(s.Chars, "character"))
	return p.w.Flush()
}

// The lines that are shown of a text, unless Full is set.
const (
	allLines   = 0
	fewLines   = 4
	widestLine = 200
)

func (p *Printer) record(s *timeline, index int) {
	r := s.Records[index]
	say := func(label, text string, most int) { p.entry(r, label, text, most) }
	for _, step := range s.begins[index] {
		say(fmt.Sprintf("%d %s", step.Number, oneLine(step.Tool, 60)), step.subject(), fewLines)
		if p.Full && step.Input != "" && step.Command == "" {
			say("  input", step.Input, allLines)
		}
	}
	for _, step := range s.ends[index] {
		label := "  output"
		if step.Failed {
			label = "  failed"
		}
		if step.Failed || p.Full && step.Output != "" {
			say(label, s.ofStep(step, index)+step.Output, fewLines)
		}
	}
	switch {
	case r.Base != nil:
		say("workspace", r.description(), allLines)
	case r.Change != nil && (p.Full || r.Change.By != Earlier):
		say("  changed", strings.TrimSuffix(r.Change.headline()+", "+authorWords[r.Change.By], ", "), fewLines)
		if p.Full && r.Change.Diff != "" {
			say("", r.Change.Diff, allLines)
		}
	case r.Kind == Fixed && s.fixes[index] != nil:
		say("  fixed", r.Squiggle.Place()+", after "+words.Count(s.fixes[index].Steps, "step"), fewLines)
	case r.Kind == Opened && p.Full:
		say("  opened", r.Squiggle.Place()+": "+r.Squiggle.Message, allLines)
	case r.Kind == Mend && !r.Mended, r.Away, kindWords[r.Kind] == "":
	case r.IsRequest() && r.Kind != Mend:
		say(kindWords[r.Kind], r.description(), fewLines)
	default:
		say("  "+kindWords[r.Kind], r.description(), fewLines)
	}
	if r.Reason != "" {
		say("  "+cmp.Or(verdictWords[r.Verdict], "reason"), r.Reason, allLines)
	}
	if r.Kind == Tool && r.Told != "" {
		say("  result", r.Told, fewLines)
	} else if r.Told != "" {
		say("  "+cmp.Or(map[Verdict]string{Hold: "held"}[r.Verdict], "told"), r.Told, allLines)
	}
	if r.User != "" {
		say("  told you", r.User, allLines)
	}
}

// entry writes a labelled text. Its later lines are indented, so that none can pass for an entry.
func (p *Printer) entry(r Record, label, text string, most int) {
	if day := r.Time.Local().Format(time.DateOnly); day != p.day {
		p.day = day
		fmt.Fprintln(p.w, day)
	}
	clock := r.Time.Local().Format(time.TimeOnly)
	if clock == p.clock && (label == "" || label[0] == ' ') {
		clock = ""
	} else {
		p.clock = clock
	}
	if r.Agent != "" && label != "" {
		text = "[" + shortID(r.Agent) + "] " + text
	}
	lines := strings.Split(strings.TrimRight(plain(text), "\n"), "\n")
	if most != allLines && !p.Full {
		if len(lines) > most+1 {
			lines = append(lines[:most], fmt.Sprintf("(%d more lines; --full shows them)", len(lines)-most))
		}
		for i, line := range lines {
			if len(line) > widestLine+40 {
				lines[i] = fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(line[:widestLine], ""), len(line)-widestLine)
			}
		}
	}
	for _, line := range lines {
		fmt.Fprintln(p.w, strings.TrimRight(fmt.Sprintf("%-8s  %-14s %s", clock, label, line), " "))
		clock, label = "", ""
	}
}

// Follow prints a trace as it grows, until its session or ctx ends.
func (p *Printer) Follow(ctx context.Context, path string) (*Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	t, in, partial := new(Trace), bufio.NewReader(io.LimitReader(f, readLimit)), []byte(nil)
	for {
		more, err := in.ReadBytes('\n')
		partial = append(partial, more...)
		if err == nil {
			t.Add(partial)
			partial = partial[:0]
			continue
		} else if !errors.Is(err, io.EOF) {
			return t, err
		}
		if p.w == nil || p.next < len(t.Records) {
			if err := p.Print(t); err != nil || t.over() {
				return t, err
			}
		}
		select {
		case <-ctx.Done():
			return t, nil
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// over reports whether nothing more will come, unless the session is resumed.
func (t *Trace) over() bool {
	for _, r := range slices.Backward(t.Records) {
		if r.IsRequest() || r.Kind == Full {
			return r.Kind == SessionEnd || r.Kind == Full
		}
	}
	return false
}
