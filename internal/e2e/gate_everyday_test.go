package e2e

import (
	"fmt"
	"testing"

	"squiggle/internal/testenv"
)

func TestAChangeOutsideTheProjectEndsALoop(t *testing.T) {
	w := newWorld(t, shop)
	try := func() heard { model, _ := w.fail("sh ../try.sh", "no"); return model }
	for i := range 4 {
		w.shell(fmt.Sprintf("echo 'exit 1 # %d' > ../try.sh", i)).silent()
		try().silent()
	}
	try().silent()
	try().says("3 times")
}

func TestAGuideMeetsAnErrorWhoseStatusIsHidden(t *testing.T) {
	w := newWorld(t, with(shop, ".squiggle/guides/db.md", "---\ndescription: Start the database first\nerrors: no such table\n---\n"))
	prints := func(command string) heard {
		reply := w.hookWith(args{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": args{"command": command},
			"tool_use_id": command, "tool_response": args{"stdout": "no such table: users"}})
		return heard{t, reply.HookSpecificOutput.AdditionalContext}
	}
	prints("grep -h table db.go 2>&1 | head").silent()
	prints("./run 2>&1 | tail -5").says("Start the database first")
}

func TestAGuideComesWithAHeldStop(t *testing.T) {
	w := newWorld(t, with(shop, ".squiggle/guides/docs.md", "---\ndescription: Run make docs\nerrors: docs are stale\n---\n",
		".squiggle.toml", `[[verify]]
name = "docs"
command = ["sh", "-c", "grep -q ToUpper store/store.go || { echo error: docs are stale; false; }"]
`))
	w.squiggle(0, "trust", "--yes")
	w.edit("store/store.go", "ToUpper", "ToLower").silent()
	w.event("Stop").says("not done yet", "Run make docs")
	w.letGo().says("docs are stale")
}

func TestThePersonHearsOnceThatTheSandboxMayHinderTests(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	w := newWorld(t, with(shop, ".squiggle.toml", `[[verify]]
name = "db"
command = ["sh", "-c", "echo 'error: connection refused'; false"]
`))
	w.squiggle(0, "trust", "--yes")
	w.edit("store/store.go", "ToUpper", "ToLower").silent()
	w.letGo().says("failed before the changes too", "network = true")
	w.event("UserPromptSubmit")
	w.edit("store/store.go", "ToLower", "ToTitle").silent()
	w.letGo().says("!network = true")
}

func TestAVisitToAnotherBranchClearsNoSquiggle(t *testing.T) {
	w := newWorld(t, shop)
	w.widen()
	w.edit("store/store.go", "finds", "gives")
	w.shell("git switch -qc work; git commit -qam work")
	w.shell("git switch -q main").says("2 fixed")
	w.shell("git switch -q work").says("2 new errors")
	w.event("Stop").says("api/api.go:6")
}
