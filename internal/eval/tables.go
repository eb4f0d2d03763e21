package eval

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"squiggle/internal/eval/paired"
	"squiggle/internal/words"
)

// A Report is the form of comparisons for scripts.
type Report struct {
	Version     int          `json:"version"`
	Comparisons []Comparison `json:"comparisons"`
}

// Text gives a comparison as tables, with the conclusion last. With byTask, each task gets a table with intervals.
func (c Comparison) Text(byTask bool) string {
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
