package command

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

var unconfigured = files{"go.mod": "module m\n", "a/b/a.go": "", "a.ts": "", "package.json": "{}", "a.rs": "", "Makefile": "", "README.md": ""}

func TestToolsThatDoNotApply(t *testing.T) {
	p := newProject(t, unconfigured)
	for name := range unconfigured {
		p.write(name, "changed")
	}
	change := p.change()
	for _, p.checker = range Builtin(p.site) {
		p.launching(0, func() {
			for _, name := range append(change.Paths, "") {
				p.checker.(lint.Warmer).Warm(t.Context(), change.After, name)
			}
			if lines := describe(p.compare(change)); len(lines) > 0 {
				t.Errorf("%s: %q", p.checker.Name(), lines)
			}
		})
	}
}

func TestMissingToolThatNobodyConfigured(t *testing.T) {
	p := newProject(t, files{"a.py": "x = 1\n"})
	p.site.Env = nil
	p.use("ruff")
	p.edit("a.py", "1", "2")
}

func TestMissingTool(t *testing.T) {
	p := newProject(t, files{"a.py": "x = 1\n", "ruff.toml": ""})
	p.site.Env = nil
	p.use("ruff")
	out := p.edit("a.py", "1", "2", "skipped a.py")
	if wantReason(t, out, "pip install ruff"); !out.Skipped[0].General {
		t.Error("the skip is not general")
	}
	p.install("ruff", `echo '[]'`)
	p.edit("a.py", "2", "3")
}

func TestTreeThatWasNeverOnDisk(t *testing.T) {
	p := withScript(t, sqlScript, findStars)
	draft := map[string]*workspace.File{"db/q.sql": workspace.NewFile("db/q.sql", []byte(queries+queries)), "new/deep/r.sql": workspace.NewFile("new/deep/r.sql", []byte(queries))}
	out := p.compare(lint.Change{Before: p.at, After: p.at.With(draft), Paths: []string{"db/q.sql", "new/deep/r.sql"}})
	if got := describe(out); !slices.Equal(got, []string{"new lint db/q.sql:3:1", "new lint new/deep/r.sql:1:1"}) {
		t.Errorf("got %q", got)
	}
}

func TestDiskLeavesTheTree(t *testing.T) {
	for _, when := range []string{"before", "during"} {
		t.Run(when, func(t *testing.T) {
			p := withScript(t, sqlScript, findStars)
			p.replace("db/q.sql", "id", "name")
			change := p.change()
			p.ws.Track("db/q.sql")
			spoil := func() { p.write("db/q.sql", queries+queries) }
			if when == "before" {
				spoil()
			} else {
				p.onLaunch = spoil
			}
			if got := describe(p.compare(change)); len(got) > 0 {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestFileAppearsDuringARun(t *testing.T) {
	p := withScript(t, sqlChecker("pair", "sh", "lint.sh"), `[ ! -e db/late.sql ] || echo db/q.sql:2: phantom`)
	p.replace("db/q.sql", "id", "name")
	change := p.change()
	p.onLaunch = func() { p.write("db/late.sql", "") }
	if got := describe(p.compare(change)); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestConcurrentChecksShareRuns(t *testing.T) {
	p := withScript(t, sqlScript, findStars)
	p.replace("db/q.sql", "id", "*")
	change := p.change()
	p.launching(2, func() {
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if out, err := lint.Compare(t.Context(), p.checker, change); err != nil || len(out.New) != 1 {
					t.Errorf("got %+v, %v", out, err)
				}
			})
		}
		group.Wait()
	})
}

func TestInstallingPackagesEndsAMemory(t *testing.T) {
	p := newProject(t, files{".oxlintrc.json": "{}", ".gitignore": "node_modules\n.venv\n", "a.js": "1\n"})
	p.install("oxlint", `[ -e node_modules/x ] || found='{"code": "import", "filename": "b.js"}'; echo "{\"diagnostics\": [$found]}"`)
	p.use("oxlint")
	p.write("b.js", "import 'x'\n")
	p.step("new lint b.js:1:1 import")
	p.write("node_modules/x", "")
	p.step("fixed b.js import")
}

func TestScratchCopyIsRepaired(t *testing.T) {
	p := withTool(t, "cargo", crate)
	p.edit("src/price.rs", "* 2", "* 3")
	// A build script can write in the scratch copy.
	src := filepath.Join(p.site.Cache, "command", "cargo.d", "mirror", p.root, "src")
	if err := os.RemoveAll(src); err != nil {
		t.Fatal(err)
	}
	testenv.Symlink(t, filepath.Join(p.root, "src"), src)
	p.use("cargo")
	p.edit("src/price.rs", "* 3", "* 4")
}
