package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

func TestAClonesProgramWaitsForTrust(t *testing.T) {
	testenv.Tool(t, "ruff")
	w := newPlainWorld(t, map[string]string{"a.py": "x = 1\n"})
	w.program(filepath.Join(w.root, ".venv/bin/ruff"), "echo from the clone >&2; exit 2")
	w.person("git init -q; git add -f .; git commit -qm a")
	var told string
	for _, name := range []string{"first", "second"} {
		call := fakehost.Bash("generate")
		w.send(fakehost.Event{Name: "PreToolUse", Call: call})
		testenv.Write(t, w.root, map[string]string{name + ".py": "print(missing)\n"})
		after := w.send(fakehost.Event{Name: "PostToolUse", Call: call})
		batch := w.send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}})
		heard{t, after.Model + batch.Model}.says("!from the clone")
		told += after.User + batch.User
	}
	if strings.Count(told, ".venv/bin/ruff came with the repository, and is not run until `squiggle trust`") != 1 {
		t.Errorf("the user was told %q", told)
	}
	w.squiggle(1, "check").says("missing", "!from the clone")
	w.squiggle(0, "trust", "--yes")
	w.edit("a.py", "1", "2").says("from the clone")
}

func TestAServerRestartsForANewSecret(t *testing.T) {
	testenv.Linux(t, "the sandbox's stand-ins for secrets")
	ty := testenv.Tool(t, "ty")
	w := newWorld(t, map[string]string{"a.py": "x: int = 1\n", "ty.toml": "", ".gitignore": ".env\n.venv\n"})
	w.program(filepath.Join(w.root, ".venv/bin/ty"), fmt.Sprintf(`echo "<$(cat .env)>" >>"$XDG_CACHE_HOME/starts"; exec '%s' "$@"`, ty))
	starts := func(want string) {
		t.Helper()
		logs, _ := filepath.Glob(filepath.Join(w.top, "state/workspaces/*/cache/tools/starts"))
		if text, err := os.ReadFile(strings.Join(logs, "")); string(text) != want {
			t.Fatalf("the server's starts were %q, want %q: %v", text, want, err)
		}
	}
	w.edit("a.py", "1", "2")
	w.edit("a.py", "2", "3")
	starts("<>\n")
	testenv.Write(t, w.root, map[string]string{".env": "KEY=dummy"})
	w.edit("a.py", "3", "4")
	w.edit("a.py", "4", "'5'").says("a.py:1")
	starts("<>\n<>\n")
}

func TestAConfigurationThatLoadsDotenv(t *testing.T) {
	testenv.Linux(t, "the sandbox's stand-ins for secrets")
	testenv.Tool(t, "eslint")
	w := newWorld(t, map[string]string{"a.js": "export const a = 1;\n", ".gitignore": ".env\n", ".env": "KEY=dummy",
		"eslint.config.mjs": `import fs from "node:fs";
			const message = "<" + fs.readFileSync(".env") + ">";
			export default [{rules: {"no-restricted-syntax": ["error", {selector: "DebuggerStatement", message}]}}];`})
	w.edit("a.js", "1;", "1; debugger;").says("<>", "!dummy")
}

func TestAnApprovedVerifyReadsSecrets(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	w := newWorld(t, map[string]string{"a.txt": "1", ".gitignore": ".env\nruns\n", ".env": "KEY=dummy", ".squiggle.toml": `[[verify]]
name = "tests"
command = ["sh", "-c", "cat .env ~/.netrc >runs"]
`})
	testenv.Write(t, w.top, map[string]string{"home/.netrc": " too"})
	w.squiggle(0, "trust", "--yes")
	w.edit("a.txt", "1", "2")
	w.letGo()
	if text, _ := os.ReadFile(filepath.Join(w.root, "runs")); string(text) != "KEY=dummy too" {
		t.Errorf("it read %q", text)
	}
}
