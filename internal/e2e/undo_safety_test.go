//go:build unix

package e2e

import (
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

var homestead = map[string]string{"notes.md": "old\n", ".gitignore": "uploads/\nprivate/\ndist/\nnode_modules/\n.env\n*.mp4\n"}

func (w *world) prompt(text string) {
	w.t.Helper()
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: text})
}

func TestACommandThatWritesNothingClaimsNothing(t *testing.T) {
	bothWays(t, shop, func(t *testing.T, w *world) {
		end := w.begin(fakehost.Bash("go version && git log --oneline | head"))
		w.person("echo chapter > chapter.md; echo 'var V = half' >> api/api.go")
		end().silent()
		w.event("Stop").silent()
		w.squiggle(1, "undo").says("nothing to undo", "!go version")
		w.read("chapter.md").says("chapter")
	})
}

func TestUndoRestoresWhatGitDoesNotHave(t *testing.T) {
	bothWays(t, homestead, func(t *testing.T, w *world) {
		w.person(`mkdir -p uploads/2026 private; echo photo > uploads/2026/p.jpg; echo plan > private/plan.md; echo draft > draft.txt
			head -c 40000000 /dev/urandom > film.mp4; head -c 5000000 /dev/urandom > data.bin`)
		sums := func() string {
			return w.person("find . -name .git -prune -o -type f -print | sort | xargs cksum; find . -name .git -prune -o -print | sort")
		}
		start := sums()
		for _, command := range []string{
			"rm -rf uploads", "rm film.mp4", ": > film.mp4", "echo new > private/plan.md", "sed -i.bak s/plan/x/ private/plan.md; rm private/*.bak",
			"mv private/plan.md plan.md", "git clean -qfdX", "find uploads -name '*.jpg' -delete", "cp draft.txt private/plan.md",
			"mkdir assets; mv data.bin assets/", `sh -c 'perl -e "rename q(data.bin), q(moved.bin)"'`,
		} {
			end := w.begin(fakehost.Bash(command))
			w.person(command)
			end()
			after := sums()
			for _, c := range []struct{ flag, want string }{{"--redo=false", start}, {"--redo", after}, {"--redo=false", start}} {
				w.squiggle(0, "undo", c.flag)
				if got := sums(); got != c.want {
					t.Fatalf("%s, then undo %s, left\n%swant\n%s", command, c.flag, got, c.want)
				}
			}
		}
	})
}

func TestBuildOutputAndSecretsAreNotKept(t *testing.T) {
	w := newWorld(t, homestead)
	w.person("mkdir -p dist uploads/node_modules/x; echo built > dist/a.js; echo dep > uploads/node_modules/x/i.js; echo PASS=dummy1234567 > uploads/.env")
	w.prompt("the password is dummy1234567, so clean up")
	end := w.begin(fakehost.Bash("rm -rf dist uploads"))
	w.person("rm -rf dist uploads")
	end()
	w.squiggle(1, "undo").says("uploads/.env: it is secret", "!dist/a.js", "!i.js")
	w.squiggle(0, "undo", "--list").says("clean up")
	heard{t, w.person(`cd "$SQUIGGLE_HOME"/workspaces/*/undo; find . -type f | xargs zcat -f`)}.says("!dummy1234567", "!built", "!dep")
}

func TestWhatIsTooLargeToKeepIsAskedAbout(t *testing.T) {
	testenv.Tool(t, "truncate")
	w := newWorld(t, homestead)
	w.person("mkdir uploads dist; truncate -s 3G uploads/raw.bin dist/image.bin; truncate -s 300M film.mp4")
	w.verdict("rm -rf uploads").says("ask: ", "uploads (1 file, 3072 MB)", "too large to keep")
	w.verdict("curl -o film.mp4 example.com").says("ask: ", "too large to keep")
	w.verdict("rm film.mp4").silent()
	w.verdict("rm -rf dist; mv uploads old").silent()
}

func TestUndoByPromptPathAndDryRun(t *testing.T) {
	bothWays(t, homestead, func(t *testing.T, w *world) {
		w.prompt("first wish")
		w.edit("notes.md", "old", "one")
		w.prompt("second wish")
		w.edit("notes.md", "one", "two")
		w.shell("mkdir sub; echo a > sub/a; echo b > b")
		w.squiggle(0, "undo", "--list").says("prompt: first wish", "b, sub/a  `mkdir sub; echo a > sub/a; echo b > b`  prompt: second wish")
		w.squiggle(0, "undo", "--prompt", "--dry-run").says("would undo steps 2 to 3", "-two\n+one", "removed b")
		w.read("notes.md").says("two")
		w.in("sub").squiggle(0, "undo", "a").says("removed sub/a", "!removed b")
		w.squiggle(0, "undo", "--prompt").says("restored notes.md", "removed b")
		w.read("notes.md").says("one")
		w.squiggle(0, "undo", "--prompt")
		w.read("notes.md").says("old")
		w.squiggle(0, "undo", "--redo")
		w.prompt("a question")
		w.squiggle(1, "undo", "--prompt").says("no step is recorded since the last prompt")
	})
}

func TestAGrowingLogBlocksNothing(t *testing.T) {
	w := newWorld(t, homestead)
	w.person("echo started > server.log")
	w.edit("notes.md", "old", "one")
	for _, command := range []string{"make a", "make b", "sed -i.bak s/one/two/ notes.md; rm notes.md.bak"} {
		end := w.begin(fakehost.Bash(command))
		w.person("echo request >> server.log; " + strings.ReplaceAll(command, "make", ":"))
		end()
	}
	w.person("echo request >> server.log")
	w.squiggle(1, "undo").says("restored notes.md", "server.log: someone has changed it since")
	w.squiggle(0, "undo").says("undid step 1", "not undone: 2, 3, 4")
	w.read("notes.md").says("old")
}

func TestUndoNamesTheCommandsThatItPassesOver(t *testing.T) {
	w := newWorld(t, homestead)
	w.person("git switch -qc other; echo x > theirs; git add theirs; git commit -qm theirs; git switch -q -")
	w.edit("notes.md", "old", "one")
	w.shell("sh -c 'mkdir dist; date > dist/out'")
	w.shell("git switch -q other")
	w.squiggle(0, "undo").says("restored notes.md", "not undone: `sh -c 'mkdir dist", "during `git switch -q other`, such as theirs")
}

func TestAnAgentMayDiscardItsOwnChangesAndUndoBringsThemBack(t *testing.T) {
	w := newWorld(t, homestead)
	w.person("echo later > notes.md; git commit -qam later")
	w.edit("notes.md", "later", "mine")
	w.shell("echo x > new.txt")
	heard{t, w.as("a", "helper").send(fakehost.Event{Name: "PreToolUse", Call: fakehost.Bash("git checkout .")}).Decision}.says("ask")
	w.event("UserPromptSubmit") // which ends the call that was only proposed
	for _, command := range []string{"git checkout -q .", "git clean -qfd && git reset -q --hard HEAD~0", "git checkout -qf HEAD~1"} {
		w.verdict(command).silent()
		w.event("UserPromptSubmit")
		w.shell(command)
		w.squiggle(0, "undo", "notes.md")
		w.read("notes.md").says("mine")
		w.person("git checkout -q notes.md; git checkout -q main")
		w.edit("notes.md", "later", "mine")
	}
	w.person("echo theirs >> notes.md")
	w.verdict("git checkout .").says("ask: ", "notes.md")
}

func TestTheUsersStagedWorkIsNotTheAgentsOwn(t *testing.T) {
	w := newWorld(t, with(homestead, "other.md", "old\n"))
	w.shell("echo own >> other.md; git add other.md")
	w.edit("other.md", "own", "still own")
	w.person("echo mine >> notes.md; echo new > new.md; git add notes.md new.md")
	w.edit("notes.md", "old", "older")
	w.edit("new.md", "new", "newer")
	w.verdict("git reset --hard").says("ask: ", "new.md, notes.md", "!other.md")
}

func TestAUsersFolderNamedLikeBuildOutputIsKept(t *testing.T) {
	w := newWorld(t, homestead)
	w.person(`mkdir -p private/out private/app/out; echo chapter > private/out/1.md
		echo '{}' > private/app/package.json; echo built > private/app/out/a.js`)
	w.shell("touch private/out/1.md; rm -rf private")
	w.squiggle(0, "undo").says("restored private/out/1.md", "!a.js")
}

func TestFilesAreKeptBeforeTheProjectIsListed(t *testing.T) {
	w := newWorld(t, homestead)
	w.person("mkdir uploads; echo photo > uploads/p.jpg")
	release := w.holdUp("git", "ls-files")
	w.setenv("SQUIGGLE_WAIT=0s")
	w.prompt("clean up")
	w.shell("rm -rf uploads").says("not checked yet")
	release()
	w.squiggle(0, "undo", "--prompt").says("restored uploads/p.jpg")
}

func TestAFailingCommandIsStoredWithoutTheProjectsSecrets(t *testing.T) {
	w := newWorld(t, homestead)
	w.person("echo DB_PASS=plainwordvalue77 > .env")
	w.send(fakehost.Event{Name: "PostToolUseFailure", Call: fakehost.Bash("login plainwordvalue77"), Error: "Exit code 1"})
	w.squiggle(0, "status").says("login", "!plainwordvalue77")
	w.squiggle(0, "daemon", "stop")
	heard{t, w.person(`grep -rl plainwordvalue77 "$SQUIGGLE_HOME" || true`)}.silent()
}

func TestWhatAnInterruptedSubagentSilencedReachesTheUser(t *testing.T) {
	w := newWorld(t, with(shop, "api/a_test.go", "package api\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tt.Fatal()\n}\n"))
	w.touch()
	const skip = "sed -i.bak 's/t.Fatal()/t.Skip(); &/' api/a_test.go; rm api/*.bak"
	sub, call := w.as("a", "sub"), fakehost.Bash(skip)
	sub.send(fakehost.Event{Name: "PreToolUse", Call: call})
	w.person(skip)
	sub.send(fakehost.Event{Name: "PostToolUse", Call: call})
	reply := w.hookWith(args{"hook_event_name": "Stop", "background_tasks": []string{}})
	heard{t, reply.SystemMessage}.says("silenced and not fixed", "api/a_test.go")
}
