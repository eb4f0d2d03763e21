package suite

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
)

const (
	goodSuite = "version = 1\ntasks = [\"tasks/*\"]\ntimeout = \"90s\"\n\n[[arm]]\nname = \"a\"\ncommand = [\"./host\", \"--prompt={prompt}\"]\n\n" +
		"[[arm]]\nname = \"b\"\ncommand = [\"host\"]\nsetup = [[\"x\", \"1\"], [\"y\"]]\nenv = { AT = \"{suite}/x\" }\n"
	goodTask = "version = 1\nprompt = \"\"\"\nDo {suite}\nand {prompt}.\n\"\"\"\nverify = [\"go\", \"test\"]\n"
)

func load(t *testing.T, suite, task string) (*Suite, string, error) {
	root := testenv.Project(t, map[string]string{"suite.toml": suite, "tasks/one/task.toml": task, "tasks/one/start/a": "", "tasks/notes.md": ""})
	s, err := Load(filepath.Join(root, "suite.toml"))
	return s, root, err
}

func TestASuiteReadsAlikeHoweverItWasSaved(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, texts := range [][2]string{{goodSuite, goodTask}, {windows(goodSuite), windows(goodTask)}} {
		s, root, err := load(t, texts[0], texts[1])
		if err != nil {
			t.Fatal(err)
		}
		task, a, b := s.Tasks[0], s.Arms[0], s.Arms[1]
		if len(s.Tasks) != 1 || task.Name != "one" || task.Timeout != 90*time.Second || s.Repeats != 3 || len(task.Verify) != 1 || len(b.Setup) != 2 {
			t.Errorf("read as %+v", s)
		}
		if got := a.Fill(a.Command, task.Prompt); !slices.Equal(got, []string{root + "/./host", "--prompt=Do {suite}\nand {prompt}."}) {
			t.Errorf("the command is %q", got)
		}
		if !a.TakesPrompt() || b.TakesPrompt() || !slices.Equal(b.Environ(), []string{"AT=" + root + "/x"}) {
			t.Errorf("the arms are %+v", s.Arms)
		}
	}
}

func TestAMistakeIsGivenItsPlace(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"timeout", "timout", `suite.toml:3: unknown key "timout"` + "\nhelp: the keys there are arm, repeats, tasks, timeout, version"},
		{"setup", "steup", `suite.toml:12: unknown key "steup"` + "\nhelp: the keys there are command, env, files, name, settings, setup"},
		{"[[arm]]", "[[arms]]", `suite.toml:5: unknown key "arms"`},
		{`"90s"`, "90", "suite.toml:3: timeout has the wrong form"},
		{`"90s"`, `"90"`, `suite.toml: timeout "90" is not a length of time`},
		{`timeout = "90s"`, "repeats = 0", "suite.toml: repeats must be from 1"},
		{`["host"]`, `"host -p"`, "suite.toml:11: arm.command has the wrong form\nhelp: write it as in: command = ["},
		{`["host"]`, `["sh", "-c", "host {prompt}"]`, "suite.toml: arm 2: {prompt} stands inside"},
		{`command = ["host"]`, "", "suite.toml: arm 2: the arm has no command"},
		{`"{suite}/x"`, "1", "suite.toml:13: arm.env has the wrong form"},
		{`[["x", "1"], ["y"]]`, `"x 1"`, "suite.toml: arm 2: setup is not a list of words"},
		{`"b"`, `"A"`, `suite.toml: arm 2: two arms are named "A"`},
		{`"b"`, `"../b"`, `suite.toml: arm 2: "../b" cannot be an arm's name`},
		{`name = "b"`, "", "suite.toml: arm 2: the arm has no name"},
		{`"b"`, "“b”", "suite.toml:10: this is not valid TOML\nhelp: the line has a no-break space or a curly quote"},
		{`"b"`, `"b`, "suite.toml:10: this is not valid TOML"},
		{`name = "b"`, "name = \"b\"\nfiles = \"absent\"", "suite.toml: arm 2: files: "},
		{"tasks/*", "task/*", `suite.toml: "task/*" matches no task`},
		{"tasks/*", "builtin:rust-*", `suite.toml: "builtin:rust-*" matches no task`},
		{"version = 1\ntasks", "version = 2\nnovelty = 1\ntasks", "suite.toml: the file is of version 2"},
		{"version = 1\ntasks", "tasks", "suite.toml: the file has no valid version"},
		{"verify", "verfy", `task.toml:6: unknown key "verfy"`},
		{`["go", "test"]`, "[]", "task.toml: the task has no verify command"},
		{"verify", "repo = \"..\"\nverify", "task.toml: repo and commit go together"},
		{"verify", "protect = [\"[\"]\nverify", `task.toml: "[" is not a valid glob`},
	} {
		_, _, err := load(t, strings.Replace(goodSuite, c.old, c.now, 1), strings.Replace(goodTask, c.old, c.now, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %s", c.now, err, c.want)
		}
	}
}

func TestTheShippedSuite(t *testing.T) {
	s, err := Load(Builtin)
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Tasks) != 20 || len(s.Arms) != 2 {
		t.Errorf("it has %d tasks and %d arms", len(s.Tasks), len(s.Arms))
	}
}
