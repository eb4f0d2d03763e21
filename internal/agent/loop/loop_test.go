package loop

import (
	"testing"

	"squiggle/internal/shell"
)

var limits = Limits{Nudge: 3, HandOver: 5}

// nudged fails a command three times, with others in between.
func nudged(command string, between ...string) (warned bool) {
	var t Tracker
	for i := range 3 {
		t.Begin(shell.Read(command))
		warned = len(t.Command(limits, shell.Read(command), "`it`", "no such module", nil).Model) > 0
		if len(between) > 0 {
			t.Begin(shell.Read(between[i%len(between)]))
		}
	}
	return warned
}

func TestARemedyIsAChange(t *testing.T) {
	for remedy, changes := range map[string]bool{
		"pip install requests": true, "python3 -m pip install -e .": true, "cd web && npm ci": true, "uv add httpx": true,
		"docker compose up -d": true, "sudo systemctl restart redis": true, "rm -rf node_modules": true,
		"cat > /tmp/t.py <<'END'\nprint(1)\nEND": true, "echo x >> /tmp/t.sh": true, "sed -i s/a/b/ /tmp/t.py": true,
		"bash -lc 'timeout 60 npm ci'": true,

		"ls -l": false, "git status": false, "cat a.go 2>/dev/null": false, "echo x >&2": false, "sed -n 1p a.go": false,
		"go vet ./...": false, "go test ./... > /tmp/out": false, "kubectl get pods": false,
		"grep -rn install docs": false, "echo start": false, `git commit -m "a; rm b"`: false, "cat a.go >/dev/null": false,
	} {
		if nudged("make check", "ls", remedy) == changes {
			t.Errorf("%q counts as a change: got %v", remedy, !changes)
		}
	}
}

func TestTheSameRemedyAgainIsNoChange(t *testing.T) {
	if !nudged("npm install") {
		t.Error("a remedy that fails each time is no loop")
	}
	var tracker Tracker
	var last Warning
	for range 3 {
		tracker.Begin(shell.Read("npm install"))
		last = tracker.Command(limits, shell.Read("npm test"), "`it`", "no such module", nil)
	}
	if len(last.Model) == 0 {
		t.Error("a failure after the same remedy each time is no loop")
	}
}

func TestWaitingIsNoLoop(t *testing.T) {
	if nudged("sleep 30 && gh pr checks") || !nudged("./serve & sleep 1; ./probe") {
		t.Error("only a line that starts by waiting is left out")
	}
	if nudged("gh pr checks", "sleep 60") {
		t.Error("a wait between two tries was not seen")
	}
}
