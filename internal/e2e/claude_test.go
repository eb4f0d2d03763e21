package e2e

import (
	"path/filepath"
	"testing"
)

func (w *world) claudeWithPlugin(lanes map[string][]turn, arguments ...string) hostRun {
	w.t.Helper()
	plugin, _ := filepath.Abs("../..")
	return w.claude(lanes, append([]string{"-p", "go on", "--plugin-dir", plugin, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"}, arguments...)...)
}

func TestClaudeCode(t *testing.T) {
	w := newWorld(t, shop)
	store := filepath.Join(w.root, "store/store.go")
	steps := []hostStep{
		{use("Read", args{"file_path": store}), []string{"!squiggle:"}},
		{use("Edit", change(store, "finds a name", "finds an id's name")), []string{"!squiggle:"}},
		{use("Edit", change(store, "\treturn strings.ToTitle(id)", "\treturn id")), []string{"store/store.go:7", "ToUpper", "has `strings.ToUpper(id)`"}},
		{use("Edit", change(store, "    return strings.ToUpper(id)", "    return strings.ToLower(id)")), []string{"updated successfully", "matched store/store.go:7", "!is not in"}},
		{use("Edit", change(store, "Lookup(id string)", "Lookup(id string, limit int)")), []string{"2 new errors", "api/api.go:6", "web/web.go:5", "!old.go"}},
		{use("Bash", args{"command": `sed -i 's/Lookup("title")/Lookup("title", "1")/' web/web.go`}), []string{"1 new error", "web/web.go:5", "1 fixed, 1 still open"}},
		{use("mcp__plugin_squiggle_squiggle__edit_file", change("web/web.go", `"1"`, "1")), []string{"edited web/web.go:5", "1 fixed, 1 still open: api/api.go:6"}},
		{nil, []string{"not done yet", "api/api.go:6"}},
	}
	// The script never fixes the last error, and is let go at its second stop.
	w.follow(steps, w.claudeWithPlugin).
		says(`"mcp__plugin_squiggle_squiggle__edit_file"`, `"mcp__plugin_squiggle_squiggle__search_code"`, "squiggle:squiggles", "!squiggle: ")
	w.squiggle(0, "eval", "replay").says("the feedback is the same")
}

func TestClaudeCodeSubagent(t *testing.T) {
	w := newWorld(t, shop)
	seen := w.claudeWithPlugin(map[string][]turn{
		"":       {use("Agent", args{"description": "rename", "prompt": "LANE-B", "subagent_type": "general-purpose", "run_in_background": false})},
		"LANE-B": {use("Bash", args{"command": "sed -i 's/func Lookup/func Find/' store/store.go"})},
	}).Seen
	if len(seen["LANE-B"]) != 2 || len(seen[""]) != 3 {
		t.Fatalf("the models were asked %d and %d times", len(seen[""]), len(seen["LANE-B"]))
	}
	heard{t, seen["LANE-B"][1]}.says("2 new errors", "api/api.go:6")
	heard{t, seen[""][1]}.says("2 new errors", "api/api.go:6")
	heard{t, seen[""][2]}.says("not done yet")
}

func TestClaudeCodeValidatesThePlugin(t *testing.T) {
	w := newPlainWorld(t, nil)
	plugin, _ := filepath.Abs("../..")
	heard{t, w.claude(nil, "plugin", "validate", "--strict", plugin).Output}.says("passed")
}
