package access_test

import (
	"strings"
	"testing"

	"squiggle/internal/access"
	"squiggle/internal/testenv"
)

func TestCommands(t *testing.T) {
	load := func(settings string) *access.Policy {
		return access.Load(access.Scope{Root: testenv.Project(t, map[string]string{".claude/settings.json": settings})})
	}
	p := load(`{"permissions": {"allow": ["Bash(curl *)"], "deny": ["Bash(curl *)", "Bash(npm run deploy:*)", "Read(go)"],
		"ask": ["Bash(git * main)", "Bash(make clean)"]}}`)
	for command, want := range map[string]string{
		"curl": "denies Bash(curl *)", "curl  -s x": "denies Bash(curl *)", "curly x": "",
		"npm run deploy": "deploy:*", "npm run deploy:prod -y": "deploy:*",
		"git push origin main": "asks about Bash(git * main)", "git push origin main2": "",
		"make clean": "asks about", "make clean all": "", "go test": "",
	} {
		if err := p.Commands([]string{"ls", command}, true); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
	if p.Commands(nil, false) == nil || load(`{"permissions": {"deny": ["Bash"]}}`).Commands([]string{"ls"}, true) == nil {
		t.Error("a line that cannot be read, or a rule for the whole tool, is let through")
	}
	if err := load("{}").Commands(nil, false); err != nil {
		t.Errorf("with no rules: %v", err)
	}
}
