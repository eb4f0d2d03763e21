package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/internal/trace"
)

func TestTheTraceCommands(t *testing.T) {
	w := newWorld(t, shop)
	w.event("SessionStart")
	w.squiggle(0, "trace", "list").says("no session has been recorded")
	w.squiggle(2, "trace", "show").says("no session has been recorded", "help:")
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "add a limit"})
	w.widen()
	w.edit("api/api.go", "Lookup(id)", "Lookup(id, 1)")
	w.hookedTool(w.serve(), "search_code", args{"pattern": "Title"})
	w.squiggle(0, "trace", "show").says("add a limit", "1 Edit", "2 new errors", "api/api.go:6:24, after 1 step", "3 search_code", "still open: web/web.go:5", "!+func Lookup")
	w.squiggle(0, "trace", "show", "--full").says("+func Lookup(id string, limit int)")

	again, err := trace.Read(strings.NewReader(w.squiggle(0, "trace", "show", "--json").text))
	if w.must(err); again.Gaps() != "" || again.Summary().Counts != w.trace().Summary().Counts {
		t.Errorf("--json is another trace: %+v", again.Summary())
	}
	w.as("b", "").touch()
	w.squiggle(0, "trace", "show").says("session b", "!add a limit")
	w.squiggle(0, "trace", "list").says("add a limit", "\nb ")
	w.squiggle(0, "trace", "list", "--limit", "1").says("!add a limit", "1 older session left out")
	w.squiggle(0, "trace", "stats").says("2 sessions", "4 steps", "2, of which 1 fixed", "1 took 1")
	w.squiggle(0, "trace", "export", "a").says("execute_tool search_code", "!add a limit")
	w.squiggle(2, "trace", "show", "c").says(`no trace is named "c"`)
	w.squiggle(2, "trace", "show", "./go.mod").says("has no records")
	w.squiggle(2, "trace", "shwo").says("unknown command")
	page, err := os.ReadFile(strings.TrimSpace(w.squiggle(0, "trace", "report", "a").text))
	w.heard(string(page), err).says("<!doctype html>", "add a limit")
	heard{t, w.person("git status --porcelain --ignored")}.says("!html")
}

func TestAPersonsCommandsAndSettingsKeepATraceFromGrowing(t *testing.T) {
	bothWays(t, map[string]string{"README.md": "# shop\n"}, func(t *testing.T, w *world) {
		w.touch()
		before := len(w.trace().Records)
		w.person("echo mine >> README.md")
		w.squiggle(0, "undo", "--list")
		w.squiggle(0, "guard", "ls")
		w.person(`printf '[trace]\nenabled = false\n' > .squiggle.toml`)
		w.touch()
		w.as("b", "").touch()
		if w.squiggle(0, "trace", "list").says("!\nb "); len(w.trace().Records) != before {
			t.Errorf("the trace grew by %+v", w.trace().Records[before:])
		}
		w.person("rm .squiggle.toml")
		w.touch()
		dir, _ := w.rebuilt()
		w.person("diff -r -x .git . '" + dir + "'")
	})
}

func TestATraceOutlivesItsDaemonAndALargeCheckout(t *testing.T) {
	w := newWorld(t, shop)
	w.widen()
	w.killDaemon()
	w.person("echo unseen >> README.md")
	w.edit("api/api.go", "Lookup(id)", "Lookup(id, 1)")
	w.trace() // waits for the base, which is whatever commit HEAD is when it is written
	w.person("mkdir many; for n in $(seq 300); do echo $n > many/$n.txt; done; git add many; git commit -qm many")
	w.touch()
	dir, _ := w.rebuilt()
	w.person("diff -r -x .git . '" + dir + "'")
	if recorded := w.trace(); recorded.Summary().Caught != 2 || recorded.Summary().Fixed != 1 || len(recorded.Records) > 50 {
		t.Errorf("%d records: %+v", len(recorded.Records), recorded.Summary())
	}
}

func TestASessionInTwoWorkspacesHasOneTrace(t *testing.T) {
	w := newWorld(t, shop)
	w.person("git worktree add -q ../other")
	other := w.in("../other")
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "first"})
	other.widen()
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "second"})
	w.touch()
	w.squiggle(0, "trace", "show").says(other.Cwd+" at commit", "2 steps", "2 errors caught")
	other.squiggle(0, "trace", "list").says("first")
	if got := w.trace().Summary(); got.Prompts != 2 || !slices.Equal(got.Roots, []string{w.root, other.Cwd}) {
		t.Errorf("%+v", got)
	}
}

func TestFollowingATraceEndsWithItsSession(t *testing.T) {
	w := newWorld(t, map[string]string{"README.md": "# shop\n"})
	w.shell("echo first")
	cmd := w.Command(w.Program, "trace", "show", "--follow")
	pipe, _ := cmd.StdoutPipe()
	w.must(cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	out := bufio.NewReader(pipe)
	for line, err := "", error(nil); !strings.Contains(line, "echo first"); w.must(err) {
		line, err = out.ReadString('\n')
	}
	w.shell("echo second")
	w.event("SessionEnd")
	rest, err := io.ReadAll(out)
	w.heard(string(rest), err).says("!echo first", "echo second", "2 steps")
	w.must(cmd.Wait())
}

func TestTheRemediesOfStatsWorkAsPasted(t *testing.T) {
	w := newWorld(t, shop)
	w.person("echo work >> README.md")
	reset := fakehost.Event{Name: "PreToolUse", Call: fakehost.Bash("git reset --hard")}
	for _, session := range []string{"one", "two"} {
		agent := w.as(session, "")
		agent.widen()
		agent.edit("api/api.go", "Lookup(name)", "Lookup(name, 1)")
		agent.edit("web/web.go", `"title")`, `"title") //nolint:all`)
		w.person("echo draft >> README.md") // the guard asks only about work that undo cannot bring back
		agent.send(reset)
		agent.event("SessionEnd")
		w.person("git checkout -q .; echo work >> README.md")
	}
	var stats trace.Stats
	w.must(json.Unmarshal([]byte(w.squiggle(0, "trace", "stats", "--json").text), &stats))
	pasted := map[string]string{}
	for _, r := range stats.Repeats {
		w.squiggle(0, "trace", "stats").says(r.Remedy.File + ":\n\n" + r.Remedy.Text)
		pasted[r.Remedy.File] += r.Remedy.Text
	}
	testenv.Write(t, w.root, pasted)

	read := func(path string) heard {
		return w.begin(fakehost.NewCall("Read", args{"file_path": filepath.Join(w.root, path)}))()
	}
	read("store/store.go").says("often led to this error: not enough arguments in call to store.Lookup")
	read("api/api.go").says("Edits to api.go have often missed")
	w.edit("web/web.go", `"title")`, `"title") //nolint:all`).says("Fix the cause")
	w.send(reset)
	w.squiggle(0, "trace", "show").says("denied", "this is left to the user")
}

func TestTestOnlyLibrariesAreNotLinked(t *testing.T) {
	for program, paths := range imports(t, "Deps", "./cmd/...") {
		for _, path := range paths {
			if strings.HasPrefix(path, "go.opentelemetry.io/") || strings.Contains(path, "chromedp") {
				t.Errorf("%s links %s", program, path)
			}
		}
	}
}
