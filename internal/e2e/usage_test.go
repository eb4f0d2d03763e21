package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"squiggle/internal/testenv"
)

func TestMisuseIsExplained(t *testing.T) {
	w := newDesk(t, nil)
	w.squiggle(2, "trace", "lst").says("did you mean list?")
	w.squiggle(2, "eval", "nothing").says("`squiggle eval --help`")
	w.squiggle(2, "completion", "tcsh").says("unknown command")
	w.squiggle(2, "install", "claude").says("usage: squiggle install [--host NAME]")
	w.squiggle(2, "guard").says("an argument is missing", "usage: squiggle guard 'COMMAND'")
	w.squiggle(2, "undo", "1", "2").says(`"2" is an argument too many`, "`squiggle undo --help`")
	w.squiggle(2, "check", "--all", "--since", "HEAD").says("--since and --all do not go together")
	w.squiggle(2, "trust").says("no setting here needs approval")
	w.squiggle(0, "trace").says("export")
	w.squiggle(0).says("Setting up:", "completion")
	w.squiggle(0, "help", "trace", "show").says("--follow")
	w.squiggle(0, "__complete", "tra").says("trace")
	heard{t, w.person("squiggle-hook --help; squiggle-hook --version")}.says("Usage: squiggle-hook", "squiggle-hook version 0.", "!not a hook payload")
}

func TestUndoLeavesNoDaemonWhereThereWasNone(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n"})
	w.edit("notes.txt", "a", "b")
	w.squiggle(0, "daemon", "stop")
	w.squiggle(0, "undo")
	w.read("notes.txt").says("a")
	w.squiggle(0, "daemon", "status").says("no daemon")
}

func TestARepositoryThatGitCannotReadIsNamed(t *testing.T) {
	w := newDesk(t, shop)
	testenv.Write(t, w.root, map[string]string{".git/config": "[core\n"})
	w.squiggle(1, "check").says("old errors are listed too", "bad config", "old/old.go")
	w.squiggle(2, "check", "--since", "HEAD").says("git cannot read")
	heard{t, w.problems()["project/git"].text}.says("git status")
	w.must(os.Remove(filepath.Join(w.top, "path", "git")))
	heard{t, w.problems()["project/git"].text}.says("put git on PATH")
}

func TestTheDemoClearsUpAfterAReaderThatLeaves(t *testing.T) {
	w := newPlainWorld(t, nil)
	heard{t, w.person(`mkdir tmp; TMPDIR="$PWD/tmp" "` + w.Program + `" demo | true; ls tmp`)}.says("!squiggle-demo")
}

func TestNoCommandSendsEscapesToTheTerminal(t *testing.T) {
	const name = "a\x1b]0;title\a\u009b31m"
	if runtime.GOOS == "windows" {
		t.Skip("a file cannot have such a name")
	}
	w := newWorld(t, with(shop, "api/"+name+".go", "package api\n\nvar x = 1\n"))
	w.shell("printf 'var y int = \"\"\\n' >> 'api/" + name + ".go'")
	for _, c := range []struct {
		status int
		args   []string
	}{
		{1, []string{"check"}}, {0, []string{"status"}}, {0, []string{"map", "api"}}, {0, []string{"trace", "show", "--full"}},
		{2, []string{"trace", "show", name}}, {0, []string{"undo", "--list"}},
		{1, []string{"check", "--format", "json"}}, {0, []string{"undo"}},
	} {
		w.squiggle(c.status, c.args...).says("title", "!\x1b", "!\a", "!\u009b")
	}
}

// A plugin's user has no squiggle on PATH.
func TestEveryFrontNamesACommandThatRuns(t *testing.T) {
	w := newWorld(t, map[string]string{
		"a.sql":          "select 1;\n",
		".squiggle.toml": "disable = ['ruff']\n[[checker]]\nname = 'sql'\npaths = ['*.sql']\ncommand = ['true']\n",
	})
	w.setenv("PATH=" + os.Getenv("PATH"))
	const bare = "!`squiggle "
	spelled := func(command string) string { return filepath.ToSlash(w.Program) + " " + command + "`" }
	w.edit("a.sql", "1", "2").says(spelled("trust"), bare)
	w.tool(w.serve(), "run_checks", args{"all": true}).says(spelled("trust"), bare)
	w.squiggle(2, "check").says(spelled("trust"), bare)
	w.squiggle(0, "status").says(spelled("trust"), bare)
	w.squiggle(0, "guard", "ls").says(spelled("trust"), bare)
	w.squiggle(0, "guides").says(spelled("guides --help"), bare)
	w.squiggle(0, "trust", "--yes").says(spelled("doctor"), bare)
	w.squiggle(0, "trust").says(spelled("trust --revoke"), bare)
}
