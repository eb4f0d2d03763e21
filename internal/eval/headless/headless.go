// Package headless reads what a host prints when it runs without a user: Claude Code's
// and Gemini CLI's stream-json, and Codex's --json. It needs nothing of squiggle to have run.
package headless

import (
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/host"
)

// A Run is what a host said of one run. A nil count is one that it did not give.
type Run struct {
	// Host is "claude", "codex" or "gemini", or empty if the output is in none of their forms.
	Host string
	// Steps counts tool calls, a subagent's included.
	Steps *int
	// MissedEdits counts the host's own edits whose text was not found, or was found more than once.
	MissedEdits *int
	// EditFileFailed is set if a call of squiggle's edit_file failed. Only a trace says whether it missed.
	EditFileFailed bool
	// Tokens counts input, cached or not, and output.
	Tokens *int
	// Answered is set if the model was heard from, and Ended if the host gave its closing line.
	Answered, Ended bool
	// Failure is the host's word for why it could not go on, such as a missing login.
	Failure string
}

// A tally is a Run that is being read.
type tally struct {
	Run
	steps, missed, tokens int
	tools                 map[string]string // by the id of a call
}

// A form is one host's output.
type form struct {
	host *host.Host
	line func(*tally, []byte)
	// missLog, if set, is what its standard error says of each edit that missed, which the JSON leaves out.
	missLog string
}

// forms go by the type of the line that opens them.
var forms = map[string]form{
	"system":         {&host.Claude, claudeLine, ""},
	"thread.started": {&host.Codex, codexLine, "error=apply_patch verification failed: Failed to find"},
	"init":           {&host.Gemini, geminiLine, ""},
}

// Read reads a host's standard output and error. Lines that it does not understand are passed over.
func Read(stdout, stderr string) Run {
	t, found := tally{tools: map[string]string{}}, form{}
	for line := range strings.Lines(stdout) {
		if found.host == nil {
			found = forms[decode[struct{ Type string }]([]byte(line)).Type]
		} else {
			found.line(&t, []byte(line))
		}
	}
	if found.host == nil {
		return Run{}
	}
	if n := strings.Count(stderr, found.missLog); found.missLog != "" {
		t.steps, t.missed = t.steps+n, t.missed+n
	}
	t.Host, t.Steps, t.MissedEdits, t.Answered = found.host.Name, &t.steps, &t.missed, t.Answered || t.steps > 0
	if t.tokens > 0 { // a host whose provider gives no usage says 0
		t.Tokens = &t.tokens
	}
	return t.Run
}

func decode[T any](line []byte) (value T) {
	_ = json.Unmarshal(line, &value) // a field of another type leaves the others readable
	return value
}

// call counts a tool call.
func (t *tally) call(id, tool string) {
	t.steps++
	t.tools[id] = tool
}

// misses are the ways in which Claude Code and Gemini CLI refuse an edit for its text.
var misses = []string{
	"String to replace not found", "matches of the string to replace",
	"edit_no_occurrence_found", "edit_expected_occurrence_mismatch",
}

// failed counts a call that ended in an error.
func (t *tally) failed(id, text string) {
	tool := t.tools[id]
	t.EditFileFailed = t.EditFileFailed || strings.HasSuffix(tool, "edit_file")
	isEdit := tool == "Edit" || tool == "MultiEdit" || tool == "replace"
	if isEdit && slices.ContainsFunc(misses, func(miss string) bool { return strings.Contains(text, miss) }) {
		t.missed++
	}
}
