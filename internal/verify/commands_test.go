package verify

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"squiggle/internal/testenv"
)

func (p *project) sh(script string) Result { return p.run("sh", "-c", script) }

const checkValue = `grep -q 1 value || { echo starting; echo "value.txt is wrong: expected 1"; echo bye; exit 1; }`

func changedValue(t *testing.T, more files, prepare ...func(string)) *project {
	more["value"] = "1"
	return open(t, more, prepare...).write(files{"value": "2"})
}

func TestPlainCommands(t *testing.T) {
	p := changedValue(t, files{})
	expect(t, p.sh("true"), "passed")
	expect(t, p.sh(checkValue), "new :0 : value.txt is wrong: expected 1")
	expect(t, p.sh(`grep -q 1 value || { echo "$PWD/value:1:2: not one"; false; }`), "new :0 : value:1:2: not one")
	expect(t, p.sh("echo broken; false"), "old tests")
	expect(t, p.sh("cat value; false"), "old tests")
	expect(t, p.sh(`echo "a.c:1: old"; grep -q 1 value || echo "b.c:1: new"; false`), "unchecked tests failed, but it names no test, and failed before…")
	expect(t, p.sh(`grep -q 1 value || { printf '✖ adds\nℹ fail 1\n'; false; }`), "new :0 : ✖ adds")
	expect(t, p.sh("! mkdir once"), "flaky tests", "passed")
	expect(t, p.run("no-such-program"), "unchecked no-such-program is not installed")
	expect(t, p.run("./value"), "unchecked cannot run …")
	expect(t, p.run(), "unchecked there is nothing to run")
}

func TestOnlyTheSandboxCanSayThatAProgramDidNotStart(t *testing.T) {
	p := changedValue(t, files{"run": "#!/no/such/shell\n"}, func(root string) { shell(t, root, "chmod +x run") })
	expect(t, p.run("./run"), "unchecked cannot run "+p.root+"/run: no such file or directory")
	expect(t, p.sh(`grep -q 1 value || { echo "squiggle: cannot add"; exit 126; }`), "new :0 : squiggle: cannot add")
}

func TestCriterionHasNoBaseline(t *testing.T) {
	p := open(t, files{"a.py": ""})
	p.before = nil
	expect(t, p.do(Shell("docs", "grep -q Lookup a.py")), "new :0 : exit status 1")
	expect(t, p.do(Shell("lint", "echo 'a.py:1:2: E1 bad'; echo 'Found 1 error'; false")), "new a.py:1 : E1 bad")
	expect(t, p.do(Shell("docs", "test -e a.py")), "passed")
	expect(t, p.do(Shell("script", "./missing.sh")), "new …")
	expect(t, p.do(Shell("lint", "no-such-linter --check")), "unchecked lint failed, but no-such-linter is not installed")
	expect(t, p.do(Shell("home", "mkdir ../beside")), "unchecked home failed, but the sandbox may be the cause…")
	expect(t, p.do(Shell("db", "echo 'error: connection refused'; false")), "unchecked db failed, but the sandbox may be the cause…")
}

func TestCriterionIsBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		testenv.Missing(t, "bash")
	}
	p := open(t, files{"a.sh": "A=1\n"})
	p.before = nil
	expect(t, p.do(Shell("bash", `set -o pipefail; source a.sh && [[ $A == 1 ]] && grep -q A <(cat a.sh)`)), "passed")
}

func TestCopyHasWhatTestsNeed(t *testing.T) {
	for name, script := range map[string]string{
		"git":                 `git log -1 && git ls-files --error-unmatch value && test "$(git rev-parse --show-toplevel)" = "$PWD"`,
		"ignored files":       `test -e .env -a -e out/built`,
		"a build that reruns": `echo >out/built`,
		"links":               `test -L link && test "$(cat link)$(cat absolute)" = "$(cat value value)"`,
		"a folder beside it":  `test -e ../beside`,
		"a script's mode":     `./run`,
	} {
		t.Run(name, func(t *testing.T) {
			p := changedValue(t, files{".gitignore": ".env\nout\n", ".env": "", "out/built": "", "run": "#!/bin/sh\n"}, func(root string) {
				shell(t, root, `chmod +x run; ln -s value link; ln -s "$PWD/value" absolute; touch ../beside`)
			})
			expect(t, p.sh("set -e; { "+script+"; } >/dev/null || exit 2; "+checkValue), "new :0 : value.txt is wrong: expected 1")
		})
	}
}

// The user's own temporary folder and cache are as closed to the copy as to the workspace.
func TestCopyWritesWhereTheSandboxSays(t *testing.T) {
	for _, name := range []string{"TMPDIR", "GOTMPDIR", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	p := changedValue(t, files{})
	expect(t, p.sh(`touch "$TMPDIR/a" "$GOTMPDIR/a" "$XDG_CACHE_HOME/a" || exit 2; `+checkValue), "new :0 : value.txt is wrong: expected 1")
}

func TestLinkedWorktree(t *testing.T) {
	main := testenv.Project(t, files{"value": "1"})
	testenv.Commit(t, main)
	p := &project{t: t, root: filepath.Join(testenv.Project(t, nil), "tree")}
	testenv.Git(t, main, "worktree", "add", "-q", p.root)
	p.follow().write(files{"value": "2"})
	expect(t, p.sh(`git diff --quiet`), "new :0 : exit status 1")
}

func TestFailureOfTheCopyDecidesNothing(t *testing.T) {
	p := changedValue(t, files{})
	p.write(files{"../home": p.root})
	const atHome, verdict = `test "$PWD" = "$(cat ../home)"`, "unchecked tests failed, but it behaves differently in a scratch copy…"
	expect(t, p.sh(atHome+` || { echo error: lost; exit 1; }; `+checkValue), verdict) // which would hide a new failure
	expect(t, p.sh(`! `+atHome), verdict)                                             // which would invent one
	expect(t, p.sh(`grep -H 2 "$(cat ../home)/value"; false`), "unchecked tests failed, but a scratch copy of the tree before the changes loads the changed files")
}

func TestWhatTestsMayWrite(t *testing.T) {
	p := changedValue(t, files{".squiggle.toml": "", "web/.claude/settings.json": ""})
	expect(t, p.sh(`echo >web/made || exit; for name in .git/made .squiggle.toml .claude/settings.json web/.claude/settings.json ../made
		do if (mkdir -p $(dirname $name); echo x >$name); then exit 1; fi; done`), "passed")
	if !exists(p.root, "web/made") || exists(p.root, ".claude") {
		t.Error("the workspace is not as the command left it")
	}
	expect(t, p.sh(`grep -q 1 value || echo >.git/made`), "unchecked tests failed, but the sandbox may be the cause…")
}

func TestSettingsThatTestsMakeAreSetAside(t *testing.T) {
	p := changedValue(t, files{})
	expect(t, p.sh(`echo x >.squiggle.toml`), "unchecked .squiggle.toml appeared while it ran, and is now .squiggle.toml.set-aside…")
	expect(t, p.sh(`ln -s value .mcp.json; false`), "unchecked .mcp.json appeared…")
	if exists(p.root, ".squiggle.toml") || exists(p.root, ".mcp.json") || !exists(p.root, ".squiggle.toml.set-aside") {
		t.Error("the settings are in force, or lost")
	}
}

func TestNewHang(t *testing.T) {
	testenv.Long(t)
	c := Command{Argv: []string{"sh", "-c", "grep -q 1 value || sleep 600"}, Timeout: 8 * time.Second}
	expect(t, changedValue(t, files{}).do(c), "new :0 : it did not end in 8s, twice…")
}

func TestDeadlineAndCancellation(t *testing.T) {
	p := open(t, files{})
	// A child that outlived the run would keep the FIFO open for reading.
	shell(t, p.root, "mkdir d; mkfifo d/fifo")
	hang := Command{Argv: []string{"sh", "-c", `exec 3<>d/fifo; sleep 600 & printf 'ok  \tshop\t1s\n'; wait`}, Timeout: 100 * time.Millisecond}
	expect(t, p.do(hang), "unchecked it did not end in 100ms")
	ctx, cancel := context.WithCancel(t.Context())
	hang.Timeout = 0
	expect(t, p.runner.Run(ctx, hang, p.before, func(line string) {
		if strings.Contains(line, "shop") {
			cancel()
		}
	}), "unchecked cancelled")
	cancel()
	if file, err := os.OpenFile(filepath.Join(p.root, "d/fifo"), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		file.Close()
		t.Error("a child is still running")
	}
}
