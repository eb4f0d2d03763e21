package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

func TestMainJobInEveryKindOfWorkspace(t *testing.T) {
	for name, prepare := range map[string]func(*world) *world{
		"repository": func(w *world) *world { testenv.Commit(w.t, w.root); return w },
		"no git":     func(w *world) *world { return w },
		"no commit":  func(w *world) *world { w.person("git init -q"); return w },
		"dirty": func(w *world) *world {
			testenv.Commit(w.t, w.root)
			w.person("echo '// mine' >> store/store.go; echo 'var N int = \"mine\"' >> api/api.go")
			return w
		},
		"linked worktree": func(w *world) *world {
			testenv.Commit(w.t, w.root)
			w.person("git worktree add -q .claude/worktrees/w")
			return w.in(".claude/worktrees/w")
		},
		"no daemon":         func(w *world) *world { testenv.Commit(w.t, w.root); w.setenv("SQUIGGLE_DAEMON=off"); return w },
		"no daemon, no git": func(w *world) *world { w.setenv("SQUIGGLE_DAEMON=off"); return w },
		"no batches":        func(w *world) *world { w.Batches = false; return w },
	} {
		t.Run(name, func(t *testing.T) {
			w := prepare(newPlainWorld(t, shop))
			w.event("SessionStart").silent()
			w.edit("old/old.go", "func A", "// A is old.\nfunc A").silent()
			w.shell(rename).says("2 new errors in 2 files", "Lookup is gone", "\n  api/api.go:6:15", "web/web.go:5:19", "!old.go", "!mine")
			w.touch().silent()
			w.event("Stop").says("not done yet", "api/api.go:6")
			w.edit("api/api.go", "Lookup", "Find").says("1 fixed, 1 still open: web/web.go:5", "!undefined")
			w.edit("web/web.go", "Lookup", "Find").says("1 fixed")
			w.event("Stop").silent()
			if strings.HasPrefix(name, "no daemon") {
				w.squiggle(0, "daemon", "status").says("no daemon")
			}
		})
	}
}

func TestPathsAreAbsoluteAwayFromTheRoot(t *testing.T) {
	w := newWorld(t, shop)
	w.in("store").edit("store.go", "func Lookup", "func Find").says(filepath.Join(w.root, "api/api.go") + ":6")
}

func TestOthersChangesAreNotTheAgents(t *testing.T) {
	w := newWorld(t, shop)
	w.touch().silent()
	w.person(rename)
	w.touch().silent()
	w.as("b", "").edit("api/api.go", "func Name", "var N int = \"b\"\n\nfunc Name").says("1 new error", "api/api.go:5")
	w.edit("api/api.go", "package api", "// Package api.\npackage api").says("another agent", "!error")
	w.event("Stop").silent()
	w.as("b", "").event("Stop").says("1 error", "api/api.go:6")
}

func TestASquiggleFollowsAFileThatAPersonMoves(t *testing.T) {
	w := newWorld(t, shop)
	w.shell("echo 'var V = w' >> web/web.go").says("1 new error")
	w.person("mkdir site && git mv web/web.go site/page.go && echo 'var U = u' >> site/page.go")
	w.touch().says("!fixed", "!error")
	w.event("Stop").says("1 error", "site/page.go", "undefined: w", "!undefined: u")
	w.person("git rm -qf site/page.go")
	w.touch().says("1 fixed")
}

func TestAnEditBeatsAnotherAgentsRunningCommand(t *testing.T) {
	w := newWorld(t, shop)
	end := w.begin(fakehost.Bash("sleep 60"))
	w.as("b", "").widen().says("2 new errors", "!may not be yours")
	end().silent()
}

func TestOverlappingCommandsAreUncertain(t *testing.T) {
	w := newWorld(t, shop)
	b := w.as("b", "")
	w.touch()
	end := w.begin(fakehost.Bash("make"))
	b.shell(rename).says("api/api.go:6", "may not be yours")
	end().says("api/api.go:6", "may not be yours")
	for _, agent := range []*world{w, b} {
		agent.touch().silent()
		agent.event("Stop").silent()
	}
}

func TestBackgroundCommand(t *testing.T) {
	w := newWorld(t, shop)
	call := fakehost.NewCall("Bash", args{"command": "generate", "run_in_background": true})
	w.touch()
	w.begin(call)().silent()
	w.person(rename)
	notice := fakehost.Event{Name: "UserPromptSubmit", Prompt: "<task-notification>\n<tool-use-id>" + call.ID + "</tool-use-id>\n</task-notification>"}
	heard{t, w.send(notice).Model}.says("api/api.go:6", "may not be yours")
	w.event("Stop").silent()
	w.person("echo 'var N int = \"\"' >> api/api.go")
	w.touch().silent()
}

func TestACallWithNoEndClaimsUntilTheNextPrompt(t *testing.T) {
	w := newWorld(t, shop)
	w.begin(fakehost.Bash("denied"))
	w.event("UserPromptSubmit").silent()
	w.person(rename)
	w.touch().silent()
}

// A check starts when the file is written, and must lay no blame before the call has ended.
func TestWhatAPersonWritesBeforeDenyingAnEditHoldsNothing(t *testing.T) {
	w := newWorld(t, shop)
	for range 3 { // the first checks are too slow to start early
		w.touch().silent()
	}
	w.begin(fakehost.NewCall("Edit", args{"file_path": filepath.Join(w.root, "store/store.go")}))
	w.person(rename)
	w.event("UserPromptSubmit").says("api/api.go:6", "may not be yours")
	w.event("Stop").silent()
}

func TestAnEditIsJudgedByItsLastWrite(t *testing.T) {
	w := newWorld(t, shop)
	w.Batches = false
	edit := func(writes string) heard {
		call := fakehost.NewCall("Edit", args{"file_path": filepath.Join(w.root, "web/web.go")})
		return w.heard(w.Do(call, func() error { w.person(writes); return nil }))
	}
	for range 3 {
		edit("echo 'var V = w' >> web/web.go; sleep 0.1; git checkout -q web").silent()
		edit("echo '// Fine.' >> web/web.go; sleep 0.1; echo 'var V = w' >> web/web.go").says("1 new error", "undefined: w")
		edit("git checkout -q web").says("1 fixed")
	}
}

func TestOnlyThePostHookIsWired(t *testing.T) {
	w := newWorld(t, shop)
	w.person(rename)
	edit := fakehost.NewCall("Edit", change(filepath.Join(w.root, "store/store.go"), "Lookup", "Find"))
	heard{t, w.send(fakehost.Event{Name: "PostToolUse", Call: edit}).Model}.says("api/api.go:6", "!old.go")
}

func TestAFormatterAfterTheEditChangesNoBlame(t *testing.T) {
	w := newWorld(t, shop)
	w.touch()
	call := fakehost.NewCall("Write", args{"file_path": filepath.Join(w.root, "api/new.go")})
	w.send(fakehost.Event{Name: "PreToolUse", Call: call})
	w.person("printf 'package api\\nvar N int = \"n\"\\n' > api/new.go")
	w.send(fakehost.Event{Name: "PostToolUse", Call: call})
	w.person("gofmt -w api/new.go")
	heard{t, w.send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}}).Model}.says("api/new.go:3", "!may not")
}

func TestGit(t *testing.T) {
	w := newWorld(t, shop)
	w.person("git switch -qc broken; " + rename + "; git commit -qam broken; git switch -q main; echo 'var N int = \"mine\"' >> web/web.go")
	w.shell("git stash -q").silent()
	w.shell("git switch -q broken").silent()
	w.shell("git switch -q main").silent()
	w.shell("git stash pop -q").silent() // the person's error is back, and is still theirs
	w.shell("git checkout -q web").silent()

	w.widen().says("2 new errors")
	w.shell("git stash -q").says("2 fixed")
	w.event("Stop").silent()
	w.person("git stash pop -q")
	w.touch().says("2 new errors", "!may not")
	w.shell("git commit -qam wide").silent()
	w.event("Stop").says("api/api.go:6")
	w.shell("echo 'var M int = \"\"' >> api/api.go; git commit -qam more").says("1 new error", "api/api.go:8")
}

func TestWhatAMergeMixesIntoTheAgentsFileHoldsNothing(t *testing.T) {
	w := newWorld(t, shop)
	w.person("git switch -qc broken; echo 'var N int = \"theirs\"' >> store/store.go; git commit -qam broken; git switch -q main")
	w.edit("store/store.go", "package store", "// Package store has names.\npackage store").silent()
	w.shell("git stash -q && git merge -q broken && git stash pop -q").says("theirs", "may not be yours")
	w.event("Stop").silent()
}

func TestAnOldErrorThatWasHiddenStaysOld(t *testing.T) {
	w := newWorld(t, with(shop, "web/more.go", "package web\n\nvar N int = Title\n"))
	w.edit("store/store.go", "func Lookup", "func Find").says("2 new errors")
	w.edit("web/web.go", "Lookup", "Find").says("1 fixed", "!more.go")
}

// batch runs commands as the calls of one model turn.
func (w *world) batch(commands ...string) heard {
	w.t.Helper()
	var calls []fakehost.Call
	for i, command := range commands {
		calls = append(calls, fakehost.Bash(command))
		w.send(fakehost.Event{Name: "PreToolUse", Call: calls[i]})
		w.person(command)
		heard{w.t, w.send(fakehost.Event{Name: "PostToolUse", Call: calls[i]}).Model}.silent()
	}
	return heard{w.t, w.send(fakehost.Event{Name: "PostToolBatch", Calls: calls}).Model}
}

func TestASlowCheckerNeverSeesTheMiddleOfABatch(t *testing.T) {
	w := newWorld(t, map[string]string{
		".squiggle.toml": "[[checker]]\nname = 'sql'\npaths = ['*.sql']\ncommand = ['sh', 'lint.sh', '{files}']\n",
		"lint.sh":        `if grep -q halfway "$@"; then sleep 1000; fi; sleep 0.2; grep -Hn bad "$@" | sed 's/:bad/: wrong/'`,
		"a.sql":          "good\n",
	})
	w.squiggle(0, "trust", "--yes")
	w.edit("a.sql", "good", "bad").says("1 new")
	w.batch("true").silent() // which its cache answers at once
	w.batch("echo halfway > a.sql", "sleep 0.5; echo fine > a.sql").says("1 fixed")
}

// A check starts as each call ends, and only that of the last one may count.
func TestOnlyTheEndOfABatchIsJudged(t *testing.T) {
	w := newWorld(t, shop)
	w.edit("api/api.go", "func Name", "// Name is one.\nfunc Name").silent()
	for range 3 { // the first checks are too slow to start early
		w.event("UserPromptSubmit")
		w.batch("cp old/old.go moved; echo package old > old/old.go", "mv moved old/new.go").silent()
		w.batch("mv old/new.go old/old.go").silent()
		w.batch("echo '// Fine.' >> web/web.go", "echo 'var V = w' >> web/web.go").says("1 new error", "undefined: w")
		w.batch("echo 'var U = w' >> web/web.go", "git checkout web").says("1 fixed", "!new error")
	}
}

func TestAnEmbeddedFileThatGoesBreaksItsPackage(t *testing.T) {
	w := newWorld(t, with(shop, "site/static/css/a.css", "a", "site/static/_draft", "b", "site/a.tmpl", "a", "site/b.tmpl", "b", "site/VERSION", "1",
		"site/site.go", "package site\n\nimport \"embed\"\n\n//go:embed static *.tmpl\nvar Files embed.FS\n\n//go:embed VERSION\nvar Version string\n"))
	w.edit("site/site.go", "package site", "// Package site.\npackage site").silent()
	w.shell("rm site/a.tmpl; echo 2 > site/VERSION").says("!error")
	w.person("go build ./site")
	w.shell("mv site/VERSION .").says("1 new error", "site/site.go:9", "pattern VERSION: no matching files")
	w.shell("rm -r site/b.tmpl site/static/css").says("2 new errors", "pattern *.tmpl", "pattern static: the folder has no file")
	w.person("! go build ./site")
	w.shell("git checkout site").says("3 fixed")
}

func TestAnEmbeddedFileThatGoesIsNoticedWithNoDaemon(t *testing.T) {
	w := newWorld(t, with(shop, "site/text/VERSION", "1",
		"site/site.go", "package site\n\nimport _ \"embed\"\n\n//go:embed text/VERSION\nvar Version string\n"))
	w.setenv("SQUIGGLE_DAEMON=off")
	w.shell("rm -r site/text").says("1 new error", "site/site.go:5", "no matching files")
	w.squiggle(1, "check").says("site/site.go:5")
	w.shell("git checkout site").says("1 fixed")
}

func TestAnUnusedImportWaitsOneStep(t *testing.T) {
	w := newWorld(t, shop)
	w.edit("api/api.go", "import ", "import \"fmt\"\nimport ").silent()
	w.begin(fakehost.NewCall("Read", args{"file_path": filepath.Join(w.root, "api/api.go")}))().silent()
	w.touch().says("api/api.go:3", "fmt")
	w.edit("web/web.go", "import ", "import \"os\"\nimport ").silent()
	w.event("Stop").says("2 errors", "web/web.go:3")
}

func TestASyntaxErrorHidesWhatIsBehindIt(t *testing.T) {
	w := newWorld(t, shop)
	w.edit("store/store.go", "Lookup(id string) string {", "Lookup(id string, limit int) string {{").says("1 new error", "store/store.go", "!api.go", "!not checked")
	w.edit("api/api.go", "func Name", "// Name names.\nfunc Name").silent()
	w.edit("store/store.go", "{{", "{").says("2 new errors", "api/api.go:7", "1 fixed")
}

func TestAnErrorThatComesBackBehindASyntaxErrorIsNewAgain(t *testing.T) {
	bothWays(t, with(shop, "z/z.go", "package z\n"), func(t *testing.T, w *world) {
		w.widen().says("2 new errors")
		w.edit("z/z.go", "package z", "package z\nfunc (").says("z/z.go:2")
		w.edit("api/api.go", "Lookup(id)", "Lookup(id, 1)").says("1 fixed")
		w.edit("api/api.go", "Lookup(id, 1)", "Lookup(id)").says("1 new error", "api/api.go:6")
		w.edit("z/z.go", "func (", "").says("1 fixed", "2 still open")
		w.event("Stop").says("2 errors")
	})
}

func TestAnOldErrorStaysOldWhileItsTwinWaitsBehindASyntaxError(t *testing.T) {
	bothWays(t, with(shop, "z/z.go", "package z\n"), func(t *testing.T, w *world) {
		w.shell(`echo 'func (' >> z/z.go; printf 'package old\n\nfunc B() int {\n\treturn missing // 1\n}\n\nfunc A() int {\n\treturn missing\n}\n' > old/old.go`).
			says("2 new errors", "old/old.go:4")
		w.edit("old/old.go", "// 1", "// 2").silent()
		w.edit("old/old.go", "// 2", "// 3").silent()
		w.edit("z/z.go", "func (", "").says("1 fixed", "1 still open")
	})
}

func TestSomeoneElsesSyntaxErrorIsNamedOnce(t *testing.T) {
	w := newWorld(t, with(shop, "store/bad.go", "package store\n\nfunc (\n"))
	w.edit("api/api.go", "return store", "return 1 + store").says("not checked: api/api.go", "store/bad.go:3", "!new error")
	w.edit("api/api.go", "1 +", "2 +").silent()
	w.person("rm store/bad.go")
	w.touch().says("1 new error", "api/api.go:6")
}

func TestSubagentsSquigglesPassToTheParent(t *testing.T) {
	w := newWorld(t, shop)
	end := w.begin(fakehost.NewCall("Agent", args{"prompt": "widen"}))
	sub := w.as("a", "sub")
	sub.widen().says("2 new errors")
	sub.edit("web/web.go", `"title"`, `"title", 1`).says("1 fixed")
	sub.event("SubagentStop").silent()
	end().says("1 new error", "api/api.go:6")
	w.event("Stop").says("api/api.go:6")
}

func TestAnEditInAnotherWorkspaceHoldsTheStop(t *testing.T) {
	w := newWorld(t, shop)
	w.person("git worktree add -q ../other")
	other := w.in("../other")
	w.edit(filepath.Join(other.Cwd, "store/store.go"), "func Lookup", "func Find").says(filepath.Join(other.Cwd, "api/api.go") + ":6")
	w.event("Stop").says("other/api/api.go:6")
}

func TestGate(t *testing.T) {
	w := newWorld(t, shop)
	breakOne := func(n int) {
		w.shell(fmt.Sprintf("echo 'var N%d int = \"%[1]d\"' >> api/api.go", n)).says("1 new error")
	}
	breakOne(1)
	w.event("Stop").says("not done yet")
	w.edit("api/api.go", "package api", "// Package api.\npackage api").silent()
	reply := w.send(fakehost.Event{Name: "Stop"}) // the same set, a line further down
	heard{t, reply.Model}.silent()
	heard{t, reply.User}.says("stopped with 1 error", "api/api.go:9")
	for n := 2; n <= 3; n++ {
		breakOne(n)
		w.event("Stop").says("not done yet")
	}
	breakOne(4)
	w.event("Stop").silent()

	w.event("UserPromptSubmit").silent()
	if reply := w.send(fakehost.Event{Name: "Stop"}); reply != (fakehost.Reply{}) {
		t.Fatalf("a turn that changed nothing got %+v", reply)
	}
	w.touch()
	w.event("Stop").says("4 errors")
}

// holdUp keeps the runs of a tool that have a word among their arguments from starting, until release is called.
func (w *world) holdUp(tool, word string) (release func()) {
	w.t.Helper()
	slow := filepath.Join(w.top, "slow")
	w.program(filepath.Join(slow, tool), fmt.Sprintf(`case "$*" in *%s*) %s;; esac; exec '%s' "$@"`, word, until("[ -e '"+slow+"/open' ]"), testenv.Tool(w.t, tool)))
	w.setenv("PATH=" + slow + string(os.PathListSeparator) + os.Getenv("PATH"))
	return func() { testenv.Write(w.t, slow, map[string]string{"open": ""}) }
}

// widenInHaste makes a change whose check ends only after the step has been answered.
func (w *world) widenInHaste() heard {
	w.t.Helper()
	defer w.holdUp("go", "list")()
	w.event("UserPromptSubmit") // which waits for the files to be listed
	hasty := w.as("a", "")
	hasty.setenv("SQUIGGLE_WAIT=0s")
	return hasty.widen()
}

func TestASlowCheckIsNamedAndDeliveredLater(t *testing.T) {
	w := newWorld(t, shop)
	w.widenInHaste().says("not checked: store/store.go", "will follow", "!api.go")
	w.person("sed -i.bak 's/\"title\"/\"title\", 1/' web/web.go")
	w.touch().says("1 new error", "api/api.go:6", "!web.go")
}

func TestNoStepWaitsLongForTheFilesToBeListed(t *testing.T) {
	w := newWorld(t, with(shop, ".env", "KEY=1\n"))
	release := w.holdUp("git", "ls-files")
	w.setenv("SQUIGGLE_WAIT=0s")
	w.event("SessionStart").silent()
	w.widen().says("not checked yet", "still being listed")
	if verdict := w.send(fakehost.Event{Name: "PreToolUse", Call: fakehost.Bash("cat .env")}); verdict.Decision != "deny" {
		t.Errorf("the guard said %+v", verdict)
	}
	w.shell("echo 'var V = w' >> web/web.go").silent()
	release()
	w.setenv("SQUIGGLE_WAIT=2m")
	w.squiggle(0, "daemon", "status") // which waits for the listing
	w.touch().says("3 new errors", "api/api.go:6", "undefined: w", "may not be yours", "!old.go")
	w.squiggle(0, "trace", "show").says("still being listed", "cat .env")
}

func TestStepsStopWaitingForACheckerThatIsAlwaysLate(t *testing.T) {
	w := newWorld(t, map[string]string{
		".squiggle.toml": "[[checker]]\nname = 'sql'\npaths = ['*.sql']\ncommand = ['sh', 'lint.sh', '{files}']\n",
		"lint.sh":        `until [ -e "$(cat gate.txt)" ]; do sleep 0.05; done; grep -Hn bad "$@" | sed 's/:bad/: wrong/'`,
		"a.sql":          "v0\n",
	})
	gate := filepath.Join(w.root, "open.txt")
	w.person("echo '" + gate + "' > gate.txt")
	w.squiggle(0, "trust", "--yes")
	w.event("UserPromptSubmit") // which waits for the files to be listed
	w.setenv("SQUIGGLE_WAIT=200ms")
	w.edit("a.sql", "v0", "v1").says("not checked: a.sql", "!only the stop")
	w.edit("a.sql", "v1", "v2").says("not checked: a.sql", "only the stop waits")
	w.setenv("SQUIGGLE_WAIT=1h")
	w.edit("a.sql", "v2", "bad").silent()
	w.person("touch open.txt")
	w.event("Stop").says("a.sql:1", "wrong")
}

func TestTheStopOutwaitsASlowCheckerByDefault(t *testing.T) {
	// Two waits of 3 s, the step's and the stop's, would end before this checker does.
	bothWays(t, map[string]string{
		".squiggle.toml": "[[checker]]\nname = 'sql'\npaths = ['*.sql']\ncommand = ['sh', 'lint.sh', '{files}']\n",
		"lint.sh":        `grep -q bad "$@" && sleep 8; grep -Hn bad "$@" | sed 's/:bad/: wrong/'`,
		"a.sql":          "good\n",
	}, func(t *testing.T, w *world) {
		w.squiggle(0, "trust", "--yes")
		w.event("UserPromptSubmit") // which waits for the files to be listed
		w.setenv("SQUIGGLE_WAIT=")
		w.edit("a.sql", "good", "bad").says("not checked: a.sql")
		w.event("Stop").says("not done yet", "a.sql:1", "wrong")
	})
}

func TestAFloodFitsTheBudget(t *testing.T) {
	files := with(shop)
	for i := range 500 {
		files[fmt.Sprintf("many/f%d.go", i)] = fmt.Sprintf("package many\n\nimport \"example.com/shop/store\"\n\nvar V%d = store.Lookup(\"\")\n", i)
	}
	w := newWorld(t, files)
	for _, h := range []heard{w.widen(), w.event("Stop")} {
		if h.says("502 ", "more in", "run_checks"); len(h.text) >= 2000 {
			t.Errorf("%d characters", len(h.text))
		}
	}
}

func TestMissedEditsAreExplained(t *testing.T) {
	w := newWorld(t, with(shop, "a.txt", "x = 1\ny = 2\nx = 1\n", "secret.txt", "the word\n",
		".claude/settings.json", `{"permissions": {"deny": ["Read(./secret.txt)"]}}`))
	w.edit("store/store.go", "    return strings.ToUpper(id)", "").says("store/store.go:7", "tab", "\n\treturn strings.ToUpper(id)")
	w.edit("a.txt", "x = 1", "x = 2").says("a.txt:1", "a.txt:3")
	w.edit("secret.txt", "the ward", "").silent()
}

func TestALanguageWithNoCheckerIsNamedOnce(t *testing.T) {
	w := newWorld(t, shop)
	w.shell("echo x > A.scala").says("not checked: A.scala", "Scala")
	w.shell("echo x > B.scala").silent()
}

func TestAHomeFolderGetsChecksOfNamedFilesOnly(t *testing.T) {
	w := newPlainWorld(t, shop)
	w.setenv(testenv.Home(w.root)...)
	w.edit("api/api.go", "return store", "return 1 + store").says("api/api.go:6", "only the files that edit tools name")
	w.edit("api/api.go", "1 + ", "").says("1 fixed", "!only")
}

func TestASquiggleStaysOpenWhenACommandMovesItsLine(t *testing.T) {
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.edit("api/api.go", "Lookup(id)", "Lookup(1)").says("api/api.go:6")
		w.person("echo '// End.' >> api/api.go")
		w.shell("{ echo '// Start.'; cat api/api.go; } > ../moved; mv ../moved api/api.go").silent()
		w.event("Stop").says("api/api.go:7")
	})
}
