package service

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/internal/wire"
)

// An agent talks to a service in this process. Its errors are those of the built-in JSON checker.
type agent struct {
	*testing.T
	service *Service
	root    string
}

func newAgent(t *testing.T) agent {
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	a := agent{T: t, root: testenv.Project(t, map[string]string{"a.json": "{}\n"})}
	a.service = Open(a.root, Options{StateDir: t.TempDir(), Resident: true})
	t.Cleanup(func() {
		if err := a.service.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

func (a agent) send(e wire.Event) (wire.Reply, func()) {
	caller := wire.Caller{Session: "s", Cwd: a.root, Hooked: true}
	return a.service.Handle(a.Context(), wire.Request{Caller: caller, Event: &e, Wait: time.Minute})
}

// hears checks what an event's reply tells the model. "" is for nothing.
func (a agent) hears(e wire.Event, want string) (lost func()) {
	a.Helper()
	reply, lost := a.send(e)
	if got := reply.Output(); !strings.Contains(got, want) || want == "" && got != "" {
		a.Fatalf("%s: got %q, want %q", e.Kind, got, want)
	}
	return lost
}

// write gives the event after the call.
func (a agent) write(text string) wire.Event {
	calls := []wire.Call{{ID: text, Tool: "Write", Reach: wire.NamedFiles, Paths: []string{filepath.Join(a.root, "a.json")}}}
	a.hears(wire.Event{Kind: wire.BeforeCall, Calls: calls}, "")
	testenv.Write(a, a.root, map[string]string{"a.json": text})
	return wire.Event{Kind: wire.AfterCall, Calls: calls}
}

func TestEveryKindOfReportIsMadeAgainIfItIsLost(t *testing.T) {
	a := newAgent(t)
	batch, stop := wire.Event{Kind: wire.TaskDone}, wire.Event{Kind: wire.TurnStop}
	a.hears(a.write("{,}\n"), "1 new error")()
	a.hears(wire.Event{Kind: wire.SessionStart, Start: wire.Compacted}, "still open")()
	a.hears(stop, "not done yet")()
	a.hears(batch, "1 new error")
	a.hears(batch, "")
	a.hears(stop, "not done yet")
	a.hears(stop, "")
	a.hears(a.write("[]\n"), "1 fixed")()
	a.hears(batch, "1 fixed")
	a.hears(batch, "")
}

func TestAnEventThatComesByTwoWiringsIsAnsweredOnce(t *testing.T) {
	a := newAgent(t)
	for i, c := range []struct {
		wiring    string
		duplicate bool
	}{{"plugin", false}, {"settings", true}, {"settings", false}, {"plugin", true}} {
		if reply, _ := a.send(wire.Event{Kind: wire.Prompt, Digest: "same", Wiring: c.wiring}); reply.Duplicate != c.duplicate {
			t.Errorf("delivery %d: %+v", i, reply)
		}
	}
}
