//go:build unix

package git

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

// standIn puts a script in git's place, and gives its folder.
func standIn(t *testing.T, script string) string {
	dir := testenv.Project(t, map[string]string{"git": "#!/bin/sh\n" + script})
	if err := os.Chmod(filepath.Join(dir, "git"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return dir
}

// To the caller, output that comes late is like output that a busy machine reads late.
func TestOutputThatOutlastsGitIsRead(t *testing.T) {
	dir := standIn(t, "{ sleep 1.2; echo answer; } &")
	if out, err := Command(t.Context(), dir, "status").Output(); string(out) != "answer\n" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

type cancelling context.CancelFunc

func (cancel cancelling) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestNoChildOfAKilledGitIsWaitedFor(t *testing.T) {
	dir := standIn(t, "while echo more; do sleep 0.01; done & wait")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := Command(ctx, dir, "status")
	cmd.Stdout = cancelling(cancel)
	if err := cmd.Run(); err == nil || cmd.WaitDelay != afterKill {
		t.Errorf("got %v, with a delay of %v", err, cmd.WaitDelay)
	}
}
