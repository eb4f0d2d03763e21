package e2e

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/internal/trace"
)

// trace reads the session's trace, once the daemon has written it.
func (w *world) trace() *trace.Trace {
	w.t.Helper()
	_ = w.Command(w.Program, "daemon", "status").Run() // it fails if there is no daemon
	recorded, err := trace.Open(trace.In(filepath.Join(w.top, "state")).Path(w.Session))
	w.must(err)
	return recorded
}

// rebuilt puts the files together from the trace and the repository alone.
func (w *world) rebuilt() (dir string, omitted []string) {
	w.t.Helper()
	dir = w.t.TempDir()
	testenv.Git(w.t, dir, "clone", "-q", w.root, ".")
	for _, r := range w.trace().Records {
		switch r.Kind {
		case trace.Began:
			testenv.Git(w.t, dir, "reset", "-q", "--hard", r.Base.Commit)
			testenv.Git(w.t, dir, "clean", "-fdq")
		case trace.Changed:
			if err := r.Change.Apply(dir); errors.Is(err, trace.ErrNotReplayable) {
				omitted = append(omitted, r.Change.Path+" "+string(r.Change.Omitted))
			} else {
				w.must(err)
			}
		}
	}
	return dir, omitted
}

// bothWays runs a test with a daemon, and with a process for each event.
func bothWays(t *testing.T, files map[string]string, test func(*testing.T, *world)) {
	t.Parallel()
	for _, daemon := range []string{"on", "off"} {
		t.Run("daemon "+daemon, func(t *testing.T) {
			w := newWorld(t, files)
			w.setenv("SQUIGGLE_DAEMON=" + daemon)
			test(t, w)
		})
	}
}

func TestATraceFollowsEachSquiggle(t *testing.T) {
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "add a limit"})
		told := w.widen().text
		w.shell("ls store")
		w.squiggle(0, "undo", "--list")
		_ = w.Command(w.Program, "daemon", "stop").Run()
		told += w.edit("api/api.go", "Lookup(id)", "Lookup(id, 1)").text
		told += w.event("Stop").text

		recorded := w.trace()
		want := trace.Summary{
			Session: "a", Host: "claude", Roots: []string{w.root}, Prompt: "add a limit",
			Counts: trace.Counts{Prompts: 1, Steps: 3, Files: 2, Caught: 2, Fixed: 1, Open: 1, Holds: 1, Chars: len([]rune(told))},
		}
		if diff := cmp.Diff(want, recorded.Summary(), cmpopts.IgnoreFields(want, "Began", "Ended", "Counts.Spent")); diff != "" {
			t.Error(diff)
		}
		all, bases := "", 0
		for _, r := range recorded.Records {
			if all += r.Told; r.Kind == trace.Began {
				bases++
			}
		}
		if all != told || bases != 1 {
			t.Errorf("the trace has %d bases, and says that the model heard\n%s\nbut it heard\n%s", bases, all, told)
		}
		if life := recorded.Lifetimes()[0]; life.Place() != "api/api.go:6:24" || life.Steps != 2 || life.Fixed < 0 {
			t.Errorf("the first squiggle is %+v", life)
		}
	})
}

func TestATraceAndTheRepositoryGiveTheFilesBack(t *testing.T) {
	testenv.Unix(t, "permissions")
	bothWays(t, map[string]string{"a.txt": "one\r\ntwo", "b.txt": "b\n", "gone/c.txt": "c\n", "d.txt": "d\n"}, func(t *testing.T, w *world) {
		w.person("echo dirty >> b.txt; echo untracked > new.txt; rm d.txt")
		w.edit("a.txt", "two", "three")
		w.person("echo person >> a.txt")
		w.trace() // waits for the base, which is whatever commit HEAD is when it is written
		w.shell("rm -r gone; echo file > gone.txt; printf '#!/bin/sh' > run; chmod +x run; : > empty; git add -A; git commit -qm more")
		w.as("b", "").shell("echo other >> new.txt")
		w.as("a", "helper").edit("b.txt", "dirty", "mended")
		w.shell(`printf '\0\1' > image.bin`)

		dir, omitted := w.rebuilt()
		if got := w.person("rm image.bin; diff -r -x .git . '" + dir + "'; test -x '" + dir + "/run'"); got != "" || strings.Join(omitted, ",") != "image.bin binary" {
			t.Errorf("omitted %q, and the rest differs:\n%s", omitted, got)
		}
		var authors []string
		for _, r := range w.trace().Records {
			if r.Change != nil {
				authors = append(authors, r.Change.Path+" by "+string(r.Change.By)+r.Agent+" "+r.Change.Tool)
			}
		}
		heard{t, strings.Join(authors, "\n")}.says("b.txt by earlier", "d.txt by earlier", "a.txt by agent Edit", "a.txt by other", "run by agent Bash", "b.txt by agenthelper Edit")
	})
}

func TestATraceHasWhatANewSessionIsToldAtItsStart(t *testing.T) {
	w := newWorld(t, shop)
	w.hookedTool(w.serve(), "set_goal", args{"goal": "add a limit", "criteria": []args{{"text": "callers pass one"}}})
	w.squiggle(0, "daemon", "stop")
	next := w.as("b", "")
	told := next.event("SessionStart").says("add a limit").text
	w.squiggle(0, "daemon", "stop")
	if records := next.trace().Records; records[len(records)-1].Told != told {
		t.Errorf("the model heard %q, and the trace has %+v", told, records)
	}
}

func TestATraceAgreesWithWhatClaudeCodeSentItsModel(t *testing.T) {
	w := newWorld(t, shop)
	store := filepath.Join(w.root, "store/store.go")
	seen := w.claudeWithPlugin(map[string][]turn{"": {
		use("Read", args{"file_path": store}),
		use("Edit", change(store, "ToTitle(id)", "ToLower(id)")),
		use("Bash", args{"command": rename + "; ls nowhere"}),
	}}).Seen[""]
	recorded, err := trace.Read(strings.NewReader(w.squiggle(0, "trace", "show", "--json").text))
	w.must(err)
	told := 0
	for _, r := range recorded.Records {
		if r.Told != "" {
			told++
			heard{t, strings.Join(seen, "\n")}.says(r.Told)
		}
	}
	got := recorded.Summary()
	got.Chars, got.Spent = 0, 0
	if want := (trace.Counts{Prompts: 1, Steps: 3, Files: 1, Caught: 2, Open: 2, MissedEdits: 1, Holds: 1}); got.Counts != want || told != 3 {
		t.Errorf("%d replies, and %+v", told, got)
	}
	w.squiggle(0, "trace", "show").says("go on", "3 Bash", "failed", "nowhere")
}
