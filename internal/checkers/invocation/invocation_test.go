package invocation

import (
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func TestFind(t *testing.T) {
	for _, c := range []struct{ script, text, want string }{
		{"api/scripts/lint.sh", "set -e\r\nmypy app\r\nty check tests\r\n", "app"},
		{"api/Makefile", "\uFEFF.PHONY: mypy docs\nlint: mypy docs\n\t@$(BIN)/mypy app \\\n\t\ttests/ # docs\n", "app tests"},
		{".pre-commit-config.yaml", "  - id: mypy\n    name: mypy docs\n    entry: uv run mypy api/app api/app/a.py web\n", "app"},
		{".github/workflows/ci.yml", "needs: [mypy, docs]\n- run: pip install mypy docs\n- run: cd api && python -m mypy --strict app\n", "app --strict"},
		{"api/tox.ini", "envlist = mypy, docs\ncommands = mypy --exclude docs --disable-error-code misc app\n", "app --exclude=docs --disable-error-code=misc"},
		{"api/pyproject.toml", "dev = [\"mypy\", \"docs\"]\ntypes = \"mypy app .\"\n", "."},
		{"api/check.sh", "mypy --strict app $MORE\n# mypy docs\n", ""},
	} {
		files := map[string]string{"api/app/a.py": "", "api/tests/a.py": "", "api/docs/a.py": "", "web/a.py": "", c.script: c.text}
		ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		tree, _ := ws.Sync()
		u := Find(tree, "api", "mypy")
		if got := strings.Join(append(u.Paths, u.Flags...), " "); got != c.want {
			t.Errorf("%s gives %q, want %q", c.script, got, c.want)
		}
		ws.Close()
	}
}
