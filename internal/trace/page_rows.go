package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/words"
)

func (row *pageRow) tag(text, tone string) {
	if tag := (pageTag{text, tone}); !slices.Contains(row.Tags, tag) {
		row.Tags = append(row.Tags, tag)
	}
}

func (row *pageRow) part(form, label, text string) {
	if text != "" || form == "diff" {
		row.Parts = append(row.Parts, pagePart{form, oneLine(label, 400), strings.TrimRight(plain(text), "\n")})
	}
}

const widestTitle = 160

func (s *timeline) row(m *group) pageRow {
	row := pageRow{Time: m.start.UnixMilli(), Sort: "other"}
	if m.step != nil {
		row.ofStep(m.step)
	} else {
		row.ofEvent(s.Records[m.records[0]])
	}
	var files, added, removed, opened, fixed int
	for _, i := range m.records {
		switch r := s.Records[i]; {
		case r.Change != nil:
			more, fewer := r.Change.Lines()
			files, added, removed = files+1, added+more, removed+fewer
			row.part("diff", r.Change.headline(), r.Change.Diff)
		case r.Kind == Opened:
			opened++
		case r.Kind == Fixed:
			fixed++
		default:
			row.ofReply(r)
		}
	}
	if files > 1 || files == 1 && row.Sort == "command" {
		row.tag(words.Count(files, "file"), "")
	}
	if added+removed > 0 {
		row.tag(fmt.Sprintf("+%d −%d", added, removed), "")
	}
	if opened > 0 {
		row.tag(words.Count(opened, "new error"), bad)
	}
	if fixed > 0 {
		row.tag(strconv.Itoa(fixed)+" fixed", good)
	}
	if m.step != nil && m.step.Command == "" && files == 0 {
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(m.step.Input), "", "  ") != nil {
			indented.WriteString(m.step.Input)
		}
		row.part("text", "Input", indented.String())
	}
	return row
}

func (row *pageRow) ofStep(step *Step) {
	row.Step, row.Sort, row.Label, row.Title = step.Number, "tool", oneLine(step.Tool, 60), oneLine(step.subject(), widestTitle)
	if step.Command != "" {
		row.Sort = "command"
		row.part("text", "Command", step.Command)
	} else if step.Reach == namedFiles || step.Tool == "rename_symbol" {
		row.Sort = "edit"
	}
	row.part("text", "Output", step.Output)
	if step.Failed && !step.Missed {
		row.tag("failed", bad)
	}
	if step.Missed {
		row.tag(kindWords[MissedEdit], warn)
	}
	if step.Withheld {
		row.tag("secret file", "")
	}
}

func (row *pageRow) ofEvent(r Record) {
	row.Label, row.Title = oneLine(cmp.Or(kindWords[r.Kind], string(r.Kind)), 60), oneLine(r.description(), widestTitle)
	switch {
	case r.Kind == Prompt:
		row.Sort = "prompt"
		if row.Title != r.Text {
			row.part("text", "Prompt", r.Text)
		}
	case r.Base != nil:
		row.Label = "workspace"
	case r.Change != nil:
		row.Label, row.Title = "changed", oneLine(r.Change.Path, widestTitle)
		row.tag(cmp.Or(authorWords[r.Change.By], "by the agent"), "")
	}
}

var remarkTones = map[Kind]string{MissedEdit: warn, Loop: warn, Silenced: warn, Unverified: warn, VerifyFailed: bad, VerifyPassed: good,
	Guide: "", Mend: good}

// ofReply adds what squiggle said or noticed.
func (row *pageRow) ofReply(r Record) {
	if tone, ok := remarkTones[r.Kind]; ok && (r.Kind != Mend || r.Mended) {
		row.tag(kindWords[r.Kind], tone)
		row.part("text", kindWords[r.Kind], r.description())
	}
	if word := verdictWords[r.Verdict]; word != "" {
		row.tag(word, warn)
	}
	if r.Kind == Tool {
		row.part("text", "Result", r.Told)
	} else {
		row.part("told", "squiggle told the model", r.Told)
	}
	row.part("told", "squiggle's reason", r.Reason)
	row.part("told", "squiggle told you", r.User)
}
