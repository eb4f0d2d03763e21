package eval

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"squiggle/internal/eval/paired"
	"squiggle/internal/words"
)

// A measure is one figure of a trial.
type measure struct {
	// name is for --fail-on and JSON, and title for people.
	name, title string
	// of gives nil where the figure is not known.
	of func(Result) *float64
	// rate is set if the figure is 1 for success and 0 for failure. Of all others, less is better.
	rate bool
}

var measures = []measure{
	{"solved", "solved", func(r Result) *float64 {
		if r.Outcome == Solved {
			return new(1.0)
		}
		return new(0.0)
	}, true},
	{"errors", "errors left", func(r Result) *float64 { return figure(r.ErrorsLeft) }, false},
	{"missed", "missed edits", func(r Result) *float64 { return figure(r.MissedEdits) }, false},
	{"steps", "steps", func(r Result) *float64 { return figure(r.Steps) }, false},
	{"tokens", "tokens", func(r Result) *float64 { return figure(r.Tokens) }, false},
	{"time", "seconds", func(r Result) *float64 { return &r.Seconds }, false},
}

// MeasureNames are the names by which a user picks measures.
func MeasureNames() (names []string) {
	for _, m := range measures {
		names = append(names, m.name)
	}
	return names
}

func figure(count *int) *float64 {
	if count == nil {
		return nil
	}
	return new(float64(*count))
}

// show gives about three digits of a mean, or with a sign of a difference.
func (m measure) show(value float64, signed bool) string {
	sign := ""
	if signed && value > 0 {
		sign = "+"
	}
	switch size := math.Abs(value); {
	case m.rate:
		return fmt.Sprintf("%s%.0f%%", sign, 100*value)
	case size >= 1e6:
		return fmt.Sprintf("%s%.2fM", sign, value/1e6)
	case size >= 1e4:
		return fmt.Sprintf("%s%.1fk", sign, value/1e3)
	case size >= 100 || value == math.Trunc(value):
		return fmt.Sprintf("%s%.0f", sign, value)
	case size >= 10:
		return fmt.Sprintf("%s%.1f", sign, value)
	}
	return fmt.Sprintf("%s%.2f", sign, value)
}

// A Report is the form of comparisons for scripts.
type Report struct {
	Version     int          `json:"version"`
	Comparisons []Comparison `json:"comparisons"`
}

// Text gives each comparison as tables, with the conclusion last. With byTask, each task gets a table with intervals.
func (r Report) Text(byTask bool) string {
	var texts []string
	for _, c := range r.Comparisons {
		texts = append(texts, c.text(byTask))
	}
	return strings.Join(texts, "\n")
}

func (c Comparison) text(byTask bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s against %s: %s, %s of trials\n\n", c.Arm, c.Base, words.Count(len(c.Tasks), "task"), words.Count(c.Pairs, "pair"))
	if byTask {
		for _, t := range c.Tasks {
			c.writeIntervals(&b, t.Task, t.Measures)
		}
	} else {
		c.writeMeans(&b)
	}
	c.writeIntervals(&b, "overall", c.Overall)
	for _, note := range c.Notes {
		fmt.Fprintln(&b, "note:", note)
	}
	if c.Pairs < paired.Enough {
		fmt.Fprintf(&b, "note: no difference can be clear with fewer than %d pairs\n", paired.Enough)
	}
	return b.String() + c.conclusion()
}

func (c Comparison) conclusion() (text string) {
	for _, verdict := range []Verdict{Better, Worse} {
		var titles []string
		for i, d := range c.Overall {
			if d.Verdict == verdict {
				titles = append(titles, measures[i].title)
			}
		}
		if len(titles) > 0 {
			text += fmt.Sprintf("%s is clearly %s in: %s\n", c.Arm, verdict, strings.Join(titles, ", "))
		}
	}
	for _, regression := range c.Regressions {
		text += "regression: " + regression + "\n"
	}
	if text == "" {
		return string(Unclear) + "\n"
	}
	return text
}

func writeTable(w io.Writer, rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // it writes to memory
	fmt.Fprintln(w)
}

func (c Comparison) writeMeans(w io.Writer) {
	rows := [][]string{{"task"}}
	for _, m := range measures {
		rows[0] = append(rows[0], m.title)
	}
	for _, t := range c.Tasks {
		row := []string{t.Task}
		for i, d := range t.Measures {
			row = append(row, d.fromTo(measures[i]))
		}
		rows = append(rows, row)
	}
	writeTable(w, rows)
}

func (c Comparison) writeIntervals(w io.Writer, title string, list []Difference) {
	rows := [][]string{{title, c.Base, c.Arm, "change", "95% interval", "pairs", "verdict"}}
	for i, d := range list {
		m, row := measures[i], []string{measures[i].title, "-", "-", "-", "-", fmt.Sprint(d.Pairs), string(d.Verdict)}
		if d.Pairs > 0 {
			row[1], row[2], row[3] = m.show(*d.Base, false), m.show(*d.Arm, false), m.show(*d.Change, true)
		}
		if d.Low != nil {
			row[4] = m.show(*d.Low, true) + " to " + m.show(*d.High, true)
		}
		rows = append(rows, row)
	}
	writeTable(w, rows)
}

func (d Difference) fromTo(m measure) string {
	if d.Pairs == 0 {
		return string(NotKnown)
	}
	return m.show(*d.Base, false) + " → " + m.show(*d.Arm, false)
}
