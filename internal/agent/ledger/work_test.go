package ledger

import (
	"bytes"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func TestPeekForeseesTheJobAndChangesNothing(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a.go": "a", "b.go": "b"})
	ws, err := workspace.Open(root, workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	l := New()
	_, agent := l.Agent("s", "", time.Now())
	agent.Claim(Claim{Call: "1", Paths: []string{"a.go", "b.go"}, Since: time.Now()})
	lane := agent.Lane("go")
	var foreseen *Job
	now, _ := ws.Sync()
	for _, name := range []string{"a.go", "b.go"} { // the second joins a queued work
		testenv.Write(t, root, map[string]string{name: "changed"})
		before, _ := l.Encode()
		earlier := foreseen
		if foreseen = lane.Peek(ws.Peek()); earlier != nil && earlier.Same(foreseen) {
			t.Error("another change gives the same job")
		}
		if after, _ := l.Encode(); !bytes.Equal(before, after) {
			t.Errorf("the ledger went from\n%s\nto\n%s", before, after)
		}
		next, changes := ws.Sync()
		l.Attribute(now, changes, time.Now(), func(string) []string { return []string{"go"} })
		now = next
	}
	if job := lane.Begin(now); !foreseen.Same(job) || len(job.Paths()) != 2 {
		t.Errorf("foresaw %+v, got %+v", foreseen, job)
	}
}
