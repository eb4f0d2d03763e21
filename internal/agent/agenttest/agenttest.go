// Package agenttest lets the parts of the service be tested alone: real files and a real ledger, with a fake checker.
// Inside a testing/synctest bubble, the clock is fake too.
package agenttest

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"squiggle/internal/agent/request"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/background"
	"squiggle/internal/testenv"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A World is a workspace as a daemon has it.
type World struct {
	testing.TB
	Root, StateDir string
	Checkers       *Checkers
	Background     *background.Group
	Tracker        *tracker.Tracker
	Scheduler      *scheduler.Scheduler
	// Changed hears of each sync.
	Changed func(tracker.Update)
}

// New writes files into a new workspace.
func New(t testing.TB, files map[string]string) *World {
	w := &World{TB: t, Root: testenv.Project(t, files), StateDir: t.TempDir(), Checkers: new(Checkers), Changed: func(tracker.Update) {}}
	ws, err := workspace.Open(w.Root, workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	w.Checkers.present = func() lint.Tree { return ws.Last() }
	w.Background = background.New(filepath.Join(w.StateDir, "crash.log"))
	options := tracker.Options{Workspace: ws, Checkers: w.Checkers, StateDir: w.StateDir}
	w.Tracker = tracker.Open(options, func(u tracker.Update) { w.Changed(u) })
	w.Scheduler = scheduler.New(w.Background, true)
	t.Cleanup(func() {
		w.Background.Close()
		_ = w.Tracker.Close() // a test of that would call it itself
	})
	return w
}

// Request starts one of the agent that has this id, with the default waits.
func (w *World) Request(agent string, in wire.Request) *request.Request {
	in.Root, in.Wait, in.StopWait = w.Root, wire.DefaultWait, wire.DefaultStopWait
	in.Caller.Session, in.Caller.Agent, in.Caller.Cwd, in.Caller.Hooked = "s", agent, w.Root, in.Event != nil
	r := request.Parse(in)
	r.Agent, r.Checkers = w.Tracker.Ledger.Agent("s", agent), w.Checkers
	return r
}

// Event enters one in the ledger.
func (w *World) Event(agent string, kind wire.EventKind, calls ...wire.Call) *request.Request {
	r := w.Request(agent, wire.Request{Event: &wire.Event{Kind: kind, Calls: calls}})
	w.Tracker.Enter(r)
	return r
}

// Write has an agent's edit tool write a file, and gives the event after the call.
func (w *World) Write(agent, path, text string) *request.Request {
	call := wire.Call{ID: path + text, Tool: "Write", Reach: wire.NamedFiles, Paths: []string{filepath.Join(w.Root, path)}}
	w.Event(agent, wire.BeforeCall, call)
	testenv.Write(w, w.Root, map[string]string{path: text})
	return w.Event(agent, wire.AfterCall, call)
}

// Checkers has one checker, named "fake", for which each line of a .txt file that starts with "bad" is an error.
type Checkers struct {
	request.Checkers
	// Takes is how long each check does, as a time.Duration. Checks counts them.
	Takes, Checks atomic.Int64
	// Tests gives the result of each command.
	Tests   func(verify.Command) verify.Result
	present func() lint.Tree
}

func (c *Checkers) Named(string) lint.Checker { return checker{c} }

func (c *Checkers) Site() lint.Site { return lint.Site{Present: c.present} }

func (c *Checkers) NoteDeleted(context.Context, lint.Tree, []string) {}

func (c *Checkers) Concerned(path string, _ bool) []string {
	return slices.DeleteFunc([]string{"fake"}, func(string) bool { return !checker{c}.Concerns(path) })
}

func (c *Checkers) RunTests(_ context.Context, command verify.Command, _ *workspace.Snapshot, _ func(string)) verify.Result {
	return c.Tests(command)
}

type checker struct{ *Checkers }

func (checker) Name() string              { return "fake" }
func (checker) Concerns(path string) bool { return strings.HasSuffix(path, ".txt") }

func (c checker) Check(ctx context.Context, in lint.Request) (result lint.Result, err error) {
	c.Checks.Add(1)
	if in.Base != nil { // which the look at the earlier version has not
		select {
		case <-time.After(time.Duration(c.Takes.Load())):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
	for _, file := range in.Tree.List(".") {
		text, _ := in.Tree.Read(file.Path)
		for i, line := range strings.Split(string(text), "\n") {
			if line == "panic" {
				panic("a bug in the checker")
			}
			if c.Concerns(file.Path) && strings.HasPrefix(line, "bad") {
				d := lint.Diagnostic{Path: file.Path, Line: i + 1, Col: 1, Kind: lint.Type, Checker: "fake", Code: "bad", Message: line}
				result.Diagnostics = append(result.Diagnostics, d)
			}
		}
	}
	return result, nil
}
