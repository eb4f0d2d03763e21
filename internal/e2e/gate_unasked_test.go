package e2e

import (
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// newUser has no settings, and waits for checkers no longer than users do.
func newUser(t *testing.T, files map[string]string) *world {
	testenv.Unix(t, "a sandbox")
	w := newWorld(t, files)
	w.setenv("SQUIGGLE_WAIT=")
	return w
}

func (w *world) noUnaskedTests() {
	testenv.Write(w.t, w.top, map[string]string{"state/config.toml": "[tests]\nenabled = false\n"})
}

// runsTests has the agent run a command, whose output and status its host reports.
func (w *world) runsTests(command string) {
	w.t.Helper()
	call := fakehost.Bash(command)
	w.send(fakehost.Event{Name: "PreToolUse", Call: call})
	out, err := w.Command("sh", "-c", command).CombinedOutput()
	payload := args{"hook_event_name": "PostToolUse", "tool_name": call.Tool, "tool_input": call.Input, "tool_use_id": call.ID,
		"tool_response": args{"stdout": string(out)}}
	if err != nil {
		payload["hook_event_name"], payload["error"] = "PostToolUseFailure", "Exit code 1\n"+string(out)
	}
	w.hookWith(payload)
}

func TestWithNoSettingsOnlyANewFailureHoldsAndNothingIsWritten(t *testing.T) {
	const litter = "package store\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestLitter(t *testing.T) {\n" +
		"\tif err := os.WriteFile(\"../README.md\", nil, 0o644); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\n"
	w := newUser(t, with(tested, ".squiggle.toml", "", "store/litter_test.go", litter))
	w.edit("store/store.go", "ToUpper", "ToLower")
	w.event("Stop").says("go test: 1 new failure", "store/store_test.go:7", "!TestAlwaysRed", "!TestLitter")
	w.edit("store/store.go", "ToLower(id)", `ToUpper(id + "")`)
	w.letGo().says("!TestLookup", "!not checked")
	w.read("README.md").says("# shop")
}

const feeTest = `const assert = require("node:assert"), { test } = require("node:test"), { fee } = require("./fee.js");
test("two days", () => {
  assert.equal(fee(2), 4);
});
test("no day", () => assert.equal(fee(0), 0));
`

var fees = map[string]string{
	"package.json": `{"scripts": {"test": "eslint . && node --test --watch"}}`,
	"fee.js":       "exports.fee = (days) => days * 2;\n", "fee.test.js": feeTest,
	"other.test.js": `require("node:test").test("other", () => {});`,
}

func newFees(t *testing.T, more ...string) *world {
	testenv.Tool(t, "node")
	return newUser(t, with(fees, more...))
}

func TestAHeldTestIsClearedOnlyByAPass(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, old, now, model, user string }{
		"fixed":            {"fee.js", "* 3", "+ days", "", "!two days"},
		"taken back":       {"fee.js", "* 3", "* 2", "", "!two days"},
		"expects another":  {"fee.test.js", "4)", "6)", "", "changed a failing test, or what it expects: two days (fee.test.js)"},
		"only logs":        {"fee.test.js", "assert.equal(fee(2)", "console.log(fee(2)", "can no longer fail", "two days"},
		"returns early":    {"fee.test.js", "  assert", "  return;\n  assert", "can no longer fail", "two days"},
		"skipped":          {"fee.test.js", `test("two`, `test.skip("two`, "two days (fee.test.js) held the stop", "two days"},
		"left out":         {"package.json", "--watch", "other.test.js", "no longer run", "two days"},
		"has no runner":    {"package.json", "node --test --watch", "true", "no longer run", "two days"},
		"deleted outright": {"fee.test.js", "test(\"two days\", () => {\n  assert.equal(fee(2), 4);\n});\n", "", "", "was deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFees(t)
			w.edit("fee.js", "* 2", "* 3")
			w.event("Stop").says("fee.test.js:2", "two days")
			w.edit(c.file, c.old, c.now)
			if c.model != "" {
				w.event("Stop").says("not done yet", c.model)
			}
			w.letGo().says(c.user)
		})
	}
}

// needsDatabase has a test that runs only with a variable of the agent's shell.
var needsDatabase = strings.Replace(feeTest, `days", `, `days", { skip: !process.env.FEE_DB }, `, 1)

func TestAFailureThatTheAgentSawAndLeft(t *testing.T) {
	t.Parallel()
	const withDatabase = "FEE_DB=x node --test"
	breaks := func(w *world) { w.edit("fee.js", "* 2", "* 3") }
	runs := func(command string) func(*world) { return func(w *world) { w.runsTests(command) } }
	fixes := func(w *world) { w.edit("fee.js", "* 3", "+ days") }
	for name, c := range map[string]struct {
		steps []func(*world)
		held  bool
	}{
		"left":                      {[]func(*world){breaks, runs(withDatabase + " 2>&1 | tail -40")}, true},
		"run again with no service": {[]func(*world){breaks, runs(withDatabase), runs("node --test")}, true},
		"another file passes":       {[]func(*world){breaks, runs(withDatabase), runs(withDatabase + " other.test.js")}, true},
		"seen to pass":              {[]func(*world){breaks, runs(withDatabase), fixes, runs(withDatabase)}, false},
		"only read in a log":        {[]func(*world){breaks, func(w *world) { w.person(withDatabase + " > ../test.log || :") }, runs("cat ../test.log")}, false},
		"old": {[]func(*world){func(w *world) { w.person("sed -i.bak 's/2/5/' fee.js; rm *.bak") }, runs(withDatabase),
			func(w *world) { w.edit("fee.js", "days) => days", "n) => n") }, runs(withDatabase)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFees(t, "fee.test.js", needsDatabase)
			for _, step := range c.steps {
				step(w)
			}
			if !c.held {
				w.letGo().says("!two days")
				return
			}
			w.event("Stop").says("agent's own run", "two days")
			w.letGo().says("two days")
			w.event("UserPromptSubmit")
			w.touch()
			w.letGo().says("!two days")
		})
	}
}

func TestAnOldFailureThatTheAgentFirstSeesLateHoldsNothing(t *testing.T) {
	w := newFees(t, "other.test.js", `require("node:test").test("other", () => { throw "red" });`)
	w.edit("fee.js", "* 2", "+ days")
	w.runsTests("npm run test:all || node --test")
	w.letGo().says("!other")
}

func TestTheAgentsPassOnTheSameTreeIsNotRepeated(t *testing.T) {
	// Only in the agent's shell does the test pass, so a hold shows that it was run again.
	files := with(fees, "fee.js", "exports.fee = (days) => days * 2; // (process.env.RATE || 3)\n")
	bothWays(t, files, func(t *testing.T, w *world) {
		w.setenv("SQUIGGLE_WAIT=")
		w.edit("fee.js", "2; // ", "")
		w.runsTests("RATE=2 node --test 2>&1 | tail -20")
		w.letGo()
		w.event("UserPromptSubmit")
		w.shell("git checkout -q fee.js")
		w.letGo()
		w.edit("fee.js", "2; // ", "")
		w.runsTests("RATE=2 node --test other.test.js")
		w.event("Stop").says("two days")
	})
}

func TestOneSettingTurnsTheTestsOff(t *testing.T) {
	w := newFees(t, ".squiggle.toml", "[tests]\nenabled = false\n")
	doctor := func() heard { out, _ := w.Command(w.Program, "doctor").Output(); return heard{t, string(out)} }
	doctor().says("new failures of node --test")
	w.edit("fee.js", "* 2", "* 3")
	w.event("Stop").says("two days") // an agent could have written that file
	w.squiggle(0, "trust", "--yes")
	doctor().says("node --test is not run at a stop", "enabled = false")
	w.as("b", "").edit("fee.js", "days * 3", "1")
	w.as("b", "").letGo().says("!no day")
}

func TestAVerifyThatRunsNoTestsReplacesNone(t *testing.T) {
	w := newFees(t, ".squiggle.toml", "[[verify]]\nname = 'lint'\ncommand = ['true']\n")
	w.squiggle(0, "trust", "--yes")
	w.edit("fee.js", "* 2", "* 3")
	w.event("Stop").says("two days")
}
