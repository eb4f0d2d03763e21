//go:build unix

package checkers

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// repository runs a script in a new repository, in which `tool PATH` makes a program.
func repository(t *testing.T, script string) string {
	testenv.Tool(t, "git")
	root := filepath.Join(testenv.Project(t, map[string]string{"project/a.py": ""}), "project")
	const prelude = `tool() { mkdir -p "$(dirname "$1")"; echo '#!/bin/sh' >"$1"; chmod +x "$1"; }
		commit() { git -c user.name=a -c user.email=a@example.com commit -qm a; }; git init -q; `
	cmd := exec.Command("sh", "-ec", prelude+script)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return root
}

func TestProgramsOfTheClone(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   bool
	}{
		"installed":             {`tool .venv/bin/ruff; git add a.py`, false},
		"installed by a link":   {`tool ../ruff; mkdir -p .venv/bin; ln -s ../../../ruff .venv/bin`, false},
		"beside a tracked file": {`tool .venv/bin/other; git add -f .venv; tool .venv/bin/ruff`, false},
		"in another repository": {`tool ../own/bin/ruff; ln -s ../own .venv; cd ../own; git init -q; git add .`, false},
		"tracked":               {`tool .venv/bin/ruff; git add -f .venv`, true},
		"a tracked link":        {`mkdir -p .venv/bin; ln -s /bin/sh .venv/bin/ruff; git add -f .venv`, true},
		"a tracked folder link": {`tool ../own/bin/ruff; ln -s ../own .venv; git add -f .venv`, true},
		"a link to the tracked": {`tool x/y; git add x; mkdir -p .venv/bin; ln -s ../../x/y .venv/bin/ruff`, true},
		"in a submodule":        {`tool .venv/bin/ruff; (cd .venv; git init -q; git add .; commit); git add -f .venv`, true},
		"in another worktree":   {`tool x/bin/ruff; git add x; commit; git worktree add -q ../other; ln -s ../other/x .venv`, true},
		"in a damaged index":    {`tool .venv/bin/ruff; echo damaged >.git/index`, true},
	} {
		root := repository(t, c.script)
		clone := newClone(root)
		if got := clone.withhold(root + "/.venv/bin/ruff"); got != c.want {
			t.Errorf("%s: withheld is %v", name, got)
		}
		if notes := strings.Join(clone.notes(), "\n"); strings.HasPrefix(notes, ".venv/bin/ruff came with") != c.want {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

func TestAProgramThatAPullBringsIsWithheld(t *testing.T) {
	root := repository(t, `tool bin/go; git add a.py`)
	clone := newClone(root)
	before := clone.brought(root + "/bin/go")
	testenv.Git(t, root, "add", "bin")
	if before || !clone.brought(root+"/bin/go") {
		t.Errorf("withheld is %v both before and after", before)
	}
}

func TestPathLosesTheClonesFolders(t *testing.T) {
	root := repository(t, `tool theirs/go; tool ours/go; : >ours/.gitkeep; git add theirs ours/.gitkeep`)
	got := pathOf(newClone(root).withoutPrograms([]string{"PATH=" + root + "/theirs:.:" + root + "/ours:/bin"}))
	if !slices.Equal(got, []string{root + "/ours", "/bin"}) {
		t.Errorf("got %v", got)
	}
}
