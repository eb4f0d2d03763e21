package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// wiredByHand is the hooks object of a host's settings, with one command for all of some events.
func wiredByHand(command, events string) args {
	hooks := args{}
	for _, event := range strings.Fields(events) {
		hooks[event] = []args{{"hooks": []args{{"type": "command", "command": command}}}}
	}
	return hooks
}

// newCodexWorld gives the server none of the variables that Codex strips, but the folder of the test's state.
func newCodexWorld(t *testing.T, files map[string]string, events string) *world {
	w := newWorld(t, files)
	hooks, _ := json.Marshal(args{"hooks": wiredByHand("squiggle-hook --host codex", events)})
	testenv.Write(t, w.home(".codex"), map[string]string{"hooks.json": string(hooks), "config.toml": `
[mcp_servers.squiggle]
command = "squiggle"
args = ["serve"]
cwd = "/"
env_vars = ["SQUIGGLE_HOME", "SQUIGGLE_WAIT"]
default_tools_approval_mode = "approve"
`})
	return w
}

const codexEvents = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStop Stop SessionEnd"

func codexShell(command string) turn { return use("exec_command", args{"cmd": command}) }

func heredoc(lines ...string) string { return "apply_patch <<'EOF'\n" + patchOf(lines...) + "EOF" }

// once checks that a text was not told twice.
func (h heard) once(text string) {
	h.t.Helper()
	if n := strings.Count(h.text, text); n != 1 {
		h.t.Fatalf("%q was said %d times:\n%s", text, n, h.text)
	}
}

// recording gives a host that also keeps what the model was sent.
func recording(host func(map[string][]turn, ...string) hostRun, seen *[]string) func(map[string][]turn, ...string) hostRun {
	return func(lanes map[string][]turn, arguments ...string) hostRun {
		run := host(lanes, arguments...)
		*seen = run.Seen[""]
		return run
	}
}

func TestCodex(t *testing.T) {
	w := newCodexWorld(t, shop, codexEvents)
	w.person("echo uncommitted >> README.md")
	const store = "*** Update File: store/store.go"
	var seen []string
	w.follow([]hostStep{
		{applyPatch(store, "@@", "-// Lookup finds a name.", "+// Lookup finds an id's name."), []string{"Success", "!squiggle:"}},
		{applyPatch(store, "@@", "-\treturn strings.ToTitle(id)", "+\treturn id"), []string{"Failed to find", "store/store.go:7", "ToUpper", "has `strings.ToUpper(id)`"}},
		{applyPatch(store, "@@", "-func Lookup(id string) string {", "+func Lookup(id string, limit int) string {"), []string{"Success", "2 new errors", "api/api.go:6", "web/web.go:5", "!old.go"}},
		{use("exec_command", args{"cmd": `sed -i 's/Lookup("title")/Lookup("title", "1")/' web.go`, "workdir": "web"}), []string{"1 new error", w.root + "/web/web.go:5"}},
		{use("mcp__squiggle__edit_file", change("web/web.go", `"1"`, "1")), []string{"edited web/web.go:5", "1 fixed, 1 still open: api/api.go:6"}},
		{codexShell("git reset --hard"), []string{"would discard", "ask the user", "!HEAD is now"}},
		{nil, []string{"not done yet", "api/api.go:6"}},
	}, recording(w.codex, &seen), "--sandbox", "workspace-write")
	heard{t, seen[5]}.once("1 fixed")
	w.read("store/store.go").says("limit int")
}

func TestCodexPatchesAreForeseen(t *testing.T) {
	w := newCodexWorld(t, map[string]string{"lib/a.txt": "def one():\n    return 0\n\ndef two():\n    return 0\n\nlast = 1\n"}, codexEvents)
	const update = "*** Update File: lib/a.txt"
	twice := []string{update, "@@", "-    return 0", "+    return 1"}
	var seen []string
	w.follow([]hostStep{
		{applyPatch(twice...), []string{"fits in 2 places", "lib/a.txt:2", "lib/a.txt:5", "def two():", "!Success"}},
		{codexShell(heredoc(update, "@@", "-    return 0", "+    return 2")), []string{"fits in 2 places", "!Success"}},
		{codexShell("cd lib && " + heredoc("*** Update File: a.txt", "@@", "-last = 11", "+last = 2")), []string{"lib/a.txt:7", "where you sent `11`"}},
		{codexShell(heredoc(update, "@@ def two", "-    return 0", "+    return 2") + "\necho more"), []string{"not a whole line", "\n@@ def two():"}},
		{applyPatch("*** Update File: a.txt", "@@", "-last = 1", "+last = 2"), []string{"does not exist", "did you mean lib/a.txt?"}},
		{applyPatch(update, "@@ def one():", "+    pass"), []string{"Success", "goes to the end of the file"}},
		{applyPatch(twice...), []string{"Success", "!squiggle:"}},
	}, recording(w.codex, &seen), "--sandbox", "workspace-write")
	for _, text := range seen[1:7] {
		heard{t, text}.once("squiggle: ")
	}
	w.read("lib/a.txt").says("def one():\n    return 1\n\ndef two():\n    return 0\n\nlast = 1\n    pass\n")
	w.squiggle(0, "eval", "replay").says("the feedback is the same")
}

func TestCodexServerAlone(t *testing.T) {
	w := newCodexWorld(t, shop, "")
	widen := use("mcp__squiggle__edit_file", change("store/store.go", "(id string)", "(id string, limit int)"))
	w.follow([]hostStep{
		{use("mcp__squiggle__search_code", args{"pattern": "func Lookup"}), []string{"store/store.go:6"}},
		{widen, []string{"error: ", "read-only"}},
	}, w.codex, "--sandbox", "read-only")
	w.read("store/store.go").says("!limit")
	w.follow([]hostStep{{widen, []string{"edited store/store.go:6", "2 new errors"}}}, w.codex, "--sandbox", "workspace-write")
}

// guidedShop is a project with a guide for its web package.
var guidedShop = with(shop, ".squiggle/guides/web.md", "---\ndescription: Titles are short\npaths: [\"web/**\"]\n---\nKeep titles short.\n")

// quietFailure can be told from a success only by its status.
const quietFailure = "echo hmm; exit 3"

func TestCodexGuidesLimitsAndCompaction(t *testing.T) {
	w := newCodexWorld(t, guidedShop, codexEvents)
	w.follow([]hostStep{
		{applyPatch("*** Update File: web/web.go", "@@", `-var Title = store.Lookup("title")`, "+var Title = store.Lookup(1)"), []string{"1 new error", "Titles are short"}},
		{codexShell(quietFailure), []string{"!squiggle:"}},
		{codexShell(quietFailure), []string{"!squiggle:"}},
		{codexShell(quietFailure), []string{"3 times"}},
		{codexShell(fillsContext), nil},
		{nil, []string{"web/web.go:5", "!not done yet"}}, // the summary
		{nil, []string{"not done yet"}},
	}, w.codex, "--sandbox", "workspace-write")
}

// Most of Codex's models call tools only from a script.
func TestCodexInCodeMode(t *testing.T) {
	w := newCodexWorld(t, shop, codexEvents)
	script := func(call string, argument any) turn {
		data, _ := json.Marshal(argument)
		return use("exec", args{"input": "text(await tools." + call + "(" + string(data) + "))"})
	}
	var seen []string
	w.follow([]hostStep{
		{script("apply_patch", patchOf("*** Update File: web/web.go", "@@", `-var Title = store.Lookup("name")`, "+var Title = 1")), []string{"squiggle: ", "web/web.go:5"}},
		{script("mcp__squiggle__edit_file", change("web/web.go", `"title"`, "1")), []string{"edited web/web.go:5", "1 new error"}},
		{script("apply_patch", patchOf("*** Update File: web/web.go", "@@", "-var Title = store.Lookup(1)", `+var Title = store.Lookup("")`)), []string{"1 fixed"}},
	}, recording(w.codex, &seen), "--sandbox", "workspace-write", "-m", "gpt-6.2-sol")
	heard{t, seen[2]}.once("1 new error")
}

func TestCodexSubagent(t *testing.T) {
	w := newCodexWorld(t, shop, codexEvents)
	seen := w.codex(map[string][]turn{
		"": {
			use("multi_agent_v1__spawn_agent", args{"message": "LANE-B"}),
			use("exec_command", args{"cmd": "until [ -e ../home/ended ]; do sleep 0.05; done", "yield_time_ms": 30000}),
		},
		"LANE-B": {use("mcp__squiggle__edit_file", change("web/web.go", `"title"`, "1")), codexShell("touch ../home/ended")},
	}, "--sandbox", "danger-full-access").Seen
	heard{t, seen["LANE-B"][1]}.once("1 new error")
}
