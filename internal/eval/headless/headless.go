// Package headless reads what a host prints when it runs without a user: Claude Code's
// and Gemini CLI's stream-json, and Codex's --json. It needs nothing of squiggle to have run.
package headless

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// A Run is what a host said of one run. A nil count is one that it did not give.
type Run struct {
	// Host is "claude", "codex" or "gemini", or empty if the output is in none of their forms.
	Host string
	// Steps counts tool calls, a subagent's included.
	Steps *int
	// MissedEdits counts edits whose text was not found, or was found more than once.
	MissedEdits *int
	// Tokens counts input, cached or not, and output.
	Tokens *int
	// Answered is set if the model was heard from, and Ended if the host gave its closing line.
	Answered, Ended bool
	// Failure is the host's word for why it could not go on, such as a missing login.
	Failure string
}

// A tally is a Run in the making.
type tally struct {
	steps, missed, tokens int
	answered, ended       bool
	failure               string
	// edits are the ids of the calls of edit tools.
	edits map[string]bool
}

// A form is one host's output. It is told by the type of the line that opens it.
type form struct {
	host, opening string
	line          func(*tally, []byte)
	// log reads a line of standard error.
	log func(*tally, string)
}

var forms = []form{
	{host: "claude", opening: "system", line: claudeLine},
	{host: "codex", opening: "thread.started", line: codexLine, log: codexLog},
	{host: "gemini", opening: "init", line: geminiLine},
}

// Read reads a host's standard output and error. Lines that it does not understand are passed over.
func Read(stdout, stderr io.Reader) Run {
	t, found := tally{edits: map[string]bool{}}, -1
	eachLine(stdout, func(line []byte) {
		if found >= 0 {
			forms[found].line(&t, line)
			return
		}
		var opening struct{ Type string }
		if json.Unmarshal(line, &opening) == nil {
			found = slices.IndexFunc(forms, func(f form) bool { return f.opening == opening.Type })
		}
	})
	if found < 0 {
		return Run{}
	}
	if log := forms[found].log; log != nil {
		eachLine(stderr, func(line []byte) { log(&t, string(line)) })
	}
	run := Run{Host: forms[found].host, Steps: &t.steps, MissedEdits: &t.missed,
		Answered: t.answered || t.steps > 0, Ended: t.ended, Failure: t.failure}
	if t.tokens > 0 { // a host whose provider gives no usage says 0
		run.Tokens = &t.tokens
	}
	return run
}

func eachLine(in io.Reader, use func([]byte)) {
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadBytes('\n')
		use(line)
		if err != nil {
			return
		}
	}
}

// call counts a tool call.
func (t *tally) call(id, tool string) {
	t.steps++
	t.edits[id] = tool == "Edit" || tool == "MultiEdit" || tool == "replace" || strings.HasSuffix(tool, "edit_file")
}

// misses are the ways in which Claude Code, Gemini CLI and squiggle refuse an edit for its text.
// squiggle's are counted too, or an arm that edits through it would seem never to miss.
// internal/e2e/phrases_test.go holds these to what edit_file says.
var misses = []string{
	"String to replace not found", "matches of the string to replace",
	"edit_no_occurrence_found", "edit_expected_occurrence_mismatch",
	"old_string is not in", "old_string matches",
}

// failed takes note of a call that ended in an error.
func (t *tally) failed(id, text string) {
	if t.edits[id] && slices.ContainsFunc(misses, func(miss string) bool { return strings.Contains(text, miss) }) {
		t.missed++
	}
}
