package command

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

func TestMypyAgreesWithTheProjectsCommands(t *testing.T) {
	const faults = "import sys\nn: int = ''\ndef f(a): ...\nif sys.platform == 'win32' and sys.version_info < (3, 11):\n    m: int = ''\n"
	code := files{"app/__init__.py": "", "app/a.py": faults, "tests/t.py": "import app.a\n" + faults, "tools/t.py": faults, "ns/b.py": "import ns.b\n" + faults}
	for name, c := range map[string]struct {
		scripts files
		runs    []string
	}{
		"variable":      {files{"mypy.ini": "[mypy]\n", "Makefile": "SRC = app\nt:\n\tmypy --strict $(SRC)\n"}, []string{"--strict app"}},
		"unknown paths": {files{"mypy.ini": "[mypy]\nfiles = app\n", "a.sh": "mypy --strict $1"}, []string{"--strict"}},
		"exclude":       {files{"a.sh": "mypy . --exclude 'tests|ns'"}, []string{". --exclude tests|ns"}},
		"own flags":     {files{"a.sh": "mypy --strict app; mypy tests; mypy tools; mypy tools/t.py"}, []string{"--strict app", "tests", "tools"}},
		"imported":      {files{"a.sh": "mypy app; mypy --strict tests"}, []string{"app", "--strict tests"}},
		"settings too":  {files{"mypy.ini": "[mypy]\nfiles = app,\n  tools\n", "a.sh": "mypy --strict app"}, []string{"--strict app", ""}},
		"nox":           {files{"noxfile.py": "def t(session):\n    session.run('mypy', 'app')\n"}, []string{"app"}},
		"modules":       {files{"a.sh": "mypy -p ns -m app.a"}, []string{"-p ns -m app.a"}},
		"platform":      {files{"a.sh": "mypy --platform win32 --python-version 3.10 app"}, []string{"--platform win32 --python-version 3.10 app"}},
		"bare config file": {
			files{"config/mypy.ini": "[mypy]\nfiles = app\n", "a.sh": "mypy --config-file config/mypy.ini"},
			[]string{"--config-file config/mypy.ini"},
		},
		"config file": {
			files{"mypy.ini": "[mypy]\n", "config/mypy.ini": "[mypy]\nstrict = true\n", "a.sh": "mypy --config-file config/mypy.ini app"},
			[]string{"--config-file config/mypy.ini app"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(c.scripts, code)
			p := withTool(t, "mypy", c.scripts)
			var printed []string
			for _, args := range c.runs {
				cmd := exec.CommandContext(t.Context(), "mypy", strings.Fields(args)...)
				cmd.Dir = testenv.Project(t, c.scripts)
				out, _ := cmd.Output()
				printed = append(printed, strings.Split(string(out), "\n")...)
			}
			want := mypyErrorsByFile(t, output{stdout: []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(printed))), "\n")), status: 1})
			p.launching(int32(len(c.runs)+1), func() { // one more asks which libraries are installed
				result, err := p.checker.Check(t.Context(), lint.Request{Tree: p.at, Changed: slices.Collect(maps.Keys(c.scripts))})
				if diff := cmp.Diff(want, errorsByFile(result.Diagnostics)); diff != "" || err != nil || result.Skipped != nil {
					t.Errorf("%v %v -mypy +ours:\n%s", err, result.Skipped, diff)
				}
			})
		})
	}
}

func TestMypyGetsNoFlagThatWritesOrRuns(t *testing.T) {
	p := withTool(t, "mypy", files{"a.py": "", "a.sh": "mypy --strict --install-types --non-interactive --junit-xml x --html-report=x " +
		"--python-executable x --cache-dir x --pdb --custom-typeshed-dir x -O json a.py"})
	j, _ := p.checker.(*checker).newJob(p.at, ".")
	if got := mypyCommands(j); len(got) != 1 || !slices.Equal(got[0].Flags, []string{"--strict"}) {
		t.Errorf("the commands are %v", got)
	}
}

func TestEachMypyCommandHasAResident(t *testing.T) {
	p := withTool(t, "mypy", files{"Makefile": "t:\n\tmypy --strict app\n\tmypy tests\n", "app/a.py": "", "tests/t.py": ""})
	awaitResident(t, p, ".", "app/a.py")
	awaitResident(t, p, ".//1", "app/a.py")
	p.launching(0, func() {
		p.write("app/a.py", "def f(a): ...\n")
		p.write("tests/t.py", "def f(a): ...\nn: int = ''\n")
		p.step("new type app/a.py:1:1 no-untyped-def", "new type tests/t.py:2:10 assignment")
	})
}

func TestACommandLeavesAFolderWithSettingsToItsOwnProject(t *testing.T) {
	for name, scripts := range map[string]files{
		"path":     {"a.sh": "mypy api/app"},
		"hook":     {".pre-commit-config.yaml": "repos: [{hooks: [{id: mypy, args: [--config-file=api/pyproject.toml], files: ^api/}]}]"},
		"package":  {"a.sh": "mypy --config-file api/pyproject.toml -p api"},
		"anchored": {"a.sh": `mypy --config-file api/pyproject.toml "$ROOT/api"`},
		"borrowed": {"a.sh": "mypy --config-file config/mypy.ini api", "config/mypy.ini": "[mypy]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(scripts, files{"tool.py": "", "api/pyproject.toml": "[tool.mypy]\n", "api/app/a.py": "n: int = 1\n"})
			p := withTool(t, "mypy", scripts)
			if j, _ := p.checker.(*checker).newJob(p.at, "."); mypyCommands(j) != nil {
				t.Errorf("the root has the commands %v", mypyCommands(j))
			}
			p.write("tool.py", "n: int = ''\n")
			p.edit("api/app/a.py", "1", "''", "new type api/app/a.py:1:10 assignment")
		})
	}
}

type listCounter struct {
	lint.Tree
	lists map[string]int
}

func (c *listCounter) List(folder string) []lint.File {
	c.lists[folder]++
	return c.Tree.List(folder)
}

func TestCommandsAreResolvedOnceForATree(t *testing.T) {
	p := withTool(t, "mypy", files{"a.sh": "mypy 'app/*.py'", "app/a.py": "", "docs/a.md": ""})
	tool, tree := p.checker.(*checker).tool, &listCounter{p.at, map[string]int{}}
	for range 3 {
		if dir, ok := mypyHome(tool, tree, "app/a.py"); dir != "." || !ok || tree.lists["docs"] != 1 {
			t.Errorf("got %q, %v after %d scans", dir, ok, tree.lists["docs"])
		}
	}
	for script, want := range map[string]bool{"mypy app": true, "cd app/gone; mypy .": false} {
		if _, ok := mypyHome(tool, lint.Rewritten(tree, map[string][]byte{"a.sh": []byte(script)}), "app/a.py"); ok != want {
			t.Errorf("%q gives %v", script, ok)
		}
	}
}
