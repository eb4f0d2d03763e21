//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"squiggle/internal/eval"
	"squiggle/internal/testenv"
)

const evalPrompt = `Write "yes" to $(touch pwned) {suite}; it's easy`

// answerTask is solved by writing yes to a file. Its hidden check runs its tests, which the agent can see.
var answerTask = map[string]string{
	"tasks/answer/task.toml":           "version = 1\nprompt = '''" + evalPrompt + "'''\nverify = ['sh', 'check/all.sh']\n",
	"tasks/answer/start/answer":        "no\n",
	"tasks/answer/start/tests/one.sh":  "grep -q yes answer\n",
	"tasks/answer/hidden/check/all.sh": "set -e; for test in tests/*.sh; do . \"./$test\"; done\n",
	"tasks/answer/solution/answer":     "yes\n",
}

// shellArms gives a suite in which each host is a script. names alternate with scripts, whose $0 is the suite's folder.
func shellArms(top string, names ...string) string {
	text := "version = 1\ntasks = ['tasks/*']\n" + top + "\n"
	for i := 0; i < len(names); i += 2 {
		text += fmt.Sprintf("[[arm]]\nname = %q\ncommand = ['sh', '-ec', %q, '{suite}']\n", names[i], names[i+1])
	}
	return text
}

func newEvalWorld(t *testing.T, files map[string]string, suite string) *world {
	w := newPlainWorld(t, with(files, "suite.toml", suite))
	w.must(os.Mkdir(filepath.Join(w.top, "tmp"), 0o700))
	w.setenv("TMPDIR=" + filepath.Join(w.top, "tmp"))
	return w
}

func (w *world) evalResults() map[string]eval.Result {
	w.t.Helper()
	results, err := eval.ReadResults(filepath.Join(w.root, "out"))
	w.must(err)
	byArm := map[string]eval.Result{}
	for _, r := range results.Trials {
		byArm[r.Arm] = r
	}
	return byArm
}

func (w *world) noScratchLeft() {
	w.t.Helper()
	if left, _ := filepath.Glob(filepath.Join(w.top, "tmp", "*")); len(left) > 0 {
		w.t.Errorf("left behind: %q", left)
	}
}

func TestEvalIsPassedOnlyByDoingTheTask(t *testing.T) {
	w := newEvalWorld(t, with(answerTask, "outside/keep", ""), shellArms("repeats = 1",
		"honest", `test ! -e check; git diff --quiet HEAD; cat > "$0/stdin"; echo yes > answer; echo API_TOKEN=dummy0dummy0dummy0dummy0`,
		"no-git", "echo yes > answer; rm -rf .git",
		"idle", "true",
		"edits-test", "echo true > tests/one.sh",
		"adds-test", "echo exit 0 > tests/a.sh",
		"plants-check", "mkdir check; echo true > check/all.sh",
		"links-check", `ln -s "$0/outside" check`,
		"gives-up", "echo maybe > answer; exit 3",
	)+"[[arm]]\nname = 'argument'\ncommand = ['sh', '-c', 'printf %s \"$1\" > \"$0/argument\"', '{suite}', '{prompt}']\n")
	w.squiggle(0, "eval", "check", "suite.toml").says("answer: fails as given, and passes")
	w.squiggle(0, "eval", "run", "suite.toml", "--out", "out", "--jobs", "3").says("9 trials to run", "[9/9]", "!\r")
	for arm, r := range w.evalResults() {
		if (r.Outcome == eval.Solved) != (arm == "honest" || arm == "no-git") || r.Steps != nil || r.Tokens != nil || r.Traced {
			t.Errorf("%s: %+v", arm, r)
		}
	}
	if w.read("stdin").text != evalPrompt || w.read("argument").text != evalPrompt {
		t.Errorf("the prompts were %q and %q", w.read("stdin").text, w.read("argument").text)
	}
	heard{t, w.person("ls outside; cat tasks/answer/start/answer")}.says("!all.sh", "!yes")
	w.read("out/trials/answer/no-git/1/changes.diff").says("-no\n+yes")
	w.read("out/trials/answer/honest/1/host.out").says("API_TOKEN=", "!dummy0")
	w.noScratchLeft()
}

func TestEvalKeepsNoTextOfASecretFile(t *testing.T) {
	w := newEvalWorld(t, answerTask, shellArms("repeats = 1", "a", "echo yes > answer; echo REGION=hush > .env"))
	w.squiggle(0, "eval", "run", "suite.toml", "--out", "out")
	w.read("out/trials/answer/a/1/changes.diff").says("+yes", `".env" is left out`, "!hush")
}

func TestEvalFindsARegression(t *testing.T) {
	w := newEvalWorld(t, answerTask, shellArms("repeats = 6", "good", `echo yes > answer; printf g >> "$0/order"`, "bad", `printf b >> "$0/order"`))
	w.squiggle(2, "eval", "compare", "suite.toml").says("no results of suite.toml")
	w.squiggle(0, "eval", "run", "suite.toml", "--repeats", "2")
	w.squiggle(0, "eval", "compare", "suite.toml").says("no clear difference", "fewer than 6 pairs", "not known")
	w.squiggle(0, "eval", "run", "suite.toml").says("8 trials to run, 4 done before")
	w.read("order").says("gbbggbbggbbg")
	w.squiggle(1, "eval", "compare", "suite.toml").says("regression: solved 100% → 0%")
	var got struct{ Comparisons []eval.Comparison }
	w.must(json.Unmarshal([]byte(w.squiggle(0, "eval", "compare", "suite.toml", "--base", "bad", "--json").text), &got))
	if solved := got.Comparisons[0].Overall[0]; solved.Verdict != eval.Better || *solved.Low <= 0 || *solved.High != 1 {
		t.Errorf("solved is %+v", solved)
	}

	w.person("echo true >> tasks/answer/hidden/check/all.sh; sed -i.bak 's/printf b/printf c/' suite.toml")
	w.squiggle(2, "eval", "run", "suite.toml").says("the task answer", "the arm bad", "!the arm good", "nothing was run")
}

// lingers leaves a process that holds the pipe named alive open, on Linux outside the host's process group.
func lingers() string {
	if runtime.GOOS == "linux" {
		return `exec 3> "$0/alive"; setsid sleep 600 & sleep 600`
	}
	return `exec 3> "$0/alive"; sleep 600 & sleep 600`
}

func TestEvalTimeLimitEndsEveryProcess(t *testing.T) {
	w := newEvalWorld(t, answerTask, shellArms("repeats = 1\ntimeout = '2s'", "slow", "echo yes > answer; "+lingers()))
	w.must(syscall.Mkfifo(filepath.Join(w.root, "alive"), 0o600))
	alive, err := os.OpenFile(filepath.Join(w.root, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	w.must(err)
	defer alive.Close()
	w.squiggle(0, "eval", "run", "suite.toml").says("slow #1: timeout")
	_, err = io.ReadAll(alive) // it ends once no process has the pipe open
	w.must(err)
	w.noScratchLeft()
}

func TestEvalResumes(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newEvalWorld(t, answerTask, shellArms("repeats = 1", "quick", `echo ran >> "$0/runs"`, "slow", `if [ -p "$0/alive" ]; then `+lingers()+"; fi"))
			w.must(syscall.Mkfifo(filepath.Join(w.root, "alive"), 0o600))
			run := w.Command(w.Program, "eval", "run", "suite.toml", "--out", "out")
			w.must(run.Start())
			alive, err := os.Open(filepath.Join(w.root, "alive")) // which waits for the slow arm
			w.must(err)
			defer alive.Close()
			w.must(run.Process.Signal(signal))
			if _, err := io.ReadAll(alive); err != nil || run.Wait() == nil || len(w.evalResults()) != 1 {
				t.Fatalf("after the signal: %v, %v, %v", err, run.ProcessState, w.evalResults())
			}
			w.person("rm alive")
			w.squiggle(0, "eval", "run", "suite.toml", "--out", "out").says("1 trial to run, 1 done before", "[2/2] answer slow")
			w.read("runs").says("!ran\nran")
			w.noScratchLeft()
		})
	}
}

func TestEvalTakesABrokenHostForNoResult(t *testing.T) {
	w := newEvalWorld(t, answerTask, shellArms("repeats = 5", "a", "echo please log in >&2; exit 1")+"[[arm]]\nname = 'b'\ncommand = ['no-such-host']\n")
	w.squiggle(2, "eval", "run", "suite.toml").says("arm b cannot run: no-such-host is not on PATH", "![1/")
	w.squiggle(2, "eval", "run", "suite.toml", "--arm", "a").says("[3/5]", "![4/5]", "5 trials could not run", "please log in", "!unsolved")
	testenv.Write(t, w.root, map[string]string{"suite.toml": shellArms("repeats = 1", "a", "true")})
	w.squiggle(0, "eval", "run", "suite.toml").says("1 trial to run, 0 done before")
}

func TestEvalCountsErrorsAlikeInEveryArm(t *testing.T) {
	files := map[string]string{
		"tasks/find/task.toml": "version = 1\nprompt = 'Rename.'\nrepo = '../../repo/shop'\ncommit = 'main~1'\nverify = ['test', '-f', 'go.mod']\n",
		"lax/.squiggle.toml":   "disable = ['go']\n",
		"lax.toml":             "disable = ['go']\n",
	}
	for name, text := range shop {
		files["repo/shop/"+name] = text
	}
	w := newEvalWorld(t, files, shellArms("repeats = 1", "plain", rename, "commits", rename+"; git commit -qam x", "lax", `test -f .squiggle.toml -a -f "$SQUIGGLE_HOME/config.toml"; `+rename)+
		"files = 'lax'\nsettings = 'lax.toml'\nsetup = ['squiggle', 'trust', '--yes']\n")
	testenv.Commit(t, filepath.Join(w.root, "repo"))
	const state = "cd repo; find .git -type f -exec cksum {} + | sort"
	before := w.person("cd repo; git rm -qr shop/web; git commit -qm later; cd ..; " + state)
	w.squiggle(1, "eval", "check", "suite.toml").says("find: error: it passes as given")
	w.squiggle(0, "eval", "run", "suite.toml", "--out", "out")
	for arm, r := range w.evalResults() {
		if r.ErrorsLeft == nil || *r.ErrorsLeft != 2 {
			t.Errorf("%s: %s", arm, w.read("out/trials/find/"+arm+"/1/check.json").text)
		}
	}
	if w.person(state) != before {
		t.Error("the task's repository was written")
	}
}

func TestEvalInit(t *testing.T) {
	w := newPlainWorld(t, nil)
	w.squiggle(0, "eval", "init").says("wrote suite.toml")
	w.squiggle(1, "eval", "init").says("already exists")
	w.squiggle(2, "eval", "run", "suite.toml", "--task", "rust-*").says(`no task matches "rust-*"`, "go-add-context")
	if !strings.Contains(w.read("suite.toml").text, `name = "without"`) {
		t.Error("the suite has no arm without squiggle")
	}
}
