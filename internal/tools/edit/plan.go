package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/internal/workspace/atomicwrite"
)

const (
	summaryPlaces = 5    // listed for one file
	summaryFiles  = 30   // listed in all
	diffBudget    = 8000 // bytes
	diffLineWidth = 400  // bytes
)

// A Plan is a set of edits that all fit. A file that they leave as it was has no Write.
type Plan struct {
	Writes []atomicwrite.Write // with no Base
	drafts []*draft            // one for each Write
}

func (p *planner) plan() (*Plan, error) {
	plan := &Plan{}
	for _, d := range p.drafts {
		after, err := d.enc.Encode([]byte(d.text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w; nothing was changed", d.name, err)
		}
		if !d.onDisk || !bytes.Equal(after, d.raw) {
			plan.Writes = append(plan.Writes, atomicwrite.Write{Path: d.real, Before: d.raw, After: after, Create: !d.onDisk})
			plan.drafts = append(plan.drafts, d)
		}
	}
	return plan, nil
}

// record notes an edit, and moves the places of earlier ones to where the splices put them.
func (d *draft) record(splices []splice, how adjustments) {
	d.replacements, d.how = d.replacements+len(splices), d.how|how
	for _, s := range splices[:min(len(splices), summaryPlaces)] {
		d.offsets = append(d.offsets, s.start)
	}
	slices.Sort(d.offsets)
	d.offsets = d.offsets[:min(len(d.offsets), summaryPlaces)]
	for i, offset := range d.offsets {
		d.offsets[i] = moved(offset, splices)
	}
}

func moved(offset int, splices []splice) int {
	shift := 0
	for _, s := range splices {
		if s.start >= offset || s.end > offset {
			return min(offset, s.start) + shift
		}
		shift += len(s.text) - (s.end - s.start)
	}
	return offset + shift
}

// Summary says in a line for each file where it changes and what was adjusted to fit.
func (p *Plan) Summary() string {
	if len(p.drafts) == 0 {
		return "nothing to change: the edits leave every file as it is"
	}
	var lines []string
	for _, d := range p.drafts[:min(len(p.drafts), summaryFiles)] {
		lines = append(lines, d.summary().Error())
	}
	if more := len(p.drafts) - summaryFiles; more > 0 {
		lines = append(lines, "and "+words.Count(more, "more file"))
	}
	return strings.Join(lines, "\n")
}

func (d *draft) summary() message.Message {
	if !d.onDisk {
		return message.New("created %s", d.name)
	}
	var places []string
	for _, offset := range d.offsets {
		places = append(places, d.place(d.flatOffset(offset)))
	}
	text := "edited " + strings.Join(slices.Compact(places), ", ")
	if d.replacements > summaryPlaces {
		text += fmt.Sprintf(" and %d more", d.replacements-summaryPlaces)
	}
	if d.replacements > 1 {
		text += fmt.Sprintf(" (%d replacements)", d.replacements)
	}
	if d.how.String() != "" {
		text += fmt.Sprintf("; %s adjusted to the file's", d.how)
	}
	m := message.Message{Text: text}
	if d.how&shallow != 0 {
		m = m.WithNote("old_string was indented less than its line in the file, so check the indentation of the new lines")
	}
	if d.how&stranded != 0 {
		m = m.WithNote("old_string left out its line's indentation, which is now added to that of the next line; check that line")
	}
	return m
}

// Diff returns the plan as a unified diff for reading: it is cut to a budget and shows no line ends.
func (p *Plan) Diff() string {
	var out strings.Builder
	cut := 0
	for _, d := range p.drafts {
		for line := range strings.Lines(d.diff()) {
			line = words.Clip(strings.TrimSuffix(line, "\n"), diffLineWidth)
			if cut > 0 || out.Len()+len(line) > diffBudget {
				cut++
				continue
			}
			out.WriteString(line + "\n")
		}
	}
	m := message.Message{Text: strings.TrimSuffix(out.String(), "\n")}
	if cut > 0 {
		m = m.WithNote("%s of diff not shown; a dry run of fewer edits shows them", words.Count(cut, "more line"))
	}
	return m.Error()
}

func (d *draft) diff() string {
	before, _, _ := decode(d.name, d.raw) // it decoded when it was opened
	oldName := d.name
	if !d.onDisk {
		oldName = "/dev/null"
	}
	text := string(diff.Diff(oldName, []byte(before.flat), d.name, []byte(d.flat)))
	if text == "" && d.onDisk {
		return d.name + ": only line ends change\n"
	}
	_, text, _ = strings.Cut(text, "\n") // the "diff" line repeats the names
	return text
}
