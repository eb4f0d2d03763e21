package e2e

import (
	"encoding/json"
	"testing"

	"squiggle/internal/testenv"
)

func TestCheck(t *testing.T) {
	w := newWorld(t, with(shop, "other/other.go", "package other\n"))
	w.squiggle(0, "check").silent()
	w.squiggle(1, "check", "--all").says("old/old.go:4:9: error: undefined: missing")
	w.squiggle(0, "check", "--all", "./api/...").silent()

	w.person(rename + "; echo 'var é, N int = 1, \"\"' >> other/other.go")
	w.squiggle(1, "check").says("api/api.go:6:15: error:", "web/web.go:5:19: error:", "3 new errors", "!old.go")
	w.squiggle(1, "check", "store/store.go").says("api/api.go", "!other.go")
	w.squiggle(1, "check", "api").says("api/api.go", "!web.go")
	w.squiggle(0, "check", "old").silent()

	var own struct {
		Version  int
		Findings []struct {
			Path, Code, Severity string
			Line, Col            int
		}
	}
	w.must(json.Unmarshal([]byte(w.squiggle(1, "check", "--format", "json", "other").text), &own))
	if f := own.Findings; own.Version != 1 || len(f) != 1 || f[0].Path != "other/other.go" || f[0].Line != 2 || f[0].Col != 20 || f[0].Severity != "error" {
		t.Errorf("%+v", own)
	}
	w.squiggle(1, "check", "--format", "sarif", "other").says(`"version": "2.1.0"`, `"uri": "other/other.go"`, `"startColumn": 19`, `"ruleId": "go/IncompatibleAssign"`)

	w.person("git commit -qam broken")
	w.squiggle(0, "check").silent()
	w.squiggle(1, "check", "--since", "HEAD~").says("3 new errors")
	w.squiggle(0, "daemon", "status").says("no daemon")
}

func TestCheckSaysWhenItCannot(t *testing.T) {
	w := newPlainWorld(t, shop)
	w.squiggle(1, "check").says("old/old.go:4")
	w.squiggle(2, "check", "--since", "HEAD").says("not a git repository")
	testenv.Commit(t, w.root)
	w.squiggle(2, "check", "--since", "nowhere").says("nowhere")
	w.squiggle(2, "check", "--format", "xml").says("json")
	w.squiggle(2, "check", "absent.go").says("does not exist")
	w.squiggle(2, "check", "..").says("outside")
	w.squiggle(2, "check", "--al").says("--help")
	w.person("printf '//go:build linux && windows\\n\\npackage api\\n' > api/never.go")
	w.squiggle(2, "check").says("not checked: api/never.go")
}

func TestCheckAsAPreCommitHook(t *testing.T) {
	w := newWorld(t, shop)
	w.person("printf '#!/bin/sh\\nexec \"" + w.Program + "\" check\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit")
	w.person("echo more >> README.md; git commit -qam fine")
	heard{t, w.person(rename + "; if git commit -qam broken; then exit 1; fi")}.says("api/api.go:6")
}

func TestDemo(t *testing.T) {
	w := newPlainWorld(t, nil)
	w.squiggle(0, "demo").says("Lookup changed, and 3 uses", "has a tab", "not done yet", "1 fixed, 2 still open", "none still open", "!legacy.go:")
}

func TestSmallCommands(t *testing.T) {
	w := newPlainWorld(t, nil)
	w.squiggle(0, "version").says("squiggle 0.")
	w.squiggle(0, "completion", "bash").says("__start_squiggle")
	w.squiggle(0, "daemon", "stop").says("no daemon")
	w.squiggle(2, "chek").says("check")
}
