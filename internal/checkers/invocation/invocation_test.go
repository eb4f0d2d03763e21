package invocation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func treeWith(t testing.TB, more map[string]string) lint.Tree {
	files := map[string]string{
		"api/app/__init__.py": "", "api/app/a.py": "", "api/tests/a.py": "", "api/docs/a.py": "", "api/src/lib/__init__.py": "",
		"api/config/types.ini": "", "web/app/a.py": "",
	}
	maps.Copy(files, more)
	ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	tree, _ := ws.Sync()
	return tree
}

func TestCommands(t *testing.T) {
	const workflow, hooks = ".github/workflows/ci.yml", "repos:\n- hooks:\n"
	for _, c := range []struct{ script, text, want string }{
		{"api/scripts/lint.sh", "set -e\r\nmypy app\r\nty check tests\r\n", "app"},
		{"api/check.sh", "SRC='app tests'\n${PREFIX}mypy --strict $SRC \"$@\"\n# mypy docs\n", "app tests --strict"},
		{"api/check.sh", "mypy --strict $(git ls-files)\nmypy --version\ncommand -v mypy\npip install mypy docs", "? --strict"},
		{"api/check.sh", "tools=(\n  mypy\n)\nlint() {\n  mypy app\n}\n\"$@\"\n", "app"},
		{"scripts/lint", "cd \"$(dirname \"$0\")/../api\"\nfor d in app tests; do \"$PYTHON\" -m mypy $d; done", "app; tests"},
		{"api/Makefile", "\uFEFF.PHONY: mypy docs\nlint: mypy docs\n\t@$(BIN)/mypy app \\\n\t\ttests/ # docs\n\t$(MAKE) mypy docs\n", "app tests"},
		{"api/Makefile", "A := app # docs\nSRC = ${A}\nSRC += tests\nSRC ?= docs\nM = $(RUN) mypy\nt:\n\t$(M) --strict $(SRC)\n", "app tests --strict"},
		{"api/Makefile", "A = $(A) $(A) $(A)\nt:\n\tmypy --strict $(A) --platform $(OS)\n\tmypy\n", "? --strict; bare"},
		{"api/Makefile", "t:\n\tmypy . --exclude '^(tests|docs)/$$' --python-version 3.10\n", ". --exclude=^(tests|docs)/$ --python-version=3.10"},
		{"api/Makefile", "t:\n\tmypy -p app -p lib\n\tmypy -m app\n\tmypy -m tests.a\n", "app src/lib; app/__init__.py; tests/a.py --explicit-package-bases"},
		{"api/Makefile", "t:\n\tmypy --config-file config/types.ini t*/*.py\n", "tests/a.py --config-file=config/types.ini api/config/types.ini"},
		{"Makefile", "t:\n\tmypy api --exclude ^api/docs\n\tcd api/tests && mypy . --exclude ^a\n\tmypy --strict\n", ". --exclude=^docs; tests --exclude=^tests/a"},
		{"api/justfile", "src := \"app tests\"\nt *args:\n    uv run --package api mypy {{ src }} {{args}}\n", "app tests"},
		{"api/Taskfile.yml", "vars: {SRC: app}\ntasks:\n  all: {desc: mypy docs, deps: [mypy]}\n  mypy:\n    cmds: ['mypy {{.SRC}}']\n", "app"},
		{"api/tox.ini", "envlist = mypy, docs\ncommands = mypy --exclude docs --disable-error-code misc app\n", "app --exclude=docs --disable-error-code=misc"},
		{"api/tox.ini", "[v]\nsrc = tests\n[t]\ndeps =\n  mypy\ncommands =\n  lint: mypy {posargs:{toxinidir}/app}\n\n  {envpython} -m mypy {[v]src} {posargs}\n", "app; tests"},
		{"api/pyproject.toml", "dev = ['mypy', 'docs']\n[tool.taskipy.tasks]\ntypes = 'mypy app .'\n", "."},
		{"api/pyproject.toml", "[tool.hatch.envs.a.scripts]\nall = ['mypy', 'mypy docs']\nmypy = 'mypy {args:app tests}'\n", "docs; app tests"},
		{"api/pyproject.toml", "[tool.pdm.scripts]\nt = {cmd = ['mypy', '--strict', 'app'], help = 'mypy docs'}\n", "app --strict"},
		{"api/pyproject.toml", "[tool.poe.tasks]\nt.shell = 'mypy app'\nall.sequence = ['mypy', {cmd = 'mypy tests'}]\n", "tests; app"},
		{"api/pyproject.toml", "[tool.tox.env.t]\ncommands = [['mypy', {replace = 'posargs', default = ['app']}]]\n", "app"},
		{"api/noxfile.py", "def t(session):\n    session.install('mypy', 'docs')\n    # session.run('mypy', 'docs')\n    session.run(\"mypy\", \"app\")\n", "app"},
		{"api/noxfile.py", "def t(s):\n    args = session.posargs or ['app']\n    s.run(\n        'mypy',  # it's slow\n        f'--platform={os}', *args, env={'A': 'docs'})\n", "app"},
		{".pre-commit-config.yaml", hooks + "  - id: mypy\n    name: mypy docs\n    entry: uv run mypy api/app api/app/a.py web\n", "app"},
		{"api/.pre-commit-config.yaml", hooks + "  - {id: mypy, args: [--strict, app], pass_filenames: false}\n", "app --strict"},
		{"api/.pre-commit-config.yaml", hooks + "  - {id: mypy, args: [], files: '^(app|src)/', exclude: a.py}\n", "app src/lib --exclude=a.py"},
		{"api/.pre-commit-config.yaml", hooks + "  - id: mypy\n", "? --ignore-missing-imports --scripts-are-modules"},
		{"api/.pre-commit-config.yaml", "exclude: ^docs/\n" + hooks + "  - {id: mypy, args: [], exclude: a.py}\n", "? --exclude=^docs/ --exclude=a.py"},
		{"api/.pre-commit-config.yaml", "files: ^app/\n" + hooks + "  - {id: mypy, args: []}\n", "app"},
		{"api/.pre-commit-config.yaml", "files: ^(app|src|docs)/\nexclude: ^src/\n" + hooks + "  - {id: mypy, args: [], files: ^(app|src|tests)/}\n", "app --exclude=^src/"},
		{"api/.pre-commit-config.yaml", "files: ^tests/\nexclude: a.py\n" + hooks + "  - {id: mypy, args: [app], pass_filenames: false}\n", "app"},
		{"check.sh", "cd /tmp/generated && mypy --strict .", ""},
		{"check.sh", "cd / && mypy --strict .", ""},
		{workflow, "steps:\n- {run: mypy --strict ., working-directory: build/example}\n", ""},
		{".gitlab-ci.yml", "types:\n  script: [cd api, mypy --strict app]\n", "app --strict"},
		{"justfile", "t:\n  #!/bin/sh\n  cd api\n\n  mypy --strict app\nu:\n  cd web\n  mypy api/tests\n", "app --strict; tests"},
		{workflow, "needs: [mypy, docs]\nsteps:\n- run: pip install mypy docs\n- run: cd api && python -m mypy --strict app\n", "app --strict"},
		{workflow, "env: {S: app}\ndefaults: {run: {working-directory: api}}\nsteps:\n- run: mypy $S\n- {run: mypy --strict app, working-directory: web}\n", "app"},
		{workflow, "steps:\n- run: uvx --with x mypy@1 app\n  working-directory: ${{ matrix.project }}\n", "app"},
	} {
		var got []string
		for _, found := range Commands(treeWith(t, map[string]string{c.script: c.text}), "api", "mypy") {
			paths := cmp.Or(strings.Join(found.Paths, " "), map[bool]string{true: "bare", false: "?"}[found.Bare])
			got = append(got, strings.TrimSpace(strings.Join(slices.Concat([]string{paths}, found.Flags, []string{found.Config}), " ")))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s with\n%s\ngives %q, want %q", c.script, c.text, got, c.want)
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ program, text, want string }{
		{"pyright", "cd api; pyright app; basedpyright tests", "{true [app tests] []}"},
		{"pyright", "cd api; pyright app; npx pyright --warnings --threads 4", "{true [] [--warnings --threads]}"},
		{"pyright", "cd api; pyright app; pyright \"$@\"; pdm run pyright", "{true [app] []}"},
		{"pyright", "pyright --verifytypes app; pyright --createstub app; pyright --version", "{false [] []}"},
		{"pyright", "pyright -p web; pyright web", "{false [] []}"},
		{"pyright", "pyright -p api/pyrightconfig.json --warnings", "{true [] [--warnings]}"},
		{"pyright", "cd api; pyright -p pyrightconfig.ci.json; pyright --project=ci.json app", "{false [] []}"},
		{"ty", "ty check api/app; uvx ty check --error-on-warning", "{true [] [--error-on-warning]}"},
		{"ty", "ty check --help; ty version", "{false [] []}"},
	} {
		if got := fmt.Sprint(Find(treeWith(t, map[string]string{"check.sh": c.text}), "api", c.program)); got != c.want {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestHome(t *testing.T) {
	for text, want := range map[string]string{
		"mypy api/app": ".", "mypy web; cd api; mypy -p app": "api", "mypy $FILES": ".",
		"cd web && mypy app": "", "cd build && mypy .": "", "mypy": "", "mypy gone": "", "pip install mypy api": "",
	} {
		if got, _ := Home(treeWith(t, map[string]string{"check.sh": text}), "api/tests/a.py", "mypy"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

type countingTree struct {
	lint.Tree
	reads int
}

func (c *countingTree) Read(name string) ([]byte, error) {
	c.reads++
	return c.Tree.Read(name)
}

func TestHomeReadsAScriptOnce(t *testing.T) {
	tree := &countingTree{Tree: treeWith(t, map[string]string{"Makefile": "t:\n\tmypy api\n", "a.sh": "ls"})}
	for range 3 {
		Home(tree, "api/app/a.py", "mypy")
	}
	if tree.reads != 2 {
		t.Errorf("2 scripts took %d reads", tree.reads)
	}
	if _, ok := Home(lint.Rewritten(tree, map[string][]byte{"Makefile": nil}), "api/app/a.py", "mypy"); ok {
		t.Error("a removed command still counts")
	}
}

// Scripts are read as the agent edits them, so any text is normal input.
func FuzzReaders(f *testing.F) {
	for _, text := range []string{
		"A = '\nt:\n\tuv run mypy $(A) {{b}}", "[t]\ncommands = ty check {posargs:a}", "a = ['b']\ns.run('mypy', *a, b=1)",
		"hooks: [{id: mypy, files: a, args: [b]}]", "scripts.a = {cmd = ['pyright', '-p']}",
	} {
		f.Add(text)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		for _, read := range []reader{readShell, readRecipes, readNox, readINI, readTOML, readYAML} {
			read(text)
		}
	})
}

func TestAHookWithItsOwnEnvironmentConfiguresNothing(t *testing.T) {
	for hook, want := range map[string]bool{"{id: mypy}": false, "{id: types, entry: mypy}": true} {
		tree := treeWith(t, map[string]string{".pre-commit-config.yaml": "repos: [{hooks: [" + hook + "]}]"})
		if _, ok := Home(tree, "api/app/a.py", "mypy"); ok != want || Find(tree, ".", "mypy").Found != want {
			t.Errorf("%s gives %v", hook, ok)
		}
	}
}
