package e2e

import (
	"path/filepath"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

const everyFile = "find . -type f -exec cksum {} + | sort"

func TestReplay(t *testing.T) {
	w := newWorld(t, shop)
	w.person("echo '// not committed' >> web/web.go")
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "widen Lookup"})
	w.edit("store/store.go", "    return strings.ToUpper(id)", "    return id").says("tab")
	w.widen().says("2 new errors")
	w.event("Stop").says("not done yet")
	w.in("web").as("a", "helper").edit("web.go", `"title"`, `"title", 1`)
	w.as("a", "helper").event("SubagentStop")
	w.person(`printf 'package old\n\nvar B int = ""\n' > old/b.go`) // an error that is not the agent's
	server := w.serve()
	w.hookedTool(server, "run_checks", args{}).says("api/api.go:6")
	w.hookedTool(server, "edit_file", change("api/api.go", "Lookup(id)", "Lookup(id, 1)")).says("fixed")
	w.shell("touch '" + filepath.Join(w.top, "ran") + "'")
	if reply := w.send(fakehost.Event{Name: "PreToolUse", Call: fakehost.Bash("git reset --hard")}); reply.Decision == "" {
		t.Fatal("the guard was silent")
	}
	w.shell("git add -A && git commit -qm wider")
	w.shell("git reset -q --hard").silent()
	w.shell("git checkout -q -b side HEAD~1").silent()
	w.shell(rename).says("2 new errors")
	w.person("rm ../ran")

	before := w.person(everyFile)
	w.squiggle(0, "eval", "replay").says("the feedback is the same", "!note:")
	if w.person(everyFile+"; test ! -e ../ran") != before {
		t.Error("the repository was written")
	}

	testenv.Write(t, w.root, map[string]string{".squiggle.toml": "[[rule]]\nid = 'no-limit'\npaths = ['**/*.go']\npattern = 'limit int'\nmessage = 'page instead'\n"})
	saved := filepath.Join(w.top, "case.jsonl")
	w.squiggle(1, "eval", "replay", "a", "--save", saved).says("after step 2: Edit store/store.go", "  + ", "page instead", "the feedback differs in")

	// A saved case is replayed from any clone, under that clone's settings.
	w.person("git clone -q . ../clone && cp .squiggle.toml ../clone && rm .squiggle.toml")
	w.in("../clone").squiggle(0, "eval", "replay", saved).says("the feedback is the same")
}

func TestReplayRunsNoCommandOfAGoal(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	w := newWorld(t, map[string]string{"notes.txt": "a\n"})
	w.hookedTool(w.serve(), "set_goal", args{"goal": "notes", "criteria": []args{{"text": "has b", "command": "grep -q b notes.txt"}}})
	w.edit("notes.txt", "a", "c")
	w.event("Stop").says("has b")
	w.squiggle(0, "eval", "replay").says("a goal with commands", "not compared: 1 answer")
}

func TestReplaySaysWhatItLacks(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n"})
	w.squiggle(2, "eval", "replay").says("no session")
	w.shell(`printf '\0\1' > picture.bin`)
	w.squiggle(0, "eval", "replay").says("left out", "picture.bin")
	w.person("rm -rf .git; git init -q")
	w.squiggle(2, "eval", "replay").says("which neither this repository")
}

func TestReplayHasTheProjectsPackagesAndTrustAndCrossesAGap(t *testing.T) {
	w := newWorld(t, map[string]string{
		"a.txt": "a\n", "b.txt": "b\n", ".gitignore": "node_modules\n", "node_modules/lint.sh": `grep -Hn bad "$@" | sed 's/:bad/: not good/'`,
		".squiggle.toml": "[[checker]]\nname = 'words'\npaths = ['*.txt']\ncommand = ['sh', 'node_modules/lint.sh', '{files}']\nformat = 'gnu'\n",
	})
	w.squiggle(0, "trust", "--yes")
	w.edit("a.txt", "a", "bad").says("not good")
	w.edit("a.txt", "bad", "fine").says("fixed")
	w.event("SessionEnd")
	w.person("echo later > b.txt; git commit -qam later")
	w.edit("b.txt", "later", "bad").says("b.txt:1")
	w.squiggle(0, "eval", "replay").says("the feedback is the same", "!note:")
	w.squiggle(0, "trust", "--revoke")
	w.squiggle(1, "eval", "replay").says("- a.txt:1", "wait for `squiggle trust`")
}

func TestReplayWhereGitConvertsLineEnds(t *testing.T) {
	w := newWorld(t, map[string]string{"a.json": "[\n1\n]\n"})
	w.person("git config core.autocrlf true; rm a.json; git checkout -q a.json")
	w.edit("a.json", "1\r", "1,\r").says("a.json:2")
	w.edit("a.json", "1,", "2").says("fixed")
	w.squiggle(0, "eval", "replay").says("the feedback is the same", "!note:")
}

func TestReplayJudgesASearchByItsInput(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n", ".env": "NAME=value\n"})
	search := fakehost.NewCall("Grep", args{"pattern": "NAME", "output_mode": "content"})
	if reply := w.send(fakehost.Event{Name: "PreToolUse", Call: search}); reply.Decision == "" {
		t.Fatal("the guard was silent")
	}
	w.squiggle(0, "eval", "replay").says("the feedback is the same", "!note:")
}
