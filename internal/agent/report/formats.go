package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"squiggle/internal/linemap"
	"squiggle/internal/message"
	"squiggle/lint"
)

// A Result is that of a check which was asked for.
type Result struct {
	Findings []lint.Finding
	Skipped  []lint.Skip
	Notes    []string
	// Tree is what was checked.
	Tree lint.Tree
}

// WriteLines writes a finding on each line, in the form that editors and CI services recognise.
func (r Result) WriteLines(w io.Writer, s Style, kind string) error {
	var lines []string
	for _, f := range sorted(r.Findings) {
		lines = append(lines, s.at(f.Path, f.Line, f.Col)+": "+s.message(f))
	}
	if len(r.Findings) > 0 {
		lines = append(lines, message.Prefix+tally(r.Findings, kind))
	}
	text := join(append(lines, s.Notices(r.Skipped, r.Notes).Render())...)
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(w, text)
	return err
}

// WriteJSON writes version 1 of our own format.
func (r Result) WriteJSON(w io.Writer) error {
	type finding struct {
		lint.Diagnostic
		Severity string `json:"severity"`
		MayBeOld bool   `json:"mayBeOld,omitempty"`
	}
	type skip struct {
		Path   string `json:"path"`
		Reason string `json:"reason"`
	}
	out := struct {
		Version    int       `json:"version"`
		Findings   []finding `json:"findings"`
		NotChecked []skip    `json:"notChecked"`
		Notes      []string  `json:"notes,omitempty"`
	}{1, []finding{}, []skip{}, r.Notes}
	for _, f := range sorted(r.Findings) {
		f.Help = cmp.Or(f.Advice, f.Help)
		out.Findings = append(out.Findings, finding{f.Diagnostic, severity(f.Kind), f.Doubtful})
	}
	for _, s := range r.Skipped {
		out.NotChecked = append(out.NotChecked, skip{s.Path, s.Reason})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// The parts of SARIF 2.1.0 that we write.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifRule struct {
		ID string `json:"id"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	sarifResult struct {
		RuleID  string `json:"ruleId,omitempty"`
		Level   string `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn,omitempty"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
)

// WriteSARIF writes SARIF 2.1.0, with paths relative to the workspace.
func (r Result) WriteSARIF(w io.Writer, version string) error {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	run.Invocations = []sarifInvocation{{Successful: len(r.Skipped) == 0}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "squiggle", version, []sarifRule{}
	for _, f := range sorted(r.Findings) {
		result := newSarifResult(severity(f.Kind), strings.TrimSpace(f.Message+" "+f.Build), f.Path)
		result.RuleID = f.Checker + "/" + f.Code
		if f.Line > 0 {
			region := &result.Locations[0].Physical.Region
			region.Line, region.Column = f.Line, r.utf16Column(f.Diagnostic)
		}
		run.Results = append(run.Results, result)
		if !slices.Contains(driver.Rules, sarifRule{result.RuleID}) {
			driver.Rules = append(driver.Rules, sarifRule{result.RuleID})
		}
	}
	for _, s := range r.Skipped {
		notes := &run.Invocations[0].Notifications
		*notes = append(*notes, newSarifResult("warning", "not checked: "+s.Reason, s.Path))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func newSarifResult(level, text, path string) sarifResult {
	result := sarifResult{Level: level, Locations: make([]sarifLocation, 1)}
	result.Message.Text, result.Locations[0].Physical.Artifact.URI = text, (&url.URL{Path: path}).String()
	return result
}

func (r Result) utf16Column(d lint.Diagnostic) int {
	text, _ := r.Tree.Read(d.Path)
	line := linemap.At(strings.SplitN(string(text), "\n", d.Line+1), d.Line)
	if d.Col < 1 || len(line) < d.Col-1 {
		return d.Col
	}
	return len(utf16.Encode([]rune(line[:d.Col-1]))) + 1
}
