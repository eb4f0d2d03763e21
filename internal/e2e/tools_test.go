package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

func captured(t *testing.T, name string) json.RawMessage {
	text, err := os.ReadFile(filepath.Join("../../hooks/testdata/claude", name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestBothProtocolEras(t *testing.T) {
	w := newWorld(t, shop)
	exchange := func(s *fakehost.Server, message json.RawMessage) heard {
		result, err := s.Exchange(message)
		return w.heard(string(result), err)
	}
	modern := w.serve()
	exchange(modern, captured(t, "mcp.server-discover.json")).says("2026-07-28")
	w.tool(modern, "read_file", args{"file_path": "README.md"}).says("# shop")

	legacy := w.serve()
	exchange(legacy, captured(t, "mcp.initialize.json")).says("2025-11-25", "squiggle")
	list := exchange(legacy, []byte(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`))
	if len(list.text) >= 6000 {
		t.Errorf("the definitions take %d bytes", len(list.text))
	}
	var listed struct {
		Tools []struct {
			Name        string
			Meta        map[string]bool `json:"_meta"`
			Annotations map[string]bool
		}
	}
	w.must(json.Unmarshal([]byte(list.text), &listed))
	for _, tool := range listed.Tools {
		writes, always := tool.Name == "edit_file" || tool.Name == "rename_symbol", tool.Name == "edit_file" || tool.Name == "search_code"
		writes = writes || tool.Name == "set_goal" // by the commands that it has run
		if tool.Annotations["readOnlyHint"] == (writes || tool.Name == "run_checks") || tool.Annotations["destructiveHint"] != writes || tool.Meta["anthropic/alwaysLoad"] != always {
			t.Errorf("%+v", tool)
		}
	}
}

func TestTypeScriptSDKCallsEveryTool(t *testing.T) {
	sdk := testenv.Installed(t, "npm/node_modules/@modelcontextprotocol/sdk")
	w := newWorld(t, shop)
	testenv.Write(t, w.top, map[string]string{"added/notes.txt": "an added folder\n"})
	script, _ := filepath.Abs("testdata/client.cjs")
	out, err := w.Command(testenv.Tool(t, "node"), script, sdk, w.Program, filepath.Join(w.top, "added")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var results map[string]string
	w.must(json.Unmarshal(out, &results))
	want := map[string]string{
		"search_code": "store/store.go:6", "read_file": "an added folder", "find_symbol": "web/web.go:5",
		"rename_symbol": "Find", "edit_file": "api/api.go:6", "run_checks": "2 new errors", "set_goal": "goal recorded",
	}
	for name, text := range results {
		if want[name] == "" {
			t.Errorf("%s is not covered", name)
			continue
		}
		heard{t, text}.says(want[name])
	}
	if len(results) != len(want) {
		t.Errorf("called %d tools", len(results))
	}
}

func TestArgumentsAreChecked(t *testing.T) {
	w := newWorld(t, shop)
	s := w.serve()
	w.tool(s, "edit_file", args{"path": "README.md", "old_string": "shop", "new_string": "x"}).says("error:", "as file_path")
	w.tool(s, "edit_file", args{"file_path": "README.md", "old_string": "shop"}).says("needs new_string")
	w.tool(s, "edit_file", args{"file_path": "README.md", "old_string": "shop", "new_string": nil}).says("needs new_string")
	w.tool(s, "edit_file", args{"file_path": "README.md", "old_string": "shop", "new_string": 1}).says("new_string must be a string")
	w.tool(s, "edit_file", args{"edits": []args{{"file_path": "README.md", "oldText": "a"}}}).says("item 1 of edits", "as old_string")
	w.tool(s, "edit_file", args{"file_path": "README.md", "edits": []args{change("README.md", "shop", "x")}}).says("both")
	w.tool(s, "edit_file", args{}).says("needs file_path")
	w.tool(s, "search_code", args{"pattern": "x", "output": "content"}).says("lines, files, count")
	w.tool(s, "read_file", args{"file_path": "README.md", "limit": 1.5}).says("whole number")
	w.tool(s, "read_file", args{"file_path": "store.go"}).says("did you mean store/store.go")
	w.read("README.md").says("# shop")
	w.tool(s, "edit_file", args{"edits": `[{"file_path": "README.md", "old_string": "shop", "new_string": "store"}]`, "dry_run": "false"}).says("README.md:1")
	w.read("README.md").says("# store")
}

func TestSquigglesAreReportedOnce(t *testing.T) {
	w := newWorld(t, shop)
	s := w.serve()
	widen := change("store/store.go", "(id string)", "(id string, limit int)")
	if h := w.hookedTool(s, "edit_file", widen); strings.Count(h.text, "api/api.go:6") != 1 {
		t.Errorf("heard %s", h.text)
	}
	w.hookedTool(s, "run_checks", args{}).says("2 open errors", "!old.go")
	w.as("b", "").hookedTool(s, "run_checks", args{}).says("no open errors")
	w.tool(s, "run_checks", args{}).says("2 new errors", "since the last commit", "!old.go")
	w.tool(s, "run_checks", args{"all": true}).says("3 errors", "old/old.go:4")
	w.tool(s, "run_checks", args{"paths": []string{"old"}}).says("1 error", "!api.go")
	w.event("Stop").says("api/api.go:6")
}

func TestACallFromAWorktreeLandsThere(t *testing.T) {
	w := newWorld(t, shop)
	s := w.serve()
	w.person("git worktree add -q .claude/worktrees/w")
	sub := w.as("a", "sub").in(".claude/worktrees/w")
	sub.hookedTool(s, "edit_file", change("store/store.go", "func Lookup", "func Find")).says("\n  api/api.go:6")
	sub.read("store/store.go").says("func Find")
	sub.hookedTool(s, "edit_file", change(filepath.Join(w.top, "home/.keep"), "", "x")).says("error:", "outside")
	w.tool(s, "edit_file", change("README.md", "shop", "x")).says("error:", "absolute")
	w.tool(s, "search_code", args{"pattern": "func Find"}).says("!store.go")
	w.read("store/store.go").says("func Lookup")
	w.event("SessionEnd")
	w.tool(s, "edit_file", change("README.md", "shop", "x")).says("!error")
}

func TestOurToolsAreApprovedOnlyLikeTheirTwins(t *testing.T) {
	w := newWorld(t, with(shop, ".claude/settings.json", `{"permissions": {"deny": ["Read(./api/**)"], "ask": ["Edit(./web/**)"]}}`))
	for _, c := range []struct {
		mode, tool string
		input      args
		want       bool
	}{
		{"default", "mcp__squiggle__search_code", args{"pattern": "x"}, true},
		{"default", "mcp__squiggle__read_file", args{"file_path": "README.md"}, true},
		{"default", "mcp__squiggle__read_file", args{"file_path": "../home/x"}, false},
		{"default", "mcp__squiggle__read_file", args{"file_path": "api/api.go"}, false},
		{"default", "mcp__squiggle__edit_file", change("README.md", "a", "b"), false},
		{"plan", "mcp__squiggle__edit_file", change("README.md", "a", "b"), false},
		{"default", "mcp__squiggle__rename_symbol", args{"name": "A", "new_name": "B"}, false},
		{"acceptEdits", "mcp__plugin_squiggle_squiggle__edit_file", change("README.md", "a", "b"), true},
		{"acceptEdits", "mcp__squiggle__rename_symbol", args{"name": "A", "new_name": "B"}, true},
		{"acceptEdits", "mcp__squiggle__edit_file", change(".git/config", "a", "b"), false},
		{"acceptEdits", "mcp__squiggle__edit_file", args{"edits": []args{change("README.md", "a", "b"), change("web/web.go", "a", "b")}}, false},
		{"acceptEdits", "mcp__squiggle__edit_file", args{"edits": `[{"file_path": "web/web.go"}]`}, false},
		{"acceptEdits", "mcp__not_squiggle__edit_file", change("README.md", "a", "b"), false},
		{"acceptEdits", "Edit", change("README.md", "a", "b"), false},
	} {
		w.Mode = c.mode
		if got := w.send(fakehost.Event{Name: "PreToolUse", Call: fakehost.NewCall(c.tool, c.input)}).Allow; got != c.want {
			t.Errorf("%+v: approved is %v", c, got)
		}
	}
	w.event("UserPromptSubmit")
	w.widen().says("api/api.go:6:24: error: (not shown", "web/web.go:5")
}

func TestASearchUnderAnAskRuleIsLeftToTheUser(t *testing.T) {
	w := newWorld(t, with(shop, ".claude/settings.json", `{"permissions": {"ask": ["Read(web/**)"]}}`))
	for _, c := range []struct {
		tool  string
		input args
		want  bool
	}{
		{"search_code", args{"pattern": "Lookup"}, false},
		{"search_code", args{"glob": "**/*.go"}, false},
		{"search_code", args{"pattern": "Lookup", "path": "api"}, true},
		{"search_code", args{"pattern": "Lookup", "glob": "api/**"}, true},
		{"search_code", args{"pattern": "func Lookup"}, true},
		{"find_symbol", args{"name": "store.Lookup", "references": true}, false},
		{"read_file", args{"file_path": "."}, false},
		{"read_file", args{"file_path": "api"}, true},
	} {
		if got := w.send(fakehost.Event{Name: "PreToolUse", Call: fakehost.NewCall("mcp__squiggle__"+c.tool, c.input)}).Allow; got != c.want {
			t.Errorf("%+v: approved is %v", c, got)
		}
	}
	s := w.serve()
	w.hookedTool(s, "search_code", args{"pattern": "Lookup"}).says("web/web.go")
	// The hook takes no string for a boolean, and so approves this.
	w.hookedTool(s, "search_code", args{"pattern": "lookup", "ignore_case": "true"}).says("api/api.go", "!web/web.go", "under an ask rule")
}

func TestAnApprovedRenameStopsAtFilesThatNeedThePerson(t *testing.T) {
	w := newWorld(t, with(shop, ".claude/settings.json", `{"permissions": {"ask": ["Edit(./web/**)"]}}`))
	w.hookedTool(w.serve(), "rename_symbol", args{"name": "Lookup", "new_name": "Find"}).says("error:", "web/web.go")
	w.read("store/store.go").says("func Lookup")
}

func TestUndo(t *testing.T) {
	w := newWorld(t, shop)
	s := w.serve()
	w.squiggle(1, "undo")
	w.edit("README.md", "shop", "store")
	w.tool(s, "rename_symbol", args{"name": "store.Lookup", "new_name": "Find"}).says("!error")
	w.shell("rm web/web.go; echo new > new.txt")
	w.squiggle(0, "daemon", "stop")
	w.squiggle(0, "undo", "--list").says("Edit", "rename_symbol", "new.txt, web/web.go")
	w.shell("'" + w.Program + "' undo") // by the agent, which is no new step
	w.read("web/web.go").says("store.Find")
	w.person("echo mine >> README.md")
	w.squiggle(1, "undo", "1").says("only part", "README.md: someone has changed it since")
	heard{t, w.person("git status --short")}.says("README.md", "!.go", "!new.txt")
	w.squiggle(1, "undo", "last").says("nothing to undo in last")
}

func TestConcurrentEditsAreAllKept(t *testing.T) {
	w := newWorld(t, with(shop, "list.txt", "end\n"))
	var wg sync.WaitGroup
	for i := range 4 {
		s := w.serve()
		wg.Go(func() {
			for j := range 10 {
				if result, err := s.Call(fakehost.NewCall("edit_file", change("list.txt", "end", fmt.Sprintf("%d-%d\nend", i, j)))); err != nil || result.Failed {
					t.Error(result.Text, err)
				}
			}
		})
	}
	wg.Wait()
	if lines := strings.Count(w.read("list.txt").text, "\n"); lines != 41 {
		t.Errorf("%d lines", lines)
	}
}
