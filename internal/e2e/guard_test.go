package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace/blob"
)

type hookReply struct {
	SystemMessage      string
	HookSpecificOutput struct{ AdditionalContext, PermissionDecision, PermissionDecisionReason string }
}

// hookWith sends a payload of Claude Code's, and gives the hook any further arguments.
func (w *world) hookWith(fields args, arguments ...string) (reply hookReply) {
	w.t.Helper()
	payload := args{"session_id": w.Session, "cwd": w.Cwd, "permission_mode": w.Mode}
	maps.Copy(payload, fields)
	input, _ := json.Marshal(payload)
	cmd := w.Command(append(w.Hook[:len(w.Hook):len(w.Hook)], arguments...)...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if w.must(err); len(output) > 0 {
		w.must(json.Unmarshal(output, &reply))
	}
	return reply
}

// propose sends only the event before a call, which is never run.
func (w *world) propose(call fakehost.Call) heard {
	w.t.Helper()
	out := w.hookWith(args{"hook_event_name": "PreToolUse", "tool_name": call.Tool, "tool_input": call.Input, "tool_use_id": call.ID}).HookSpecificOutput
	if out.PermissionDecision == "" {
		return heard{w.t, out.AdditionalContext}
	}
	return heard{w.t, out.PermissionDecision + ": " + out.PermissionDecisionReason}
}

func (w *world) verdict(command string) heard {
	w.t.Helper()
	return w.propose(fakehost.Bash(command))
}

var guarded = with(shop, "migrations/1.sql", "-- one\n", "prod.yml", "word: dummy\n", ".squiggle.toml", `[guard]
protect = ["migrations/**"]
secret = ["prod.yml"]

[[guard.command]]
match = "npm publish *"
reason = "releases are made by CI"
`)

func TestTheGuardLooksAtTheRepository(t *testing.T) {
	bothWays(t, guarded, func(t *testing.T, w *world) {
		w.verdict("git reset --hard").silent()
		w.squiggle(0, "guard", "git reset --hard").says("silent")
		w.person("echo work >> README.md")
		w.verdict("git reset --hard").says("ask: ", "README.md", "help: ")
		w.squiggle(1, "guard", "git reset --hard").says("ask: ", "README.md")
		w.verdict("git reset --hard; env npm publish").says("deny: ", "releases are made by CI")

		w.shell("echo scratch > try.txt")
		w.verdict("rm try.txt").silent()
		w.shell("echo scratch > api/try.txt")
		w.verdict("rm -r api; git clean -f").silent()
		w.verdict("git checkout .").says("ask: ", "README.md")
		w.shell("echo '// more' >> web/web.go")
		w.verdict("gen > web/web.go").silent()
		w.verdict("gen > README.md").says("ask: ")
		w.as("b", "").verdict("rm try.txt").says("ask: ", "try.txt")
	})
}

func TestAFileStaysItsMakersWhenItIsMoved(t *testing.T) {
	w := newWorld(t, shop)
	w.person("echo mine > notes.txt; echo also > ../outside.txt")
	w.shell("echo 'x = 1 # rename' > fix.py; cat > two.py <<E\nos.rename(a, b)\nE")
	w.shell("mv fix.py fixed.py")
	w.verdict("rm fixed.py two.py").silent()

	w.shell("ln notes.txt moved.txt; unlink notes.txt")
	w.verdict("rm moved.txt").says("ask: ")
	w.shell("mv ../outside.txt .")
	w.verdict("rm outside.txt").says("ask: ")
}

func TestProtectedAndSecretPathsHoldOnEveryRoute(t *testing.T) {
	w := newWorld(t, guarded)
	s, at := w.serve(), func(name string) string { return filepath.Join(w.root, name) }
	w.verdict("echo x >> migrations/1.sql").says("deny: ", "protected")
	w.propose(fakehost.NewCall("Edit", change(at("migrations/1.sql"), "one", "two"))).says("deny: ", "protected")
	w.tool(s, "edit_file", change("migrations/1.sql", "one", "two")).says("error: ", "protected")
	w.verdict("cat prod.yml").says("deny: ", "secret")
	w.propose(fakehost.NewCall("Read", args{"file_path": at("prod.yml")})).says("deny: ", "secret")
	w.tool(s, "read_file", args{"file_path": "prod.yml"}).says("error: ", "secret")
	w.tool(s, "search_code", args{"pattern": "word:"}).says("!dummy")
	w.propose(fakehost.NewCall("Write", args{"file_path": at(".squiggle.toml"), "content": ""})).says("ask: ")
}

func TestNoStoreHoldsASecret(t *testing.T) {
	w := newWorld(t, guarded)
	w.person("echo 'word: dummy0dummy0' > prod.yml")
	w.shell("echo 'more: 1' >> prod.yml")
	key := "ghp_" + strings.Repeat("dummy0", 6)
	w.edit("web/web.go", "var Title", `var N int = "`+key+"\"\nvar Title").says("1 new error")
	w.squiggle(0, "daemon", "stop")
	w.person(`! grep -rq dummy0dummy0 "$SQUIGGLE_HOME"/traces "$SQUIGGLE_HOME"/workspaces/*/ledger.json`)
	stores := strings.Split(strings.TrimSpace(w.person(`find "$SQUIGGLE_HOME" -type d -name '*texts'`)), "\n")
	for _, dir := range stores {
		for _, text := range []string{"word: dummy0dummy0\n", "word: dummy0dummy0\nmore: 1\n"} {
			if _, err := (blob.Store{Dir: dir}).Get(blob.Sum([]byte(text))); err == nil {
				t.Errorf("%s has %q", dir, text)
			}
		}
	}
	if len(stores) != 2 {
		t.Errorf("the stores of texts are %q", stores)
	}
}

func TestTheGuardOutlivesABrokenDaemon(t *testing.T) {
	testenv.Unix(t, "signals")
	w := newWorld(t, guarded)
	w.event("UserPromptSubmit")
	pid := strconv.Itoa(w.daemonPid())
	w.person("kill -STOP " + pid)
	defer w.person("kill -CONT " + pid)
	testenv.Write(t, w.root, map[string]string{"notes.txt": "mine\n"})
	w.verdict("git clean -fd").says("ask: ", "notes.txt")
}
