package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

const lookupTest = `package store

import "testing"

func TestLookup(t *testing.T) {
	if got := Lookup("a"); got != "A" {
		t.Fatalf("got %q", got)
	}
}
`

// tested counts the runs of its tests in an ignored file.
var tested = with(shop,
	"store/store_test.go", lookupTest,
	"store/red_test.go", "package store\n\nimport \"testing\"\n\nfunc TestAlwaysRed(t *testing.T) { t.Fatal(\"red\") }\n",
	".gitignore", "runs\n",
	".squiggle.toml", `[[verify]]
name = "tests"
paths = ["**/*.go"]
command = ["sh", "-c", "echo >> runs; go test ./store"]
`)

func (w *world) runs() int {
	text, _ := os.ReadFile(filepath.Join(w.root, "runs"))
	return len(text)
}

// stop gives what the model is told, which holds the stop, and what the person is.
func (w *world) stop() (model, person heard) {
	w.t.Helper()
	reply := w.send(fakehost.Event{Name: "Stop"})
	return heard{w.t, reply.Model}, heard{w.t, reply.User}
}

func (w *world) letGo() (person heard) {
	w.t.Helper()
	model, person := w.stop()
	model.silent()
	return person
}

// allWell wants the user to hear of nothing but passes and of errors that were fixed.
func (h heard) allWell() {
	h.t.Helper()
	h.says("!stopped with", "!not met", "!not checked", "!no result", "!silenced", "!may not")
}

func TestOnlyANewFailureHoldsTheStop(t *testing.T) {
	bothWays(t, tested, func(t *testing.T, w *world) {
		w.squiggle(0, "trust", "--yes")
		w.edit("store/store.go", "ToUpper", "ToLower").silent()
		w.event("Stop").says("not done yet", "store/store_test.go:7", "TestLookup", `got "a"`, "!TestAlwaysRed")
		runs := w.runs()
		w.letGo().says("checks failing", "TestLookup")
		if w.runs() != runs {
			t.Error("the tests ran again, though nothing had happened")
		}
		w.squiggle(0, "status").says("tests had 1 new failure")

		w.event("UserPromptSubmit")
		w.edit("store/store.go", "strings.ToLower(id)", "strings.ToUpper(id + \"\")")
		w.letGo().allWell()
		runs = w.runs()
		w.touch()
		w.letGo().silent()
		if w.runs() != runs {
			t.Error("the tests ran for a file that does not concern them")
		}
	})
}

func TestSilencingASquiggleInNewCode(t *testing.T) {
	w := newWorld(t, with(shop, ".squiggle.toml", "[[rule]]\nid = 'no-panic'\npattern = 'panic\\(.*\\)$'\nmessage = 'return an error'\n"))
	w.shell(`printf 'package web\n\nfunc F() {\n\tpanic(1)\n}\n' > web/new.go`).says("web/new.go:4")
	w.edit("web/new.go", "panic(1)", "panic(1) //nolint").says("silences", "web/new.go:4")
	w.letGo().says("silenced and not fixed", "web/new.go:4")
}

func TestTestsWaitForTrustAndForTheCompiler(t *testing.T) {
	w := newWorld(t, tested)
	w.noUnaskedTests()
	w.edit("store/store.go", "ToUpper", "ToLower")
	w.letGo().says("not checked: tests", "squiggle trust")
	w.letGo().silent()
	w.squiggle(0, "trust", "--yes")
	w.widen()
	w.event("Stop").says("api/api.go:6", "!TestLookup")
	w.edit("store/store.go", ", limit int", "")
	w.Mode = "plan"
	w.letGo().says("plan mode")
	if w.runs() > 0 {
		t.Error("the tests ran")
	}
	// What was not verified is still compared with the tree before it, even after a kill.
	w.Mode = "acceptEdits"
	w.killDaemon()
	w.event("Stop").says("TestLookup")
}

func TestAPersonsFailureIsNotTheAgents(t *testing.T) {
	w := newWorld(t, tested)
	w.squiggle(0, "trust", "--yes")
	w.edit("api/api.go", "func Name", "// Name is one.\nfunc Name")
	w.person("sed -i.bak s/ToUpper/ToLower/ store/store.go; rm store/store.go.bak")
	w.letGo().allWell()
	if w.runs() == 0 {
		t.Error("the tests did not run")
	}
}

// word's one check passes while a.txt says "good".
var word = map[string]string{"a.txt": "good\nx\n", "b.txt": "one\n", ".squiggle.toml": `[[verify]]
name = "word"
command = ["sh", "-c", "grep -q good a.txt || { echo error: a is wrong; exit 1; }"]
`}

func TestNoChangeSlipsPastTheGate(t *testing.T) {
	t.Parallel()
	held := func(w *world) { w.event("Stop").says("a is wrong") }
	toldOnly := func(w *world) { w.letGo().says("a is wrong") }
	for name, c := range map[string]struct{ meanwhile, then func(*world) }{
		"a person touches the file":      {func(w *world) { w.person("echo y >> a.txt") }, toldOnly},
		"a prompt comes before the stop": {func(w *world) { w.event("UserPromptSubmit") }, toldOnly},
		"a visit to another branch": {func(w *world) {
			w.person("git checkout -qb work; git commit -qam work; git checkout -q -")
			w.event("PostToolBatch")
			w.person("git checkout -q work")
		}, held},
		"the session is resumed": {func(w *world) {
			w.event("SessionEnd")
			w.start("resume")
			w.edit("b.txt", "one", "two")
		}, held},
		"a subagent was interrupted": {func(w *world) { w.as("a", "sub").edit("b.txt", "one", "two") }, func(w *world) {
			heard{w.t, w.hookWith(args{"hook_event_name": "Stop", "background_tasks": []args{}}).HookSpecificOutput.AdditionalContext}.says("a is wrong")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, word)
			w.squiggle(0, "trust", "--yes")
			w.edit("a.txt", "good", "bad")
			c.meanwhile(w)
			c.then(w)
		})
	}
}

func TestWhatFollowsAnInterruptedCommandIsThePersons(t *testing.T) {
	w := newWorld(t, word)
	w.squiggle(0, "trust", "--yes")
	w.verdict("sleep 100").silent()
	w.person("echo bad > a.txt; echo idea > notes.md")
	w.event("UserPromptSubmit")
	w.verdict("rm notes.md").says("ask: ")
	w.edit("b.txt", "one", "two")
	w.letGo().allWell()
}

func TestRunChecksRunsTheAffectedTests(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	w := newWorld(t, tested)
	s := w.serve()
	w.hookedTool(s, "run_checks", args{"tests": true}).says("nothing has changed")
	w.edit("store/store.go", "ToUpper", "ToLower")
	w.hookedTool(s, "run_checks", args{"tests": true}).says("1 new failure", "store/store_test.go:7")
	w.Mode = "plan"
	w.hookedTool(s, "run_checks", args{"tests": true}).says("plan mode")
	w.hookedTool(s, "edit_file", change("store/store.go", "ToLower", "ToUpper")).says("plan mode; nothing was changed")
}

var documentLookups = args{"goal": "document lookups", "criteria": []args{
	{"text": "the README names Lookup", "command": "grep -q Lookup README.md"}, {"text": "it reads well"},
}}

func TestAGoalIsCheckedAtTheStop(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.hookedTool(w.serve(), "set_goal", documentLookups).says("goal recorded")
		w.letGo().silent() // nothing was changed
		w.touch()
		w.event("Stop").says("not met: the README names Lookup", "it reads well")
		w.squiggle(0, "status").says("document lookups", "[ ] the README names Lookup", "[?] it reads well")
		w.as("b", "").event("SessionStart").says("document lookups", "!\n")
		w.shell("echo Lookup >> README.md")
		w.letGo().silent()
		w.squiggle(0, "status").says("document lookups (done)", "[x] the README names Lookup")
		w.as("c", "").event("SessionStart").silent()
	})
}

func TestAGoalsCommandIsHeldToTheGuardAndTheHostsRules(t *testing.T) {
	w := newWorld(t, with(shop, ".claude/settings.json", `{"permissions": {"deny": ["Bash(make deploy:*)"]}}`))
	testenv.Write(t, w.root, map[string]string{"notes.txt": "mine\n"})
	s := w.serve()
	for command, why := range map[string]string{
		"rm notes.txt":                      "notes.txt",
		"true && make deploy --now":         "Bash(make deploy:*)",
		"API_TOKEN=dummy0dummy0dummy0 make": "secret",
	} {
		w.hookedTool(s, "set_goal", args{"goal": "g", "criteria": []args{{"text": "t", "command": command}}}).says("error: ", why, "nothing was recorded")
	}
	if w.send(fakehost.Event{Name: "PreToolUse", Call: fakehost.NewCall("mcp__squiggle__set_goal", documentLookups)}).Allow {
		t.Error("set_goal was approved on the host's behalf")
	}
}

func TestSilencingIsSaidOnceAndListedForThePerson(t *testing.T) {
	bothWays(t, with(shop, "store/store_test.go", lookupTest), func(t *testing.T, w *world) {
		w.noUnaskedTests()
		w.edit("store/store_test.go", "\tif got", "\tt.Skip(\"later\")\n\tif got").says("silences", "store/store_test.go:6")
		w.edit("store/store_test.go", "func Test", "// It is short.\nfunc Test").silent()
		w.letGo().says("silenced and not fixed", "store/store_test.go:7")
		w.edit("store/store_test.go", "\tt.Skip(\"later\")\n", "").silent()
		w.letGo().silent()

		w.shell(`printf 'package web\nimport "testing"\nfunc TestTry(t *testing.T) { t.Log(Title) }\n' > web/try_test.go`).silent()
		w.shell("rm web/try_test.go").silent()
		w.shell("rm store/store_test.go").says("TestLookup")
		w.shell("git checkout -q store").silent()
		w.letGo().silent()
	})
}

// fail is a command that fails. It is not run.
func (w *world) fail(command, output string) (model, person heard) {
	w.t.Helper()
	call := fakehost.Bash(command)
	w.send(fakehost.Event{Name: "PreToolUse", Call: call})
	reply := w.hookWith(args{"hook_event_name": "PostToolUseFailure", "tool_name": call.Tool, "tool_input": call.Input, "tool_use_id": call.ID, "error": "Exit code 1\n" + output})
	return heard{w.t, reply.HookSpecificOutput.AdditionalContext}, heard{w.t, reply.SystemMessage}
}

func TestLoops(t *testing.T) {
	bothWays(t, shop, func(t *testing.T, w *world) {
		const command = "API_TOKEN=dummy0dummy0dummy0 make"
		repeat := func(times int) (model, person heard) {
			for i := range times {
				model, person = w.fail(command, strings.Repeat("1", i+1)+"s: no rule")
			}
			return model, person
		}
		model, _ := repeat(2)
		model.silent()
		w.touch() // a real change starts the count again
		model, _ = repeat(2)
		model.silent()
		model, person := repeat(1)
		model.says("3 times")
		person.silent()
		model, person = repeat(2)
		model.says("5 times", "you have tried", "make`", "!dummy0")
		person.says("in a loop")
		w.verdict(command).says("ask: ", "failed 5 times")
		w.verdict(command).silent()
		w.person(`! grep -rq dummy0dummy0 "$SQUIGGLE_HOME"`)

		for range 4 {
			w.edit("README.md", "nowhere", "x")
		}
		w.edit("README.md", "nowhere", "x").says("missed 5 times")
		for range 2 {
			w.edit("README.md", "shop", "store").silent()
			w.edit("README.md", "store", "shop")
		}
		w.edit("README.md", "shop", "store").says("README.md has flipped", "5 times")
	})
}

func TestClaudeCodeReleasesAModelThatNeverFixesItsTest(t *testing.T) {
	w := newWorld(t, with(tested, ".env", "WORD=dummy\n"))
	w.squiggle(0, "trust", "--yes")
	sed := func(script string) turn {
		return use("Bash", args{"command": "sed -i '" + script + "' store/store.go"})
	}
	seen := w.claudeWithPlugin(map[string][]turn{"": {
		use("Bash", args{"command": "cat .env"}), sed("s/ToUpper/ToLower/"), nil, sed("s/finds/gives/"), nil, sed("s/gives/has/"),
	}}).Seen[""]
	if len(seen) != 5 {
		t.Fatalf("the model was asked %d times: %q", len(seen), seen[1:])
	}
	heard{t, seen[1]}.says(".env is secret", "help: ")
	heard{t, seen[3]}.says("not done yet", "TestLookup")
}
