package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

func (w *world) start(source string) heard {
	w.t.Helper()
	return heard{w.t, w.hookWith(args{"hook_event_name": "SessionStart", "source": source}).HookSpecificOutput.AdditionalContext}
}

func TestTheNoteSaysWhereTheAgentStood(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.start("startup").silent()
		w.start("compact").silent()
		w.hookedTool(w.serve(), "set_goal", documentLookups)
		w.widen()
		w.fail("make docs", "no rule")
		want := []string{"document lookups", "the README names Lookup", "store/store.go", "api/api.go:6", "`make docs`, 1 time"}
		w.start("compact").says(want...)
		w.event("SessionEnd")
		w.squiggle(0, "daemon", "stop")
		w.as("b", "").start("startup").says("document lookups", "!\n")
		w.start("resume").says(want...)
	})
}

func TestTheNoteKeepsToItsBudget(t *testing.T) {
	w := newWorld(t, shop)
	long := strings.Repeat("word ", 300)
	var criteria []args
	for i := range 20 {
		criteria = append(criteria, args{"text": fmt.Sprint(i, long)})
	}
	w.hookedTool(w.serve(), "set_goal", args{"goal": long, "criteria": criteria}).says("recorded")
	w.shell(`for i in $(seq 80); do echo "package api; var V$i = missing$i" > api/a_rather_long_name_$i.go; done`)
	w.fail(long, "no")
	if note := w.start("compact").says("80 errors", "api/a_rather_long_name_1.go:1", "more", "last failing command"); len(note.text) > 1500 {
		t.Errorf("%d bytes:\n%s", len(note.text), note.text)
	}
	if held := w.event("Stop").says("80 errors"); len(held.text) > 2000 {
		t.Errorf("%d bytes:\n%s", len(held.text), held.text)
	}
}

func TestAnAgentIsToldOnceOfAnothersChange(t *testing.T) {
	a := newWorld(t, shop)
	b := a.as("b", "")
	a.edit("README.md", "shop", "shop 1").silent()
	a.as("a", "sub").edit("README.md", "1", "2").silent() // it goes on with its parent's work
	a.as("a", "sub").event("SubagentStop")
	b.edit("web/web.go", "title", "name").silent()
	b.edit("README.md", "2", "3").says("another agent (session a) changed README.md")
	a.edit("README.md", "3", "4").says("session b")
	b.edit("README.md", "4", "5").silent()
	b.event("SessionEnd")
	a.edit("web/web.go", "name", "title").silent()
}

func TestStatusShowsEveryWorktree(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	a := newWorld(t, with(shop, ".gitignore", "trees/\n"))
	a.squiggle(0, "status").says("no agent")
	a.person("git worktree add -q trees/b")
	b := a.as("b", "").in("trees/b")
	a.hookedTool(a.serve(), "set_goal", documentLookups)
	b.widen()
	b.squiggle(0, "daemon", "stop")
	for _, w := range []*world{a, b} {
		w.squiggle(0, "status").says("session a", "document lookups", "trees/b\n  session b", "2 open errors", "api/api.go:6")
	}
}

func TestAnEventThatArrivesTwiceIsAnsweredOnce(t *testing.T) {
	w := newWorld(t, shop)
	w.widen()
	stop := args{"hook_event_name": "Stop"}
	heard{t, w.hookWith(stop).HookSpecificOutput.AdditionalContext}.says("not done yet")
	if echo := w.hookWith(stop, "--host", "claude"); echo != (hookReply{}) {
		t.Errorf("the other wiring was told %+v", echo)
	}
	heard{t, w.hookWith(stop, "--host", "claude").SystemMessage}.says("stopped with 2 errors")
	heard{t, w.hookWith(stop).SystemMessage}.silent()
}

func TestClaudeCodeGetsTheNoteAfterACompaction(t *testing.T) {
	w := newWorld(t, shop)
	w.claudeWithPlugin(map[string][]turn{"": {use("Bash", args{"command": rename})}})
	plugin, _ := filepath.Abs("../..")
	again := func(prompt string) string {
		return strings.Join(w.claude(nil, "-p", prompt, "--continue", "--plugin-dir", plugin).Seen[""], "\n")
	}
	again("/compact")
	heard{t, again("go on")}.says("where you stood", "api/api.go:6")
}
