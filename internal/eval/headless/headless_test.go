package headless

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func captured(name string) string {
	text, _ := os.ReadFile("testdata/" + name) // not every capture has a standard error
	return string(text)
}

// The captures are of the real hosts. The counts are those of the scripts that their models followed.
func TestCaptures(t *testing.T) {
	for name, want := range map[string]Run{
		"claude":           {Host: "claude", Steps: new(7), MissedEdits: new(2), Tokens: new(8 * 15), Answered: true, Ended: true},
		"claude-max-turns": {Host: "claude", Steps: new(1), MissedEdits: new(0), Tokens: new(15), Answered: true, Ended: true},
		"claude-no-login":  {Host: "claude", Steps: new(0), MissedEdits: new(0), Ended: true, Failure: "Not logged in · Please run /login"},
		"codex": {Host: "codex", Steps: new(5), MissedEdits: new(1), EditFileFailed: true,
			Tokens: new(6 * 15), Answered: true, Ended: true},
		"codex-no-login": {Host: "codex", Steps: new(0), MissedEdits: new(0), Ended: true, Failure: "Missing environment variable: `MOCK_API_KEY`."},
		"gemini":         {Host: "gemini", Steps: new(5), MissedEdits: new(2), Tokens: new(6 * 2), Answered: true, Ended: true},
	} {
		got := Read("a wrapper's banner\n"+captured(name+".out"), captured(name+".err"))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWhatIsNotSaidIsNotKnown(t *testing.T) {
	if got := Read("done\n{\"type\": 7}\n", ""); got != (Run{}) {
		t.Errorf("plain text gave %+v", got)
	}
	whole := captured("claude.out")
	got := Read(whole[:len(whole)-100], "")
	if got.Ended || got.Tokens != nil || *got.Steps != 7 {
		t.Errorf("a run that was cut short gave %+v", got)
	}
}
