package e2e

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

func newGeminiWorld(t *testing.T, files map[string]string) *world {
	w := newWorld(t, files)
	settings, _ := json.Marshal(args{
		"hooks":      wiredByHand("squiggle-hook --host gemini", "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd"),
		"mcpServers": args{"squiggle": args{"command": "squiggle", "args": []string{"serve"}}},
	})
	testenv.Write(t, w.home(), map[string]string{".gemini/settings.json": string(settings)})
	return w
}

func geminiReplace(path, old, now string) turn {
	input := change(path, old, now)
	input["instruction"] = "change it"
	return use("replace", input)
}

func geminiShell(command string) turn { return use("run_shell_command", args{"command": command}) }

func TestAPromptThatBeginsWithOurNameIsAPrompt(t *testing.T) {
	w := newWorld(t, shop)
	gemini := func(event, prompt string) (reply struct{ Decision, Reason string }) {
		cmd := w.Command(w.Hook[0], "--host", "gemini")
		cmd.Stdin = bytes.NewReader(fakehost.Encode(args{"session_id": w.Session, "cwd": w.Cwd, "timestamp": "t", "hook_event_name": event, "prompt": prompt}))
		out, err := cmd.Output()
		w.must(err)
		_ = json.Unmarshal(out, &reply) // silence decides nothing
		return reply
	}
	w.widen()
	hold := gemini("AfterAgent", "")
	heard{t, hold.Reason}.says("not done yet")
	gemini("BeforeAgent", hold.Reason)
	gemini("BeforeAgent", "squiggle: why was that held?")
	w.squiggle(0, "daemon", "stop")
	if prompts := w.squiggle(0, "trace", "show", "--json").says("why was that held?").text; strings.Count(prompts, `"prompt"`) != 1 {
		t.Errorf("the reason for the hold was taken for a prompt:\n%s", prompts)
	}
}

func TestGemini(t *testing.T) {
	w := newGeminiWorld(t, shop)
	w.person("echo uncommitted >> README.md")
	edit := change("web/web.go", `"1"`, "1")
	edit["wait_for_previous"] = true
	var seen []string
	w.follow([]hostStep{
		{geminiReplace("store/store.go", "finds a name", "finds an id's name"), []string{"Successfully", "!squiggle:"}},
		{geminiReplace("store/store.go", "\treturn strings.ToTitleCase(key)", "\treturn id"), []string{"Could not find", "store/store.go:7", "has `strings.ToUpper(id)`"}},
		{geminiReplace("store/store.go", "Lookup", "Find"), []string{"found 2", "store/store.go:5", "store/store.go:6", "!replace_all"}},
		{geminiReplace("store/store.go", "(id string)", "(id string, limit int)"), []string{"Successfully", "2 new errors", "api/api.go:6", "web/web.go:5", "!old.go"}},
		{geminiShell(`sed -i 's/Lookup("title")/Lookup("title", "1")/' web/web.go; exit 3`), []string{"Exit Code: 3", "1 new error", "web/web.go:5"}},
		{use("mcp_squiggle_edit_file", edit), []string{"edited web/web.go:5", "1 fixed, 1 still open: api/api.go:6"}},
		{geminiShell("git reset --hard"), []string{"would discard", "ask the user", "!HEAD is now"}},
		{nil, []string{"not done yet", "api/api.go:6"}},
	}, recording(w.gemini, &seen), "--approval-mode", "yolo").says(`"mcp_squiggle_edit_file"`, "!squiggle: ")
	heard{t, seen[6]}.once("1 fixed")
	w.read("store/store.go").says("limit int")
}

func TestGeminiGuidesLimitsAndCompaction(t *testing.T) {
	w := newGeminiWorld(t, guidedShop)
	w.follow([]hostStep{
		{geminiReplace("web/web.go", `"title"`, "1"), []string{"1 new error", "Titles are short"}},
		{geminiShell(quietFailure), []string{"!squiggle:"}},
		{geminiShell(quietFailure), []string{"!squiggle:"}},
		{geminiShell(quietFailure), []string{"3 times"}},
		{nil, []string{"not done yet"}}, // and a second prompt, without which there is nothing to summarise
		{geminiShell(fillsContext), []string{"!squiggle:"}},
		{geminiShell("echo after"), []string{"web/web.go:5"}},
		{geminiShell("echo later"), []string{"!squiggle:"}},
	}, w.gemini, "--approval-mode", "yolo")
	w.squiggle(0, "eval", "replay").says("the feedback is the same")
}
