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
	t, found := tally{tools: map[string]string{}}, -1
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
	t.Host, t.Steps, t.MissedEdits, t.Answered = forms[found].host, &t.steps, &t.missed, t.Answered || t.steps > 0
	if t.tokens > 0 { // a host whose provider gives no usage says 0
		t.Tokens = &t.tokens
	}
	return t.Run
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
