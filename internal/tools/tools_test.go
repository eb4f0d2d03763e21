package tools_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"squiggle/internal/agent/agenttest"
	"squiggle/internal/agent/request"
	"squiggle/internal/tools"
	"squiggle/internal/tools/search"
	"squiggle/internal/wire"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

type world struct {
	*agenttest.World
	tools *tools.Tools
}

func inBubble(t *testing.T, test func(world)) {
	synctest.Test(t, func(t *testing.T) {
		w := world{World: agenttest.New(t, map[string]string{"a.txt": "good\n", ".env": "WORD=good\n", "sub/b.txt": "fine\n"})}
		writer, _, _ := atomicwrite.Open(w.StateDir)
		w.tools = &tools.Tools{Tracker: w.Tracker, Scheduler: w.Scheduler, Writer: writer, Index: search.New(0)}
		test(w)
	})
}

// answers checks that a call's output, or its error, has some texts and lacks those that start with "!".
func (w world) answers(r *request.Request, texts ...string) *request.Request {
	w.Helper()
	err := w.tools.Call(w.Context(), r)
	got := r.Reply.Output()
	if err != nil {
		got = "error: " + err.Error()
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			w.Fatalf("wrong about %q:\n%s", text, got)
		}
	}
	return r
}

func (w world) edit(path, old, now string) *request.Request {
	return w.Request("", wire.Request{Edit: &wire.Edit{Edits: []wire.Replacement{{Path: path, Old: old, New: now}}}})
}

func TestAnEditIsTheCallersAndIsReportedOnlyWithoutHooks(t *testing.T) {
	inBubble(t, func(w world) {
		if r := w.answers(w.edit("a.txt", "good", "better"), "!error"); !r.Reports || len(r.Agent.Unchecked("fake")) != 1 {
			t.Errorf("reports: %v, queued: %v", r.Reports, r.Agent.Unchecked("fake"))
		}
		hooked := w.edit("a.txt", "better", "best")
		hooked.Caller.Hooked = true
		if w.answers(hooked, "!error"); hooked.Reports || len(hooked.Agent.Claims()) > 0 {
			t.Errorf("reports: %v, claims: %v", hooked.Reports, hooked.Agent.Claims())
		}
	})
}

func TestARefusedEditChangesNothing(t *testing.T) {
	inBubble(t, func(w world) {
		planning := w.edit("a.txt", "good", "x")
		planning.Caller.ReadOnly = true
		w.answers(planning, "error: ", "plan mode")
		w.answers(w.edit(".env", "good", "x"), "error: ", "secret")
		w.answers(w.edit("../outside.txt", "", "x"), "error: ")
		w.answers(w.edit("~/new.txt", "", "x"), "error: ", "not expanded")
		if r := w.answers(w.edit("a.txt", "absent", "x"), "error: "); len(r.Missed) != 1 {
			t.Error("the miss is not counted")
		}
		if text, _ := os.ReadFile(filepath.Join(w.Root, "a.txt")); string(text) != "good\n" {
			t.Errorf("%q", text)
		}
	})
}

func TestLookupsObeyThePathRules(t *testing.T) {
	inBubble(t, func(w world) {
		w.answers(w.Request("", wire.Request{Search: &wire.Search{Pattern: "good"}}), "a.txt", "!WORD")
		w.answers(w.Request("", wire.Request{Read: &wire.Read{Path: ".env"}}), "error: ", "!WORD")
		w.answers(w.Request("", wire.Request{Read: &wire.Read{Path: "b.txt"}}), "error: ", "sub/b.txt")
	})
}

func TestRunChecksOutwaitsAStepAndALostResultIsNewsAgain(t *testing.T) {
	inBubble(t, func(w world) {
		w.Checkers.Takes.Store(int64(time.Minute))
		agent := w.Write("", "a.txt", "bad\n").Agent
		r := w.Request("", wire.Request{Checks: &wire.Checks{}})
		r.Caller.Hooked = true
		w.answers(r, "1 open error", "a.txt:1:1")
		if news, _ := agent.Tell("", nil); len(news.New) > 0 {
			t.Error("told twice")
		}
		r.Lost()
		if news, _ := agent.Tell("", nil); len(news.New) != 1 {
			t.Error("never told")
		}
	})
}

// movesItsFile knows one symbol, whose rename takes its file along, as that of a Java class does.
type movesItsFile struct{ request.Checkers }

func (m movesItsFile) Navigator() lint.Navigator { return m }

func (movesItsFile) Symbols(context.Context, lint.Tree, string, string) ([]lint.Symbol, []lint.Remark, error) {
	return []lint.Symbol{{Name: "good", At: lint.Place{Path: "a.txt", Line: 1, Col: 1}}}, nil, nil
}

func (movesItsFile) Describe(context.Context, lint.Tree, lint.Symbol, bool) (lint.Description, error) {
	return lint.Description{}, nil
}

func (movesItsFile) Rename(context.Context, lint.Tree, lint.Symbol, string) (lint.Rewrite, error) {
	return lint.Rewrite{
		Files: map[string][]byte{"a.txt": []byte("best\n")}, Moves: map[string]string{"a.txt": "best.txt"},
		Examined: func(string) bool { return true },
	}, nil
}

func TestAFileThatARenameMovesKeepsItsMode(t *testing.T) {
	inBubble(t, func(w world) {
		from := filepath.Join(w.Root, "a.txt")
		if err := os.Chmod(from, 0o700); err != nil {
			t.Fatal(err)
		}
		before, _ := os.Stat(from)
		r := w.Request("", wire.Request{Rename: &wire.Rename{Name: "good", NewName: "best"}})
		r.Checkers = movesItsFile{r.Checkers}
		w.answers(r, "a.txt becomes best.txt")
		if after, err := os.Stat(filepath.Join(w.Root, "best.txt")); err != nil || after.Mode() != before.Mode() {
			t.Errorf("the mode was %v, and the file is now %+v, %v", before.Mode(), after, err)
		}
	})
}
