package command

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/words"
	"squiggle/lint"
)

// A build is what cargo said: a message for each crate that compiled, and for each diagnostic.
type build []cargoMessage

type cargoMessage struct {
	Reason string
	Target struct {
		Name    string
		Kind    []string
		SrcPath string `json:"src_path"`
	}
	Filenames []string
	Features  []string
	Cfgs      []string // from a build script
	Message   rustcMessage
}

type rustcMessage struct {
	Message, Level string
	Code           struct{ Code string }
	Spans          []rustcSpan
	Children       []rustcMessage
}

type rustcSpan struct {
	File      string `json:"file_name"`
	Line      int    `json:"line_start"`
	Col       int    `json:"column_start"`
	Primary   bool   `json:"is_primary"`
	Label     string
	Suggested *string `json:"suggested_replacement"`
	Certainty string  `json:"suggestion_applicability"`
	Text      []struct {
		Text string
		From int `json:"highlight_start"`
		To   int `json:"highlight_end"`
	}
	Expansion *struct{ Span rustcSpan }
}

var (
	rustErrorCode = lazy.Regexp(`^E\d{4}$`)
	// rustSyntax matches the parser's errors, which have no code.
	rustSyntax = lazy.Regexp(`^(expected |unexpected |unterminated |unknown start of token|mismatched closing delimiter|` +
		`this file contains an unclosed delimiter)`)
	// rustLate matches the errors that are looked for only in a function whose types are right: of borrows, patterns and safety.
	rustLate   = lazy.Regexp(`^(E0(00[45]|133|373|38[1-4]|499|50\d|510|515|521|59[467]|71[36])$|lifetime may not live long enough)`)
	rustUnused = []string{"unused_imports", "unused_variables", "unused_mut", "unused_macros", "dead_code"}
)

// parseCargo passes over other lines, since macros can print.
func parseCargo(text []byte) (b build) {
	for line := range bytes.Lines(text) {
		var m cargoMessage
		if json.Unmarshal(line, &m) == nil {
			b = append(b, m)
		}
	}
	return b
}

// errors lists the messages that failed a crate.
func (b build) errors() build {
	return slices.DeleteFunc(slices.Clone(b), func(m cargoMessage) bool { return !strings.HasPrefix(m.Message.Level, "error") })
}

// needsNightly is the code of an unstable feature on a stable toolchain.
const needsNightly = "E0554"

// isNightlyBench tells the error of a benchmark that is only ever built with another toolchain than the rest of its project.
func (m cargoMessage) isNightlyBench() bool {
	return m.Message.Code.Code == needsNightly && slices.Contains(m.Target.Kind, "bench")
}

// A resolver finds the workspace's file for a path that a tool printed.
type resolver func(printed string) (name string, ok bool)

// findings lists each diagnostic once, although a file is compiled for its crate and again for its tests.
func (b build) findings(resolve resolver) (list []finding) {
	seen := map[finding]bool{}
	for _, m := range b {
		if f, ok := m.Message.finding(resolve); ok && !seen[f] && !m.isNightlyBench() {
			seen[f], list = true, append(list, f)
		}
	}
	return list
}

func (m rustcMessage) finding(resolve resolver) (finding, bool) {
	i := slices.IndexFunc(m.Spans, func(s rustcSpan) bool { return s.Primary })
	if i < 0 || m.Level != "error" && m.Level != "warning" {
		return finding{}, false
	}
	at, ok := m.Spans[i].callSite(resolve)
	f := finding{unit: inRunes, Diagnostic: lint.Diagnostic{
		Path: at.File, Line: at.Line, Col: at.Col, Kind: m.kind(), Code: m.Code.Code, Message: m.Message,
		Unused: slices.Contains(rustUnused, m.Code.Code),
	}}
	f.Help, f.Fix = m.help(at.File)
	if label := m.Spans[i].Label; label != "" && f.Kind == lint.Type {
		f.Message += ": " + label
	}
	f.late = f.Kind == lint.Type && (rustLate().MatchString(f.Code) || rustLate().MatchString(f.Message))
	return f, ok
}

// callSite gives the outermost macro call that led to a span, among those in the workspace, or else the span.
func (s rustcSpan) callSite(resolve resolver) (rustcSpan, bool) {
	if s.Expansion != nil {
		if call, ok := s.Expansion.Span.callSite(resolve); ok {
			return call, true
		}
	}
	_, ok := resolve(s.File)
	return s, ok
}

func (m rustcMessage) kind() lint.Kind {
	switch code := m.Code.Code; {
	case m.Level == "warning" || code != "" && !rustErrorCode().MatchString(code):
		return lint.Lint
	case code == "" && rustSyntax().MatchString(m.Message) || slices.Contains([]string{"E0758", "E0762", "E0765"}, code):
		return lint.Syntax
	}
	return lint.Type
}

// rustSure matches the suggestions that rustc does not vouch for, but that are right when it has only one.
var rustSure = lazy.Regexp(`^consider importing this|is implemented but not in scope; perhaps you want to import it`)

// help gives the first advice that is whole without a picture of the source, and its edit if that is sure and in the same file.
func (m rustcMessage) help(file string) (string, lint.Edit) {
	for _, child := range m.Children {
		if child.Level != "help" || strings.Contains(child.Message, "https://") || strings.Contains(child.Message, "#[allow(") {
			continue
		}
		if len(child.Spans) == 0 {
			return child.Message, lint.Edit{}
		}
		span := child.Spans[0]
		if len(child.Spans) > 1 || span.Suggested == nil || strings.TrimSpace(*span.Suggested) == "" {
			continue
		}
		edit, whole := span.edit()
		slip := strings.Contains(child.Message, "similar name") && words.Distance(edit.Old, edit.New) == 1 && len(edit.Old) >= 4
		if span.Certainty != "MachineApplicable" && !slip && !rustSure().MatchString(child.Message) {
			continue
		}
		if !whole || span.File != file {
			edit = lint.Edit{}
		}
		return child.Message + ": `" + strings.TrimSpace(*span.Suggested) + "`", edit
	}
	return "", lint.Edit{}
}

// edit reports false for a suggestion that replaces several lines.
func (s rustcSpan) edit() (lint.Edit, bool) {
	if len(s.Text) != 1 { // a place at the start of a file has no text
		return lint.Edit{Line: 1, Col: 1, New: *s.Suggested}, len(s.Text) == 0 && s.Line == 1 && s.Col == 1
	}
	line := []rune(s.Text[0].Text)
	to := min(max(s.Text[0].To-1, 0), len(line))
	from := min(max(s.Text[0].From-1, 0), to)
	return lint.Edit{Line: s.Line, Col: len(string(line[:from])) + 1, Old: string(line[from:to]), New: *s.Suggested}, true
}
